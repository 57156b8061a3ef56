package console

import (
	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/payment"
)

// refundForm always sends an amount, so that what was reviewed is what goes back.
func (v *visit) refundForm() (*form, error) {
	e, err := v.readPurchase()
	if err != nil {
		return nil, err
	}
	f := &form{about: v.about(e), back: at(purchasePath, e.ID), danger: true}
	all, err := e.PreviewRefund(nil, v.Now())
	if err != nil {
		f.closed, all.Amount = v.refusalOf(err).message, e.Amount
	}
	reason := v.reasonField()
	f.fields = []field{
		{
			name: "amount", label: v.t("Amount", "Jumlah"), kind: amount, required: true, currency: all.Amount.Currency, values: typedAmount(all.Amount),
			hint: v.t("Up to %s. Type less for a partial refund.", "Paling banyak %s. Ketik lebih kecil untuk refund sebagian.", all.Amount),
		},
		reason,
		{
			name: "manual", label: v.t("I have sent the money back myself", "Saya sudah mengembalikan uangnya sendiri"), kind: tick, values: only(!e.AtProvider(), []string{"yes"}),
			hint: v.t("Sekali then only records the refund, and sends nothing.", "Sekali hanya mencatat refund, dan tidak mengirim apa pun."),
		},
	}
	f.review = func(b body) ([]fact, error) {
		if b["manual"] != true && !e.AtProvider() {
			return nil, v.invalid("manual", v.t("No provider took this payment. Send the money back yourself, and tick this.", "Pembayaran ini tidak lewat penyedia. Kembalikan uangnya sendiri, lalu centang ini."))
		}
		preview, err := e.PreviewRefund(new(b.number("amount_cents")), v.Now())
		how := v.t("Sekali sends it back through %s.", "Sekali mengembalikannya lewat %s.", v.way(e.Charge.Gateway))
		if b["manual"] == true {
			how = v.t("You have sent it yourself. Sekali only records it.", "Anda sudah mengirimnya sendiri. Sekali hanya mencatat.")
		}
		return append([]fact{{label: v.t("Amount", "Jumlah"), value: preview.Amount.String()}}, append(f.about,
			fact{label: v.title(accessPath), value: v.effectOfRefund(e, preview)},
			fact{label: v.t("How", "Cara"), value: how},
			fact{label: reason.label, value: b.text("reason")},
		)...), err
	}
	f.result = v.refundResult
	return f, nil
}

func (v *visit) effectOfRefund(e enrollment.Enrollment, preview payment.RefundPreview) string {
	switch {
	case !v.givesAccess(e):
		return v.t("No change: this purchase gives no access.", "Tidak berubah: pembelian ini tidak memberi akses.")
	case !preview.GoesBack:
		return v.t("The learner keeps their access.", "Peserta tetap memiliki akses.")
	case e.DuplicateOf != "":
		return v.t("This purchase's access ends. The learner keeps what their other payment bought.", "Akses dari pembelian ini berakhir. Peserta tetap memiliki akses dari pembayarannya yang lain.")
	}
	return v.t("The access that this purchase gives ends.", "Akses dari pembelian ini berakhir.")
}

// refundResult reads the purchase again, since a twin may have committed after the form read it.
func (v *visit) refundResult(id string) (outcome, error) {
	e, err := v.readPurchase()
	if err != nil {
		return outcome{}, err
	}
	r := e.RefundByID(id)
	if r == nil {
		return outcome{}, v.usedElsewhere()
	}
	o := outcome{facts: []fact{
		{label: v.title(accessPath), value: v.standing(e.Entitlement)},
		{label: v.t("Reason", "Alasan"), value: r.Reason},
	}}
	switch r.Status {
	case gateway.RefundSucceeded:
		o.tone, o.headline = good, v.t("%s has been refunded.", "%s sudah di-refund.", r.Amount)
	case gateway.RefundFailed:
		o.tone, o.headline = bad, v.t("The refund of %s failed, and no money went back.", "Refund %s gagal, dan tidak ada uang yang kembali.", r.Amount)
		o.detail, o.links = v.sentence(r.FailureReason), []link{v.anew()}
	default:
		o.tone, o.headline, o.pending = waiting, v.t("The refund of %s is on its way.", "Refund %s sedang diproses.", r.Amount), true
		o.detail = v.t("Sekali follows it up with the provider. Do not refund it again.", "Sekali memantaunya di penyedia. Jangan me-refund lagi.")
	}
	return o, nil
}
