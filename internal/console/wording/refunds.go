package wording

// refunds is about making a refund, and resolving one.
var refunds = rows{
	"Nothing has been paid for this enrollment.": {
		"Nothing has been paid for this purchase.",
		"Belum ada pembayaran untuk pembelian ini."},
	"An enrollment can have at most %d refunds.": {
		"A purchase can have at most {1} refunds.",
		"Satu pembelian dapat memiliki maksimal {1} refund."},
	"%s is left to refund, counting refunds that are still pending.": {
		"{1} is left to refund, counting refunds that are still pending.",
		"Sisa yang dapat di-refund adalah {1}, setelah memperhitungkan refund yang masih diproses."},
	"The amount must be more than 0. Leave it out to refund all that is left.": {
		"Enter an amount above 0, or refund all that is left.",
		"Masukkan nominal lebih dari 0, atau refund seluruh sisanya."},
	"The provider did not make the refund (%s). No money went back.": {
		"The provider did not make the refund, and no money went back. Reason: {1:sentence}",
		"Penyedia tidak memproses refund, dan tidak ada dana yang dikembalikan. Alasan: {1:sentence}"},
	"No provider of Sekali's took this payment. Send the money back yourself, and record that with manual.": {
		"This payment did not go through a provider. Send the money back yourself, and record a manual refund.",
		"Pembayaran ini tidak melalui penyedia. Kirim dananya sendiri, lalu catat sebagai refund manual."},
	"Midtrans cannot refund a virtual account or a payment at a shop. Send the money back yourself, and record a manual refund.": {
		"Midtrans cannot refund a virtual account or a payment at a shop. Send the money back yourself, and record a manual refund.",
		"Midtrans tidak dapat me-refund pembayaran lewat virtual account atau gerai. Kirim dananya sendiri, lalu catat sebagai refund manual."},
	"Midtrans refunds %s only in full. For a part, send the money back yourself, and record a manual refund.": {
		"Midtrans refunds {1} only in full. For a part, send the money back yourself, and record a manual refund.",
		"Midtrans hanya dapat me-refund {1} secara penuh. Untuk sebagian, kirim dananya sendiri, lalu catat sebagai refund manual."},
	"Midtrans refunds whole rupiah only. Send the money back yourself, and record a manual refund.": {
		"Midtrans refunds whole rupiah only. Send the money back yourself, and record a manual refund.",
		"Midtrans hanya dapat me-refund rupiah bulat. Kirim dananya sendiri, lalu catat sebagai refund manual."},
	"Xendit cannot refund a payment by %s. Transfer the money back, then record a manual refund.": {
		"Xendit cannot refund a payment by {1}. Transfer the money back, then record a manual refund.",
		"Xendit tidak dapat me-refund pembayaran lewat {1}. Kirim dananya sendiri, lalu catat sebagai refund manual."},
	"Xendit refunds a payment by %s for only %d days. Transfer the money back, then record a manual refund.": {
		"Xendit refunds a payment by {1} for only {2} days. Transfer the money back, then record a manual refund.",
		"Xendit hanya dapat me-refund pembayaran lewat {1} dalam {2} hari. Kirim dananya sendiri, lalu catat sebagai refund manual."},
	"Xendit refunds a payment by %s only in full. Transfer the money back, then record a manual refund.": {
		"Xendit refunds a payment by {1} only in full. Transfer the money back, then record a manual refund.",
		"Xendit hanya dapat me-refund pembayaran lewat {1} secara penuh. Kirim dananya sendiri, lalu catat sebagai refund manual."},
	"Stripe refunds only whole amounts of %s.": {
		"Stripe refunds only whole amounts of {1}.",
		"Stripe hanya dapat me-refund nominal bulat dalam {1}."},
	"This enrollment has no pending refund of that id.": {
		"This purchase has no such pending refund. Reload the page.",
		"Pembelian ini tidak memiliki refund tertunda tersebut. Muat ulang halaman."},
	"The provider has this refund and may still pay it. Have it stopped there, then recheck.": {
		"The provider has this refund and may still pay it. Have it stopped there, then check with the provider again.",
		"Refund ini sudah diterima penyedia dan masih mungkin dibayarkan. Minta penyedia menghentikannya, lalu cek ulang."},
	"The provider knows this refund as %s.": {
		"The provider's ID for this refund is {1}.",
		"ID refund ini di penyedia adalah {1}."},
	"That id belongs to refund %s.": {
		"That ID belongs to another refund, {1}.",
		"ID tersebut milik refund lain, yaitu {1}."},
	"That id is the payment's. Give the refund's own.": {
		"That ID is the payment's. Enter the refund's own.",
		"Itu ID pembayarannya. Masukkan ID refund-nya."},
}
