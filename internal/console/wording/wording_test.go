package wording

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sekali-dev/sekali/internal/fault"
)

func TestSentencesAreSaidWithTheirArguments(t *testing.T) {
	for message, want := range map[string]Text{
		"reason is required.":                                  {"Fill this in.", "Wajib diisi."},
		"title must be at most 200 characters.":                {"Enter at most 200 characters.", "Maksimal 200 karakter."},
		"prices[0].price_cents must be at most 1000000000000.": {"The amount is too large.", "Nominal terlalu besar."},
		"This needs the role admin or finance.":                {"This needs the role admin or finance.", "Tindakan ini memerlukan peran admin atau keuangan."},
		"There is no such import.":                             {"There is no such import.", "Data impor tidak ditemukan."},
		"http_503":                                             {"The other side answered with error 503.", "Sistem tujuan menjawab dengan kode kesalahan 503."},
		`There is no course "go-101". Create it first.`: {
			`There is no course "go-101". Create it first.`, `Kursus "go-101" tidak ditemukan. Buat kursusnya terlebih dahulu.`},
		`Row 7, column "Amount", value "{1}\": 5%s": The amount has more than two decimals.`: {
			`Row 7, column "Amount", value "{1}\": 5%s": The amount has more than two decimals.`,
			`Baris 7, kolom "Amount", nilai "{1}\": 5%s": Nominal memiliki lebih dari dua angka desimal.`},
		`The file lacks the columns "Order ID", "Amount". Row 1 has the headers "No.", "Total".`: {
			`The file lacks the columns "Order ID", "Amount". Row 1 has the columns "No.", "Total".`,
			`File tidak memiliki kolom "Order ID", "Amount". Baris 1 berisi kolom "No.", "Total".`},
		`Order "A 1" was already imported as paid at 2025-08-17 10:00:05.`: {
			`Purchase "A 1" was already imported as paid on 17 August 2025 10:00:05.`,
			`Pembelian "A 1" sudah pernah diimpor dengan waktu pembayaran 17 Agustus 2025 10:00:05.`},
		"3 May 2031 is in the future.": {"3 May 2031 is in the future.", "3 Mei 2031 masih di masa mendatang."},
		"The payment came too late. This voucher has been used up.": {
			"The payment came too late. This voucher has been used up.", "Pembayaran masuk terlambat. Kuota voucher ini sudah habis."},
		"Rp250.000 did not reach the learner. ACCOUNT_CLOSED": {
			"Rp250.000 did not reach the learner (cause: ACCOUNT_CLOSED).", "Rp250.000 tidak sampai ke peserta (penyebab: ACCOUNT_CLOSED)."},
		"With enrollment e1: go by +3 days, sql by -2 days.": {
			"Along with purchase e1: go by +3 days, sql by -2 days.", "Mengikuti pembelian e1: go bergeser +3 hari, sql bergeser -2 hari."},
		"go: 2027-01-31T18:00:00+07:00 → 2027-03-01T18:00:00+07:00": {
			"go: 31 January 2027 18:00 → 1 March 2027 18:00", "go: 31 Januari 2027 18:00 → 1 Maret 2027 18:00"},
		"true → false":            {"yes → no", "ya → tidak"},
		`"All, none, some" → "B"`: {`"All, none, some" → "B"`, `"All, none, some" → "B"`},
		`title: "Go; seats: none"; price_cents: Rp250.000; seats: 30; prices: Rp99.000 until 2027-05-01T00:00:00+07:00`: {
			`Title: "Go; seats: none"; Price: Rp250.000; Seats: 30; Prices by date: Rp99.000 until 1 May 2027 00:00`,
			`Judul: "Go; seats: none"; Harga: Rp250.000; Kursi: 30; Harga berjadwal: Rp99.000 hingga 1 Mei 2027 00:00`},
	} {
		for _, l := range []Language{English, Indonesian} {
			said, known := Sentence(l, message)
			assert.True(t, known, message)
			assert.Equal(t, want.In(l), said)
		}
	}
}

func TestWhatIsNotOursStaysAsItIs(t *testing.T) {
	for _, message := range []string{
		"", "none", "paid", "Rp250.000", "INSUFFICIENT_BALANCE", "2027-01-31", "Beasiswa 100% {1}",
		"Approval is required.", "the owner's approval is required.", "She says: There is no such course.",
		"title must be at most 200 characters. reason is required.",
	} {
		said, known := Sentence(Indonesian, message)
		assert.False(t, known, message)
		assert.Equal(t, message, said)
	}
}

func TestTextIsAFormatOnlyWithArguments(t *testing.T) {
	assert.Equal(t, "Diskon 100%", T("100% off", "Diskon 100%").In(Indonesian))
	assert.Equal(t, "3 kursi", T("%d seats", "%d kursi").In(Indonesian, 3))
	assert.Equal(t, "3 seats", T("%d seats", "%d kursi").In("fr", 3))
}

func TestUnknownCodesAndEventsStillHaveWords(t *testing.T) {
	assert.Equal(t, Code(fault.Internal), Code("from_a_newer_version"))
	assert.NotEqual(t, Code(fault.Internal), Code(fault.NotFound))
	assert.Equal(t, T("put on hold", "put on hold"), Event("put_on_hold"))
	assert.Equal(t, T("Refund requested", "Refund diajukan"), Event("refund_requested"))
}
