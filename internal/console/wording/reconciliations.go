package wording

// reconciliations is about starting a run, why one failed, and its differences.
var reconciliations = rows{
	"provider is required: midtrans, xendit or stripe.": {"Choose a provider.", "Pilih penyedia."},
	"This server has no key for %s.": {
		"The provider {1} is not set up. Ask whoever runs the service.",
		"Penyedia {1} belum diatur. Hubungi pengelola sistem."},
	"from is required: the statement's first day.": {
		"Enter the statement's first day.",
		"Masukkan tanggal pertama laporan penyedia."},
	"to is required: the statement's last day.": {
		"Enter the statement's last day.",
		"Masukkan tanggal terakhir laporan penyedia."},
	"One reconciliation covers at most %d days.": {
		"One reconciliation covers at most {1} days.",
		"Satu rekonsiliasi mencakup maksimal {1} hari."},
	"%s has no list of transactions. Send its dashboard's export, CSV or XLSX, as the body.": {
		"For {1}, upload the export from its dashboard, as CSV or XLSX.",
		"Untuk {1}, unggah hasil ekspor dari dashboard-nya dalam format CSV atau XLSX."},
	"Sekali reads the list of %s itself. Send no body, and name no columns.": {
		"Sekali fetches the statement from {1} itself. Upload no file, and name no columns.",
		"Sekali mengambil sendiri laporan dari {1}. Tidak perlu mengunggah file atau mengisi nama kolom."},
	"The period has more than %d transactions. Reconcile it in parts.": {
		"The period has more than {1} transactions. Reconcile it in parts.",
		"Periode ini berisi lebih dari {1} transaksi. Bagi rekonsiliasi menjadi beberapa periode."},
	"The provider refuses with %s. %s": {
		"The provider refuses the account's set-up ({1}). Pass this on to whoever runs the service: {2}",
		"Penyedia menolak pengaturan akun ({1}). Teruskan petunjuk ini kepada pengelola sistem: {2}"},
	"The provider gave no answer: %v.": {"The provider gave no answer.", "Penyedia tidak memberikan jawaban."},
	"The provider gave no full answer: %v.": {
		"The provider gave no full answer. Try again later.",
		"Penyedia tidak memberikan jawaban lengkap. Coba lagi nanti."},
	"This is no status of a Midtrans transaction, such as settlement or expire.": {
		"This is not a Midtrans transaction status, such as settlement or expire.",
		"Ini bukan status transaksi Midtrans, seperti settlement atau expire."},
	"A transaction needs an order id, of at most %d bytes.": {
		"A transaction needs an order ID, of at most {1} characters.",
		"Transaksi harus memiliki order ID, maksimal {1} karakter."},
	"There is no such difference.": {"There is no such difference.", "Selisih tidak ditemukan."},
	"This difference is not open.": {"This difference is no longer open.", "Selisih ini sudah tidak terbuka."},
	"Only an unrecorded payment whose row has a transaction id can be linked.": {
		"Only an unrecorded payment whose row has a transaction ID can be linked.",
		"Hanya pembayaran belum tercatat yang barisnya memiliki ID transaksi yang dapat ditautkan."},
	"The provider does not show transaction %s as a payment of %s that could be this order's.": {
		"The provider does not show transaction {1} as a payment of {2} that could be this purchase's.",
		"Penyedia tidak menampilkan transaksi {1} sebagai pembayaran {2} yang cocok dengan pembelian ini."},
	"Transaction %s belongs to enrollment %s.": {
		"Transaction {1} belongs to purchase {2}.",
		"Transaksi {1} milik pembelian {2}."},
	"The statement has %s, and the record %s.": {
		"The statement has {1}, and our record has {2}.",
		"Laporan penyedia mencantumkan {1}, sedangkan yang tercatat {2}."},
	"The provider shows this transaction as paid, but not for which order. If its dashboard shows this one, link them.": {
		"The provider shows this transaction as paid, but not for which purchase. If its dashboard shows this one, link them.",
		"Menurut penyedia transaksi ini sudah dibayar, tetapi tidak disebutkan untuk pembelian mana. Jika dashboard penyedia menunjukkan pembelian ini, tautkan keduanya."},
	"The statement says that money has left this payment, which may be less than the amount shown. The provider's API does not.": {
		"The statement says that money went back from this payment, perhaps less than the amount shown. Asked directly, the provider does not confirm it.",
		"Menurut laporan penyedia ada dana yang dikembalikan dari pembayaran ini, mungkin kurang dari nominal yang tertera. Saat dicek langsung, penyedia tidak mengonfirmasinya."},
	"The statement has this sum, and the provider's API does not show it for this order.": {
		"The statement has this amount. Asked directly, the provider does not show it for this purchase.",
		"Nominal ini ada di laporan penyedia. Saat dicek langsung, penyedia tidak menampilkannya untuk pembelian ini."},
	"This sum is recorded, and the statement does not have it.": {
		"This amount is recorded, and the statement does not have it.",
		"Nominal ini tercatat, tetapi tidak ada di laporan penyedia."},
}
