package console

import (
	"cmp"

	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/history"
	"github.com/sekali-dev/sekali/internal/payment"
)

// purchaseForm starts a form that acts on the path's purchase.
func (v *visit) purchaseForm(finish func(*form, enrollment.Enrollment)) (*form, error) {
	e, err := v.readPurchase()
	if err != nil {
		return nil, err
	}
	f := &form{about: v.about(e), back: at(purchasePath, e.ID)}
	finish(f, e)
	return f, nil
}

// reporting returns to a page, which says that one of the deeds is done.
func (v *visit) reporting(deed, path string, values ...string) func(reply) error {
	return func(reply) error { return v.redirect(at(path, append(values, "did", deed)...)) }
}

func (v *visit) recheckForm() (*form, error) {
	return v.purchaseForm(func(f *form, e enrollment.Enrollment) {
		f.intro = v.t("Sekali asks the provider about this payment, and records what it says.", "Sekali menanyakan pembayaran ini ke penyedia, lalu mencatat jawabannya.")
		f.next = v.reporting("recheck", purchasePath, e.ID)
	})
}

func (v *visit) cancelForm() (*form, error) {
	return v.purchaseForm(func(f *form, e enrollment.Enrollment) {
		f.intro = v.t("The order can then no longer be paid, and its seat and voucher come back. If the learner has just paid, they get their access instead.",
			"Pesanan tidak bisa dibayar lagi, dan kursi serta vouchernya dikembalikan. Jika peserta baru saja membayar, aksesnya tetap diberikan.")
		f.danger, f.next = true, v.reporting("cancel", purchasePath, e.ID)
	})
}

func (v *visit) endForm() (*form, error) {
	return v.purchaseForm(func(f *form, e enrollment.Enrollment) {
		f.intro = v.t("The learner loses what this purchase gives, and the seat is freed. No money goes back.", "Peserta kehilangan akses dari pembelian ini, dan kursinya dilepas. Tidak ada uang yang dikembalikan.")
		f.fields, f.danger = []field{v.reasonField()}, true
		f.result = said(v.t("The access has ended.", "Akses sudah diakhiri."))
	})
}

func (v *visit) moveForm() (*form, error) {
	var unread error
	f, err := v.purchaseForm(func(f *form, e enrollment.Enrollment) {
		var courses map[string]course.Course
		courses, unread = v.coursesIn(e)
		f.about = append(f.about, v.accessFacts(e, courses)...)
		f.intro = v.t("Choose a later day to extend the access, or an earlier one to shorten it. Access that has run out begins again.", "Pilih hari yang lebih lambat untuk memperpanjang akses, atau lebih awal untuk memperpendeknya. Akses yang sudah habis akan dibuka lagi.")
		if len(e.Parts) > 0 {
			f.fields = []field{{name: "course_id", label: v.title(coursePath), kind: list, options: each(e.Movable(), func(t enrollment.Entitlement) option {
				return option{t.CourseID, courses[t.CourseID].Title + only(t.CourseID == e.CourseID, " · "+v.t("the whole bundle", "seluruh paket"))}
			})}}
		}
		f.fields = append(f.fields, v.lastDayField(true), v.reasonField())
		f.result = said(v.t("The end of access has been moved.", "Akhir akses sudah diubah."))
	})
	return f, cmp.Or(err, unread)
}

func (v *visit) lastDayField(required bool) field {
	return field{
		name: "access_until", label: v.t("Last day of access", "Hari terakhir akses"), kind: moment, required: required,
		hint: v.t("With no time, it lasts to the end of that day.", "Tanpa jam, berlaku sampai akhir hari itu."),
	}
}

func (v *visit) resolveForm() (*form, error) {
	flag := history.Reason(v.c.Param("flag"))
	words, known := flags[flag]
	if !known {
		return nil, v.noSuchPage()
	}
	if !v.mayResolve(flag) {
		return nil, v.forbidden()
	}
	return v.purchaseForm(func(f *form, e enrollment.Enrollment) {
		f.about = append(f.about, fact{label: v.t("Matter", "Masalah"), value: words.headline.In(v.language)})
		f.intro = words.resolving.In(v.language)
		f.closed = only(!e.Flags.Has(flag), v.t("This no longer needs a person.", "Ini tidak lagi perlu ditangani."))
		f.fields = append(only(flag == payment.RefundUnresolved, v.refundOutcomeFields(e)), v.reasonField())
		f.send = func(c call) (reply, error) {
			c.body["flag"] = flag
			return v.send(c)
		}
		f.result = said(v.t("It is marked as resolved.", "Sudah ditandai selesai."))
	})
}

func (v *visit) refundOutcomeFields(e enrollment.Enrollment) []field {
	var pending []option
	for _, r := range e.Refunds {
		if r.Status == gateway.RefundPending {
			pending = append(pending, option{r.ID, r.Amount.String() + " · " + v.when(r.CreatedAt)})
		}
	}
	ended := each([]gateway.RefundStatus{gateway.RefundSucceeded, gateway.RefundFailed}, func(s gateway.RefundStatus) option {
		return option{string(s), v.name(refundStatuses, string(s))}
	})
	return []field{
		{name: "refund_id", label: v.t("Which refund", "Refund yang mana"), kind: list, required: true, options: pending},
		{name: "refund_status", label: v.t("What the dashboard shows", "Yang tertera di dasbor"), kind: radios, required: true, options: ended},
		{name: "provider_refund_id", label: v.t("The refund's id there", "ID refund di sana"), hint: v.t("Only if it succeeded.", "Hanya jika berhasil.")},
	}
}
