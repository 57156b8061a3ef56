package console

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sekali-dev/sekali/internal/calendar"
	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/outbox"
	"github.com/sekali-dev/sekali/internal/payment"
	"github.com/sekali-dev/sekali/internal/reconcile"
)

func (v *visit) purchases() error {
	courses, err := v.courseOptions(v.query("course"))
	if err != nil {
		return err
	}
	filters := append([]field{
		{name: "status", label: v.t("Status", "Status"), kind: list, options: v.orAll(v.options(paymentStatuses))},
		{name: "course", label: v.title(coursePath), kind: list, options: v.orAll(courses)},
	}, v.periodFields()...)
	var page mongodb.Page[enrollment.Enrollment]
	period, err := calendar.ParsePeriod(v.query("from"), v.query("to"), v.Zone)
	if err != nil {
		refused := v.refusalOf(err)
		return v.render(refused.status, v.purchasesPage(page, filters, refused))
	}
	filter := enrollment.Filter{Status: payment.Status(v.query("status")), CourseID: v.query("course"), Period: period}
	if page, err = v.Enrollments.List(v.ctx, filter, v.page()); err != nil {
		return err
	}
	return v.show(v.purchasesPage(page, filters, nil))
}

func (v *visit) periodFields() []field {
	return []field{{name: "from", label: v.t("From", "Dari"), kind: date, half: true}, {name: "to", label: v.t("To", "Sampai"), kind: date, half: true}}
}

// dossier is a purchase, and as much around it as the caller may read.
type dossier struct {
	enrollment.Enrollment
	courses     map[string]course.Course
	messages    []outbox.Message
	differences []reconcile.Difference
}

func (v *visit) purchase() (err error) {
	var d dossier
	if d.Enrollment, err = v.readPurchase(); err != nil {
		return err
	}
	if d.courses, err = v.coursesIn(d.Enrollment); err != nil {
		return err
	}
	if v.can(messagesPath) {
		if d.messages, err = v.Outbox.OfEnrollments(v.ctx, []string{d.ID}); err != nil {
			return err
		}
	}
	if v.can(differencesPath) {
		if d.differences, err = v.Reconciliations.OfEnrollments(v.ctx, []string{d.ID}); err != nil {
			return err
		}
	}
	return v.show(v.purchasePage(d))
}

func (v *visit) readPurchase() (enrollment.Enrollment, error) {
	return v.Enrollments.Get(v.ctx, v.id())
}

// tasksOf lists all that needs a person about a purchase.
func (v *visit) tasksOf(d dossier) (tasks []task) {
	for _, flag := range d.Flags {
		tasks = append(tasks, v.flagTask(d.Enrollment, flag))
	}
	for _, m := range d.messages {
		tasks = append(tasks, only(m.NeedsAttention, []task{v.messageTask(m)})...)
	}
	for _, difference := range d.differences {
		tasks = append(tasks, only(difference.Status == reconcile.Open, []task{v.differenceTask(difference)})...)
	}
	return tasks
}

func (v *visit) refundable(e enrollment.Enrollment) bool {
	_, err := e.PreviewRefund(nil, v.Now())
	return err == nil
}

func (v *visit) givesAccess(e enrollment.Enrollment) bool {
	return slices.ContainsFunc(e.Entitlements(), func(t enrollment.Entitlement) bool { return t.OpenAt(v.Now()) })
}

func learnerOf(e enrollment.Enrollment) string { return cmp.Or(e.Email, e.LearnerID) }

func fullNameOf(e enrollment.Enrollment) string {
	return learnerOf(e) + only(e.Email != "", " ("+e.LearnerID+")")
}

func (v *visit) learnerFact(e enrollment.Enrollment) fact {
	return fact{v.title(learnerPath), fullNameOf(e), at(learnerPath, "id", e.LearnerID)}
}

// about is what a form on a purchase shows of it.
func (v *visit) about(e enrollment.Enrollment) []fact {
	return []fact{v.learnerFact(e), {v.title(purchasePath), e.CourseTitle + " · " + e.Amount.String(), at(purchasePath, e.ID)}}
}

func (v *visit) paymentFacts(e enrollment.Enrollment) []fact {
	other := func(label, id string) fact { return fact{label, id, at(purchasePath, id)} }
	var next gateway.NextAction
	if e.Status == payment.Pending && e.NextAction != nil {
		next = *e.NextAction
	}
	return []fact{
		v.learnerFact(e),
		{label: v.t("Price paid", "Harga dibayar"), value: only(!e.PaidAt.IsZero(), e.Collected().String())},
		{label: v.t("Refunded", "Di-refund"), value: only(e.RefundedCents() > 0, sum(e.RefundedCents(), e.Amount.Currency))},
		{v.title(voucherPath), only(e.VoucherCode != "", e.VoucherCode+" (−"+sum(e.DiscountCents, e.Amount.Currency)+")"), only(v.can(voucherPath), at(voucherPath, e.VoucherCode))},
		{label: v.t("Way to pay", "Cara bayar"), value: v.way(cmp.Or(e.Channel(), string(e.Charge.Method.Type)))},
		{label: v.t("Provider", "Penyedia"), value: only(e.AtProvider(), v.way(e.Charge.Gateway))},
		{label: v.t("Pay by", "Batas bayar"), value: only(e.Status == payment.Pending, v.when(e.ExpiresAt))},
		{label: v.t("Pay to account", "Bayar ke nomor"), value: strings.TrimSpace(next.BillerCode + " " + next.AccountNumber)},
		{label: v.t("Page to pay on", "Halaman untuk membayar"), value: next.URL},
		{label: v.t("Id on the receipt", "ID di tanda terima"), value: e.ID},
		{label: v.t("Order id", "ID pesanan"), value: e.Charge.Reference},
		{label: v.t("Provider's id", "ID di penyedia"), value: e.Charge.ProviderID},
		other(v.t("Already paid by", "Sudah dibayar lewat"), e.DuplicateOf),
		other(v.t("Replaces", "Menggantikan"), e.Replaces),
		other(v.t("Replaced by", "Digantikan oleh"), e.ReplacedBy),
		other(v.t("Renews", "Memperpanjang"), e.Renews),
	}
}

func (v *visit) coursesIn(e enrollment.Enrollment) (map[string]course.Course, error) {
	return v.Courses.Find(v.ctx, each(e.Entitlements(), func(t enrollment.Entitlement) string { return t.CourseID }))
}

func (v *visit) accessFacts(e enrollment.Enrollment, courses map[string]course.Course) []fact {
	return each(e.Entitlements(), func(t enrollment.Entitlement) fact {
		return fact{label: cmp.Or(courses[t.CourseID].Title, t.CourseID), value: v.standing(t)}
	})
}

// standing says what an entitlement gives now.
func (v *visit) standing(t enrollment.Entitlement) string {
	switch {
	case t.OpenAt(v.Now()):
		return v.until(t.Until)
	case !t.Until.IsZero():
		return v.t("Ended %s", "Berakhir %s", v.when(t.Until))
	}
	return v.t("No access", "Tidak ada akses")
}
