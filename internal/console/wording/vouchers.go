package wording

// vouchers is about issuing vouchers, and why one cannot be used.
var vouchers = rows{
	"There is no such voucher.": {"There is no such voucher.", "Voucher tidak ditemukan."},
	"count must be 1 or be left out. For more vouchers, use POST /api/vouchers/bulk.": {
		"This makes one voucher. For more, issue them in bulk.",
		"Formulir ini membuat satu voucher. Untuk lebih dari satu, buat secara massal."},
	"count is required and must be at least 2. For one voucher, use POST /api/vouchers.": {
		"Enter at least 2, or issue a single voucher instead.",
		"Masukkan minimal 2, atau buat satu voucher saja."},
	"The count must be between 1 and %d.": {
		"The number of vouchers must be from 1 to {1}.",
		"Jumlah voucher harus 1 sampai {1}."},
	"Vouchers issued in bulk get generated codes. To share one code, issue it with max_uses.": {
		"Vouchers issued in bulk get generated codes. To share one code, issue one voucher and set how often it can be used.",
		"Kode voucher massal dibuat otomatis. Untuk satu kode bersama, buat satu voucher dan atur batas pemakaiannya."},
	"A code has 1 to 64 letters from A to Z, digits, - and _, and starts with a letter or a digit.": {
		"A code has 1 to 64 letters from A to Z, digits, - and _, and starts with a letter or a digit.",
		"Kode terdiri dari 1 sampai 64 huruf A–Z, angka, - dan _, serta diawali huruf atau angka."},
	"The code %s has already been issued.": {"The code {1} has already been issued.", "Kode {1} sudah pernah dibuat."},
	"Give either percent_off or amount_off_cents, above zero.": {
		"Enter either a percentage or an amount off, above zero.",
		"Isi salah satu: persentase atau nominal diskon, lebih dari nol."},
	"The percentage must be between 1 and 100.": {
		"The percentage must be between 1 and 100.",
		"Persentase harus antara 1 dan 100."},
	"A voucher names at most %d courses. Leave the list out for all courses.": {
		"A voucher names at most {1} courses. Name none for all courses.",
		"Satu voucher berlaku untuk maksimal {1} kursus pilihan. Kosongkan agar berlaku untuk semua kursus."},
	"A course id cannot be empty.": {"A course ID cannot be empty.", "ID kursus tidak boleh kosong."},
	"The limit must be at least 1. Leave it out for no limit.": {
		"The limit must be at least 1. Leave it empty for no limit.",
		"Batas minimal 1. Kosongkan jika tanpa batas."},
	"The voucher would end before it begins.": {
		"The voucher must end after it begins.",
		"Akhir masa berlaku voucher harus setelah waktu mulainya."},
	"Too many unknown voucher codes. Try again in %.0f min, or go on without a voucher.": {
		"Too many unknown voucher codes. Try again in {1} min, or go on without a voucher.",
		"Terlalu banyak kode voucher yang salah. Coba lagi dalam {1} menit, atau lanjutkan tanpa voucher."},
	"This voucher has been withdrawn.": {"This voucher has been withdrawn.", "Voucher ini sudah ditarik."},
	"This voucher is not valid yet.":   {"This voucher is not valid yet.", "Voucher ini belum berlaku."},
	"This voucher has expired.":        {"This voucher has expired.", "Voucher ini sudah kedaluwarsa."},
	"This voucher is for another course.": {
		"This voucher is for another course.",
		"Voucher ini berlaku untuk kursus lain."},
	"This voucher is for prices in %s, and this course is sold in %s.": {
		"This voucher is for prices in {1}, and this course is sold in {2}.",
		"Voucher ini untuk harga dalam {1}, sedangkan kursus ini dijual dalam {2}."},
	"This voucher has been used up.": {"This voucher has been used up.", "Kuota voucher ini sudah habis."},
	"You have used this voucher as often as it allows. An unpaid enrollment counts until it is cancelled or expires.": {
		"The learner has used this voucher as often as it allows. An unpaid purchase counts until it is cancelled or expires.",
		"Peserta sudah mencapai batas pemakaian voucher ini. Pembelian yang belum dibayar tetap dihitung sampai dibatalkan atau kedaluwarsa."},
}
