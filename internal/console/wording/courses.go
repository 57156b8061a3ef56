package wording

// courses is about a course's terms, and whether it is on sale.
var courses = rows{
	"There is no such course.": {"There is no such course.", "Kursus tidak ditemukan."},
	"The course is not as it was read. Read it again, and redo your change.": {
		"Someone changed this course in the meantime. Reload the page and make your change again.",
		"Kursus ini baru saja diubah orang lain. Muat ulang halaman, lalu ulangi perubahan Anda."},
	"More seats than that are already taken. To stop selling, set on_sale to false.": {
		"More seats than that are already taken. To stop selling, take the course off sale.",
		"Kursi yang sudah terisi lebih banyak dari itu. Untuk berhenti menjual, nonaktifkan penjualan kursus."},
	"This course is a part of %q, so it cannot be a bundle itself.": {
		"This course is a part of the bundle {1}, so it cannot be a bundle itself.",
		"Kursus ini termasuk dalam paket {1}, sehingga tidak dapat dijadikan paket."},
	"There is no course %.130q. Create it first.": {
		"There is no course {1}. Create it first.",
		"Kursus {1} tidak ditemukan. Buat kursusnya terlebih dahulu."},
	"%q is a bundle. Include its parts instead.": {
		"{1} is a bundle. Include its courses instead.",
		"{1} adalah paket. Masukkan kursus-kursus di dalamnya saja."},
	"This course is not on sale.":       {"This course is not on sale.", "Kursus ini sedang tidak dijual."},
	"This course is not on sale yet.":   {"This course is not on sale yet.", "Penjualan kursus ini belum dibuka."},
	"Sales of this course have closed.": {"Sales of this course have closed.", "Penjualan kursus ini sudah ditutup."},
	"A course id has 1 to 128 letters, digits and . _ : - and starts with a letter or a digit.": {
		"A course ID has up to 128 letters, digits and . _ : - with no spaces, and starts with a letter or a digit.",
		"ID kursus terdiri dari maksimal 128 huruf, angka, dan . _ : - tanpa spasi, serta diawali huruf atau angka."},
	"Access lasts from 1 to %d days.": {"Access lasts from 1 to {1} days.", "Masa akses harus 1 sampai {1} hari."},
	"Sales would close before they open.": {
		"Sales must close after they open.",
		"Waktu tutup penjualan harus setelah waktu buka."},
	"A bundle includes at most %d courses.": {
		"A bundle includes at most {1} courses.",
		"Satu paket berisi maksimal {1} kursus."},
	"A bundle cannot include itself.": {"A bundle cannot include itself.", "Paket tidak dapat berisi dirinya sendiri."},
	"The list has %.130q twice.":      {"The list has {1} twice.", "{1} tercantum dua kali dalam daftar."},
	"A course has at most %d prices by date.": {
		"A course has at most {1} prices by date.",
		"Satu kursus memiliki maksimal {1} harga berjadwal."},
	"The prices by date are in %s. To change the currency, send new ones, or an empty list.": {
		"The prices by date are in {1}. To change the currency, enter them anew or remove them.",
		"Harga berjadwal menggunakan {1}. Untuk mengganti mata uang, isi ulang atau hapus harga tersebut."},
	"Price %d must end later than price %d. List them earliest first.": {
		"Price {1} must end later than price {2}. List them earliest first.",
		"Harga ke-{1} harus berakhir setelah harga ke-{2}. Urutkan dari yang paling awal."},
}
