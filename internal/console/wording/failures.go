package wording

// failures are our own codes for why a payment, a refund or a message failed. A provider's stay as they are.
var failures = rows{
	"card_declined":      {"The card was declined.", "Kartu ditolak."},
	"insufficient_funds": {"There was not enough money.", "Dana tidak cukup."},
	"invalid_card_token": {
		"The card's details were not valid, or had expired.",
		"Data kartu tidak valid atau sudah kedaluwarsa."},
	"invalid_request": {
		"The provider refused the request as not valid.",
		"Penyedia menolak permintaan karena dianggap tidak valid."},
	"denied": {"The provider or the bank refused it.", "Ditolak oleh penyedia atau bank."},
	"not_refundable": {
		"The provider does not allow a refund of this payment.",
		"Penyedia tidak mengizinkan refund untuk pembayaran ini."},
	"amount_or_balance_refused": {
		"The provider refused the amount, or your balance there is too low.",
		"Penyedia menolak nominalnya, atau saldo Anda di penyedia tidak cukup."},
	"card_not_settled_yet": {
		"The card payment has not settled yet. Refund it in full, or wait until it has.",
		"Pembayaran kartu belum settlement. Refund secara penuh, atau tunggu hingga settlement."},
	"exceeds_payment": {
		"The refund is more than what is left of the payment.",
		"Nominal refund melebihi sisa pembayaran."},
	"resolved_by_staff": {"Staff marked it as failed.", "Ditandai gagal oleh staf."},
	"timeout":           {"The other side did not answer in time.", "Sistem tujuan tidak menjawab tepat waktu."},
	"no_reply":          {"The other side did not answer.", "Sistem tujuan tidak menjawab."},
	"no_connection":     {"The other side could not be reached.", "Sistem tujuan tidak dapat dihubungi."},
	"bad_certificate": {
		"The other side's security certificate is not valid.",
		"Sertifikat keamanan sistem tujuan tidak valid."},
	"not_sent":        {"The message could not be prepared for sending.", "Pesan tidak dapat disiapkan untuk dikirim."},
	"no_status":       {"WhatsApp did not say whether it was delivered.", "WhatsApp tidak mengabarkan apakah pesan terkirim."},
	"erased":          {"The learner's data was erased before it was sent.", "Data peserta dihapus sebelum pesan dikirim."},
	"http_%s":         {"The other side answered with error {1}.", "Sistem tujuan menjawab dengan kode kesalahan {1}."},
	"whatsapp_failed": {"WhatsApp could not deliver it.", "WhatsApp tidak dapat mengirimkan pesan."},
	"whatsapp_%s":     {"WhatsApp reported error {1}.", "WhatsApp melaporkan kode kesalahan {1}."},
}
