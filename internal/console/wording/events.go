package wording

import "strings"

// Event returns the headline of a history line. An unknown one is its name, with spaces for underscores.
func Event(what string) Text {
	if headline, ok := events[what]; ok {
		return headline
	}
	name := strings.ReplaceAll(what, "_", " ")
	return T(name, name)
}

// events are shared by purchases, courses, messages and differences, so a name that two of them use has a
// headline that suits both.
var events = rows{
	"created":                    {"Created", "Dibuat"},
	"awaiting_payer":             {"Waiting for the learner to pay", "Menunggu pembayaran peserta"},
	"pending":                    {"Awaiting payment", "Menunggu pembayaran"},
	"paid":                       {"Paid", "Lunas"},
	"failed":                     {"Payment declined", "Pembayaran ditolak"},
	"expired":                    {"Expired", "Kedaluwarsa"},
	"cancel_requested":           {"Cancellation requested", "Pembatalan diminta"},
	"cancelled":                  {"Cancelled", "Dibatalkan"},
	"replaced":                   {"Replaced by another purchase", "Diganti pembelian lain"},
	"too_many_open_orders":       {"Too many unpaid purchases", "Terlalu banyak pembelian belum dibayar"},
	"payment_rejected":           {"Late payment not accepted", "Pembayaran terlambat tidak diterima"},
	"paid_again":                 {"Paid again in another purchase", "Dibayar lagi di pembelian lain"},
	"covered_by_second_payment":  {"Covered by the second payment", "Ditutup oleh pembayaran kedua"},
	"other_order_refunded":       {"The other purchase was refunded", "Pembelian lainnya di-refund"},
	"offline_payment_recorded":   {"Offline payment recorded", "Pembayaran offline dicatat"},
	"imported":                   {"Imported", "Diimpor"},
	"refund_requested":           {"Refund requested", "Refund diajukan"},
	"refund_succeeded":           {"Refund succeeded", "Refund berhasil"},
	"partially_refunded":         {"Partly refunded", "Refund sebagian"},
	"refunded":                   {"Refunded", "Sudah di-refund"},
	"reversed":                   {"Reversed by the bank", "Ditarik bank"},
	"surplus_reversed":           {"Extra payment taken back by the bank", "Kelebihan pembayaran ditarik bank"},
	"access_granted":             {"Access granted", "Akses gratis diberikan"},
	"access_ended":               {"Access ended", "Akses diakhiri"},
	"access_expired":             {"Access expired", "Masa akses habis"},
	"access_moved":               {"End of access changed", "Akhir akses diubah"},
	"access_until":               {"New end of access", "Akhir akses baru"},
	"access_shifted":             {"End of access shifted", "Akhir akses bergeser"},
	"unresolved":                 {"Payment unconfirmed", "Pembayaran belum pasti"},
	"amount_mismatch":            {"Wrong amount paid", "Nominal tidak sesuai"},
	"refund_due":                 {"Refund due", "Perlu refund"},
	"refund_unresolved":          {"Refund unconfirmed", "Refund belum pasti"},
	"refund_failed":              {"Refund failed", "Refund gagal"},
	"over_refunded":              {"More returned than paid", "Pengembalian melebihi pembayaran"},
	"reinstated":                 {"Money returned by the bank", "Dana dikembalikan bank"},
	"unresolved_resolved":        {"Resolved: payment unconfirmed", "Diselesaikan: pembayaran belum pasti"},
	"amount_mismatch_resolved":   {"Resolved: wrong amount paid", "Diselesaikan: nominal tidak sesuai"},
	"refund_due_resolved":        {"Resolved: refund due", "Diselesaikan: perlu refund"},
	"refund_unresolved_resolved": {"Resolved: refund unconfirmed", "Diselesaikan: refund belum pasti"},
	"refund_failed_resolved":     {"Resolved: refund failed", "Diselesaikan: refund gagal"},
	"over_refunded_resolved":     {"Resolved: more returned than paid", "Diselesaikan: pengembalian melebihi pembayaran"},
	"reinstated_resolved":        {"Resolved: money returned by the bank", "Diselesaikan: dana dikembalikan bank"},
	"found_by_reconciliation":    {"Found by a reconciliation", "Ditemukan lewat rekonsiliasi"},
	"found":                      {"Found", "Ditemukan"},
	"gone":                       {"No longer a difference", "Tidak ada lagi"},
	"closed":                     {"Closed", "Ditutup"},
	"link_confirmed":             {"Link confirmed", "Penautan dikonfirmasi"},
	"linked":                     {"Linked to the purchase", "Ditautkan ke pembelian"},
	"redelivered":                {"Sent again", "Dikirim ulang"},
	"resolved":                   {"Resolved", "Diselesaikan"},
	"copied":                     {"Copied from an earlier message", "Disalin dari pesan sebelumnya"},
	"title":                      {"Title", "Judul"},
	"price_cents":                {"Price", "Harga"},
	"currency":                   {"Currency", "Mata uang"},
	"seats":                      {"Seats", "Kursi"},
	"on_sale":                    {"On sale", "Dijual"},
	"repurchase":                 {"Buying again", "Pembelian ulang"},
	"includes":                   {"Courses in the bundle", "Isi paket"},
	"access_days":                {"Days of access", "Masa akses (hari)"},
	"prices":                     {"Prices by date", "Harga berjadwal"},
	"sale_from":                  {"Sales open", "Penjualan dibuka"},
	"sale_until":                 {"Sales close", "Penjualan ditutup"},
	"listed":                     {"Shown in the catalog", "Tampil di katalog"},
}
