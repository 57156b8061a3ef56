package console

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// enrollForm starts a form by which staff enroll a learner in a course. Its review begins
// with what more returns.
func (v *visit) enrollForm(done string, more func(body, course.Course) []fact, fields ...field) (*form, error) {
	courses, err := v.courseOptions(v.c.FormValue("course_id"))
	f := &form{back: at(purchasesPath), closed: only(len(courses) == 0, v.t("There is no course yet. An admin adds one under Courses.", "Belum ada kursus. Admin menambahkannya di menu Kursus."))}
	f.fields = append([]field{
		{name: "learner_id", label: v.t("Learner's id", "ID peserta"), required: true, hint: v.t("Exactly as your platform has it. To go by an email, search for it and begin from the learner's page.", "Persis seperti di platform Anda. Jika hanya tahu emailnya, cari dahulu lalu mulai dari halaman peserta.")},
		{name: "course_id", label: v.title(coursePath), kind: list, required: true, options: append([]option{{"", v.t("Choose…", "Pilih…")}}, courses...)},
	}, fields...)
	f.review = func(b body) ([]fact, error) {
		c, err := v.Courses.Get(v.ctx, b.text("course_id"))
		if err != nil {
			return nil, err
		}
		learner, err := v.whoIs(b.text("learner_id"))
		if err != nil {
			return nil, err
		}
		has, open, err := v.Enrollments.AccessOf(v.ctx, enrollment.Pair{LearnerID: b.text("learner_id"), CourseID: c.ID})
		return slices.Concat([]fact{
			learner,
			{label: v.title(coursePath), value: c.Title},
			{label: v.t("Access now", "Akses sekarang"), value: only(open, v.until(has.Until))},
		}, more(b, c)), err
	}
	f.send = func(c call) (reply, error) {
		c.id = c.body.take("course_id")
		return v.send(c)
	}
	f.result = func(id string) (outcome, error) {
		e, err := v.Enrollments.Get(v.ctx, id)
		return outcome{
			tone: good, headline: done, facts: append(v.about(e), fact{label: v.title(accessPath), value: v.standing(e.Entitlement)}),
			links: []link{{v.t("See the purchase", "Lihat pembelian"), at(purchasePath, e.ID)}},
		}, err
	}
	return f, err
}

// whoIs shows an id with its email, since nothing else would reveal a mistyped one.
func (v *visit) whoIs(learnerID string) (fact, error) {
	latest, err := v.Enrollments.List(v.ctx, enrollment.Filter{LearnerID: learnerID}, mongodb.PageRequest{})
	if len(latest.Items) > 0 {
		return v.learnerFact(namesake(latest.Items)), err
	}
	warning := v.t("%s has no purchase yet, so check the id.", "%s belum punya pembelian, jadi periksa ID-nya.", learnerID)
	if strings.Contains(learnerID, "@") {
		warning += " " + v.t("It looks like an email, which is seldom a learner's id.", "Ini tampak seperti email, yang jarang menjadi ID peserta.")
	}
	return fact{label: v.title(learnerPath), value: warning}, err
}

// namesake is the latest of a learner's purchases that has their email, if any has.
func namesake(purchases []enrollment.Enrollment) enrollment.Enrollment {
	return purchases[max(0, slices.IndexFunc(purchases, func(e enrollment.Enrollment) bool { return e.Email != "" }))]
}

func (v *visit) begins(c course.Course) string {
	return v.t("Begins at once: %s.", "Langsung dibuka: %s.", strings.ToLower(v.lasts(c.Terms)))
}

func (v *visit) grantForm() (*form, error) {
	lastDay, reason := v.lastDayField(false), v.reasonField()
	lastDay.hint = v.t("Leave it empty for as long as the course gives.", "Kosongkan untuk mengikuti masa akses kursus.")
	return v.enrollForm(v.t("The learner has access.", "Peserta sudah mendapat akses."), func(b body, c course.Course) []fact {
		access := v.begins(c)
		if _, last, err := v.span(b.text("access_until")); err == nil && !last.IsZero() {
			access = v.until(last)
		}
		return []fact{
			{label: v.t("Amount", "Jumlah"), value: v.t("Free", "Gratis")},
			{label: v.title(accessPath), value: access},
			{label: reason.label, value: b.text("reason")},
		}
	}, lastDay, reason)
}

func (v *visit) offlineForm() (*form, error) {
	// The amount is in the course's currency.
	chosen, err := v.Courses.Get(v.ctx, v.c.FormValue("course_id"))
	if unlessMissing(err) != nil {
		return nil, err
	}
	fields := []field{
		{name: "amount", label: v.t("Amount received", "Jumlah diterima"), kind: amount, required: true, currency: chosen.Price.Currency, hint: v.t("Such as 250.000, in the course's currency.", "Misalnya 250.000, dalam mata uang kursus.")},
		{name: "reference", label: v.t("Reference", "Referensi"), required: true, hint: v.t("The bank's or the invoice's number. It can be recorded only once for a learner and a course.", "Nomor dari bank atau faktur. Hanya bisa dicatat sekali untuk satu peserta dan satu kursus.")},
		{name: "paid_at", label: v.t("Day of payment", "Tanggal bayar"), kind: moment, hint: v.t("Leave it empty if it has just arrived.", "Kosongkan jika baru saja.")},
		{name: "renews", label: v.t("Purchase that it renews", "Pembelian yang diperpanjang"), hint: v.t("Only for timed access that is sold once: the id on the earlier receipt.", "Hanya untuk akses berjangka yang dijual sekali: ID di tanda terima sebelumnya.")},
	}
	return v.enrollForm(v.t("The payment is recorded, and the learner has access.", "Pembayaran tercatat, dan peserta sudah mendapat akses."), func(b body, c course.Course) []fact {
		price := c.PriceAt(v.Now())
		paidAt, _, _ := v.span(b.text("paid_at"))
		return []fact{
			{label: v.t("Amount", "Jumlah"), value: sum(b.number("amount_cents"), price.Currency)},
			{label: v.t("But the price is", "Padahal harganya"), value: only(price.Cents != b.number("amount_cents"), price.String())},
			{label: v.title(accessPath), value: v.begins(c)},
			{label: fields[1].label, value: b.text("reference")},
			{label: fields[2].label, value: v.date(cmp.Or(paidAt, v.Now()))},
			{label: fields[3].label, value: b.text("renews")},
		}
	}, fields...)
}
