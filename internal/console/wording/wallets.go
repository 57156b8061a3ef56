package wording

// wallets is about credits and debits by hand.
var wallets = rows{
	"No wallet has this account number.": {
		"No wallet has this account number.",
		"Tidak ada dompet dengan nomor akun ini."},
	"A %s needs a reason.": {"Give a reason.", "Alasan wajib diisi."},
	"Another transaction is holding a wallet that this needs. Try again with the same key.": {
		"This wallet is busy just now. Send the same form again shortly.",
		"Dompet ini sedang sibuk. Kirim ulang formulir yang sama sebentar lagi."},
	"The balance was less than %s. Nothing was taken.": {
		"The balance was less than {1}. Nothing was taken.",
		"Saldo kurang dari {1}. Tidak ada saldo yang dipotong."},
	"The balance was less than %s. Nothing was sent.": {
		"The balance was less than {1}. Nothing was sent.",
		"Saldo kurang dari {1}. Tidak ada saldo yang dikirim."},
	"This would take the receiving wallet above %s, the most that one can hold.": {
		"This would take the balance above {1}, the most that a wallet can hold.",
		"Saldo akan melebihi {1}, batas maksimal sebuah dompet."},
}
