package console

import (
	"fmt"
	"net/url"
	"slices"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/reconcile"
)

func (v *visit) statements() error {
	page, err := v.Reconciliations.Runs.List(v.ctx, v.page())
	if err != nil {
		return err
	}
	return v.show(v.statementsPage(page))
}

func (v *visit) statement() error {
	run, err := v.Reconciliations.Runs.Get(v.ctx, v.id())
	if err != nil {
		return err
	}
	found, err := v.Reconciliations.Differences(v.ctx, run.ID, "", v.page())
	if err != nil {
		return err
	}
	return v.show(v.statementPage(run, found))
}

// jobForm starts a job, whose route takes its fields in the query and any file as the body.
func (v *visit) jobForm(list, job, intro string, fields ...field) *form {
	f := &form{intro: intro, fields: fields, back: at(list), next: func(started reply) error { return v.redirect(at(job, started.ID)) }}
	f.send = func(c call) (reply, error) {
		c.body.take(fileField)
		c.query = url.Values{}
		for name, value := range c.body {
			c.query.Set(name, fmt.Sprint(value))
		}
		c.body = nil
		started, err := v.send(c)
		// The API blames a file's faults on its columns.
		return started, v.blame(f, fileField, err, fault.ValidationFailed, fault.BodyTooLarge)
	}
	return f
}

func (v *visit) fileField() field {
	return field{name: fileField, label: v.t("File", "Berkas"), kind: upload, required: true, hint: v.t("CSV or XLSX, as it was downloaded. After a refusal, choose it again.", "CSV atau XLSX, apa adanya seperti saat diunduh. Jika ditolak, pilih lagi berkasnya.")}
}

// statementForm asks for one of the providers, among those that are set up, and a period.
func (v *visit) statementForm(providers []string, intro string, more ...field) *form {
	providers = slices.DeleteFunc(providers, func(name string) bool { return !slices.Contains(v.Setup.Providers, name) })
	period := v.periodFields()
	period[0].required, period[1].required = true, true
	provider := field{name: "provider", label: v.t("Provider", "Penyedia"), kind: list, required: true, options: each(providers, func(name string) option { return option{name, v.way(name)} })}
	f := v.jobForm(statementsPath, statementPath, intro, slices.Concat([]field{provider}, period, more)...)
	f.closed = only(len(providers) == 0, intro+" "+v.t("No such provider is set up on this server.", "Penyedia itu belum diatur di server ini."))
	return f
}

func (v *visit) pullForm() (*form, error) {
	return v.statementForm([]string{"xendit", "stripe"}, v.t("Sekali reads the list of Xendit or Stripe itself, and holds it against its records.", "Sekali membaca sendiri daftar transaksi Xendit atau Stripe, lalu mencocokkannya dengan catatan.")), nil
}

func (v *visit) uploadForm() (*form, error) {
	header := func(name, label string) field { return field{name: name + "_column", label: label, half: true} }
	headers := []field{
		header("order_id", v.t("Order id", "ID pesanan")), header("amount", v.t("Amount", "Jumlah")), header("status", v.t("Status", "Status")),
		header("type", v.t("Kind of transaction", "Jenis transaksi")), header("transaction_id", v.t("Transaction id", "ID transaksi")),
		header("time", v.t("Time", "Waktu")), header("fee", v.t("Fee", "Biaya")),
	}
	for i := range headers {
		headers[i].folded = v.t("Name the columns, if Sekali does not know them", "Sebutkan nama kolom, jika Sekali tidak mengenalinya")
	}
	return v.statementForm([]string{"midtrans"}, v.t("Export the period's transactions from the Midtrans dashboard, and Sekali holds them against its records.", "Ekspor transaksi periode itu dari dasbor Midtrans, lalu Sekali mencocokkannya dengan catatan."),
		append(headers, v.fileField())...), nil
}

func (v *visit) differences() error {
	page, err := v.Reconciliations.Differences(v.ctx, "", reconcile.Status(v.query("status")), v.page())
	if err != nil {
		return err
	}
	return v.show(v.differencesPage(page))
}

func (v *visit) difference() error {
	d, err := v.Reconciliations.Difference(v.ctx, v.id())
	if err != nil {
		return err
	}
	return v.show(v.differencePage(d))
}

func (v *visit) differenceFacts(d reconcile.Difference) []fact {
	return []fact{
		{label: v.name(movementKinds, string(d.MovementKind)), value: d.Amount.String()},
		{label: v.t("In the records", "Di catatan"), value: only(d.Recorded.Currency != "", d.Recorded.String())},
		{label: v.t("Provider", "Penyedia"), value: v.way(d.Provider)},
		{v.t("Order id", "ID pesanan"), d.Reference, at(purchasePath, d.EnrollmentID)},
		{label: v.t("Transaction id", "ID transaksi"), value: d.TransactionID},
		{label: v.t("Status", "Status"), value: v.name(differenceStatuses, string(d.Status))},
	}
}

func (v *visit) closeForm() (*form, error) {
	d, err := v.Reconciliations.Difference(v.ctx, v.id())
	return &form{
		about: v.differenceFacts(d), fields: []field{v.reasonField()}, back: at(differencesPath, "status", string(reconcile.Open)),
		intro:  v.t("Close it once nothing is left to do. It stays closed, and no record of money changes.", "Tutup setelah tidak ada lagi yang perlu dilakukan. Selisih tetap tertutup, dan catatan keuangan tidak berubah."),
		result: said(v.t("The difference is closed.", "Selisih sudah ditutup.")),
	}, err
}

func (v *visit) linkForm() (*form, error) {
	d, err := v.Reconciliations.Difference(v.ctx, v.id())
	if err != nil {
		return nil, err
	}
	e, err := v.Enrollments.Get(v.ctx, d.EnrollmentID)
	f := &form{
		about: append(v.about(e), v.differenceFacts(d)...), fields: []field{v.reasonField()}, back: at(differencePath, d.ID),
		intro: v.t("Do this only if the provider's dashboard shows this order id on the transaction.", "Lakukan hanya jika dasbor penyedia menampilkan ID pesanan ini pada transaksi tersebut."),
	}
	f.review = func(b body) ([]fact, error) {
		return append(f.about,
			fact{label: v.title(accessPath), value: v.t("If the provider confirms the money, it counts as this order's payment, and opens the course as any payment would.", "Jika penyedia membenarkan uangnya, itu dihitung sebagai pembayaran pesanan ini, dan membuka kursus seperti pembayaran biasa.")},
			fact{label: v.t("Reason", "Alasan"), value: b.text("reason")},
		), nil
	}
	f.result = func(string) (outcome, error) {
		// The key records only who vouched. The provider is asked again while the difference is open.
		return outcome{tone: good, headline: v.t("The difference is no longer open.", "Selisih sudah tidak terbuka.")}, only(d.Status == reconcile.Open, errUnfinished)
	}
	return f, err
}
