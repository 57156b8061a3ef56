package wording

// phrases are words that the service puts into a sentence.
var phrases = rows{
	"revoked":                   {"has been revoked", "sudah dicabut"},
	"expired":                   {"has expired", "sudah kedaluwarsa"},
	"import":                    {"import", "impor"},
	"reconciliation":            {"reconciliation", "rekonsiliasi"},
	"dmy":                       {"day/month/year", "hari/bulan/tahun"},
	"mdy":                       {"month/day/year", "bulan/hari/tahun"},
	"for learner %q":            {"for learner {1}", "untuk peserta {1}"},
	"for course %q":             {"for course {1}", "untuk kursus {1}"},
	"in %s":                     {"in {1}", "dalam mata uang {1}"},
	"at %s":                     {"at {1}", "dengan nominal {1}"},
	"as paid at %s":             {"as paid on {1}", "dengan waktu pembayaran {1}"},
	"with no access_until":      {"with no end of access", "tanpa akhir akses"},
	"with access until %s":      {"with access until {1}", "dengan akses hingga {1}"},
	"a payment %s":              {"a payment {1}", "pembayaran {1}"},
	"a refund or a reversal %s": {"a refund or a reversal {1}", "refund atau penarikan dana oleh bank {1}"},
	"a return of money %s":      {"a return of money {1}", "dana yang kembali {1}"},
	"a payment":                 {"a payment", "pembayaran"},
	"a refund or a reversal":    {"a refund or a reversal", "refund atau penarikan dana oleh bank"},
	"a return of money":         {"a return of money", "dana yang kembali"},
}
