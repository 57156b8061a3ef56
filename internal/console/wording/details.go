package wording

// details are what the service itself writes in a history line.
var details = rows{
	"[erased]":        {"[erased]", "[dihapus]"},
	"redirect":        {"On the payment page", "Di halaman pembayaran"},
	"qr_code":         {"By QR code", "Dengan kode QR"},
	"virtual_account": {"By transfer to a virtual account", "Dengan transfer ke virtual account"},
	"deep_link":       {"In the e-wallet's app", "Di aplikasi e-wallet"},
	"The provider has given no final word on this payment.": {
		"The provider has given no final word on this payment.",
		"Penyedia belum memberikan status akhir pembayaran ini."},
	"The provider has given no final word on a refund of %s.": {
		"The provider has given no final word on a refund of {1}.",
		"Penyedia belum memberikan status akhir refund sebesar {1}."},
	"The provider announced %s that no lookup confirms.": {
		"The provider announced {1:phrase}, but does not confirm it when asked.",
		"Penyedia memberitahukan {1:phrase}, tetapi tidak mengonfirmasinya saat dicek."},
	"The provider sent a webhook that it would not confirm.": {
		"The provider sent a notification, but does not confirm it when asked.",
		"Penyedia mengirim notifikasi, tetapi tidak mengonfirmasinya saat dicek."},
	"The provider shows transaction %s as paid, under another order. Its webhook, sent again, or a statement can tie it to this one.": {
		"The provider shows transaction {1} as paid, under another order ID. To tie it to this purchase, resend its notification from the provider's dashboard, or reconcile a statement.",
		"Menurut penyedia, transaksi {1} sudah dibayar dengan order ID lain. Untuk menautkannya ke pembelian ini, kirim ulang notifikasinya dari dashboard penyedia, atau rekonsiliasi laporan penyedia."},
	"Order %s has paid for the same purchase.": {
		"Purchase {1} has paid for the same thing.",
		"Pembelian {1} sudah membayar hal yang sama."},
	"Order %s was paid instead.": {"Purchase {1} was paid instead.", "Yang dibayar adalah pembelian {1}."},
	"The order stays %s.":        {"The purchase keeps its status: {1:event}.", "Status pembelian tetap: {1:event}."},
	"The payment came too late. %s": {
		"The payment came too late. {1:sentence}",
		"Pembayaran masuk terlambat. {1:sentence}"},
	"The learner has order %s for this course.": {
		"The learner has purchase {1} of this course.",
		"Peserta sudah memiliki pembelian {1} untuk kursus ini."},
	"A second payment of %s arrived.": {"A second payment of {1} arrived.", "Pembayaran kedua sebesar {1} masuk."},
	"%s arrived instead of %s.":       {"{1} arrived instead of {2}.", "Dana yang masuk {1}, seharusnya {2}."},
	"Part of the first payment is left, and the second covers the price.": {
		"Part of the first payment is left, and the second covers the price.",
		"Sebagian pembayaran pertama masih tersisa, dan pembayaran kedua sudah menutup harganya."},
	"%s did not reach the learner. %s": {
		"{1} did not reach the learner (cause: {2:sentence}).",
		"{1} tidak sampai ke peserta (penyebab: {2:sentence})."},
	"%s came back after a reversal.": {
		"{1} came back after the bank had taken it.",
		"{1} kembali setelah sempat ditarik bank."},
	"More has gone back than was paid.": {
		"More has gone back than was paid.",
		"Dana yang dikembalikan melebihi yang dibayar."},
	"With enrollment %s: %s.": {"Along with purchase {1}: {2:value}.", "Mengikuti pembelian {1}: {2:value}."},
	"%s: %s → %s":             {"{1}: {2} → {3}", "{1}: {2} → {3}"},
	"%s → %s":                 {"{1:value} → {2:value}", "{1:value} → {2:value}"},
	"%q → %q":                 {"{1} → {2}", "{1} → {2}"},
	"title: %q; %s":           {"Title: {1}; {2:term}", "Judul: {1}; {2:term}"},
}

// terms are the items of the line that a new course begins with.
var terms = rows{
	"%s: %s": {"{1:event}: {2:value}", "{1:event}: {2:value}"},
}

// values are what a course's terms, or an end of access, changed from or to.
var values = rows{
	"none":           {"none", "tidak ada"},
	"unlimited":      {"unlimited", "tanpa batas"},
	"true":           {"yes", "ya"},
	"false":          {"no", "tidak"},
	"allowed":        {"allowed", "diizinkan"},
	"once":           {"not allowed", "tidak diizinkan"},
	"%s until %s":    {"{1} until {2}", "{1} hingga {2}"},
	"%s by %+d days": {"{1} by {2} days", "{1} bergeser {2} hari"},
}
