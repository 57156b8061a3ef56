package wording

// purchases is about access, offline payments, cancelling, checking with the provider and a learner's data.
var purchases = rows{
	"There is no such enrollment.": {"There is no such purchase.", "Pembelian tidak ditemukan."},
	"There is no such learner.":    {"There is no such learner.", "Peserta tidak ditemukan."},
	"The learner's id must be text of 1 to %d bytes.": {
		"A learner's ID is one line of 1 to {1} characters.",
		"ID peserta harus satu baris, 1 sampai {1} karakter."},
	"learner_id is required, since a key is no learner.": {"Enter the learner's ID.", "Masukkan ID peserta."},
	"learner_id names a key, which cannot be a learner.": {
		"This ID is a staff key's, not a learner's.",
		"ID ini milik kunci staf, bukan peserta."},
	"This learner has over %d records of one kind, which is more than an export holds. Staff can read them from the lists, a page at a time.": {
		"This learner has over {1} records of one kind, too many for an export. Read them from the lists instead.",
		"Peserta ini memiliki lebih dari {1} data sejenis, terlalu banyak untuk diekspor. Lihat datanya melalui halaman daftar."},
	"An import is running, and may name this learner. Ask again when it has finished.": {
		"An import is running, and may name this learner. Try again when it has finished.",
		"Ada impor yang sedang berjalan dan mungkin memuat peserta ini. Coba lagi setelah impor selesai."},
	"The end of access must be in the future.": {
		"The end of access must be in the future.",
		"Akhir akses harus di masa mendatang."},
	"This enrollment gives no access.": {"This purchase gives no access.", "Pembelian ini tidak memberikan akses."},
	"This enrollment does not include that course.": {
		"This purchase does not include that course.",
		"Pembelian ini tidak mencakup kursus tersebut."},
	"This enrollment's access was never given, or was taken away. Grant it instead.": {
		"This purchase's access was never given, or was taken away. Grant access instead.",
		"Akses pembelian ini belum pernah diberikan atau sudah dicabut. Berikan akses gratis sebagai gantinya."},
	"Access to %s is for ever. In a bundle, course_id can name a part that is timed.": {
		"Access to {1} has no end to move. In a bundle, choose a course whose access is timed.",
		"Akses ke {1} berlaku selamanya. Untuk paket, pilih kursus yang aksesnya berbatas waktu."},
	"This enrollment gives only %d days of %s, after those of an earlier one. End its access, and move that one.": {
		"This purchase gives only {1} days of {2}, after those of an earlier purchase. End this one's access, then change the earlier one's end.",
		"Pembelian ini hanya menambah {1} hari akses {2} setelah pembelian sebelumnya. Akhiri akses pembelian ini, lalu ubah akhir akses pembelian sebelumnya."},
	"The payment cannot be in the future.": {
		"The payment's date cannot be in the future.",
		"Tanggal pembayaran tidak boleh di masa mendatang."},
	"This reference has already been recorded for the learner and the course.": {
		"This reference has already been recorded for the learner and the course.",
		"Referensi ini sudah dicatat untuk peserta dan kursus tersebut."},
	"The learner has this course, or an unpaid order for it. Cancel an order first, or name timed access in renews.": {
		"The learner has this course, or an unpaid purchase of it. Cancel the unpaid one first or, to extend timed access, name the purchase that this renews.",
		"Peserta sudah memiliki kursus ini, atau pembeliannya belum dibayar. Batalkan dulu pembelian yang belum dibayar. Untuk memperpanjang akses, isi pembelian yang diperpanjang."},
	"The learner has no enrollment of that id.": {
		"The learner has no purchase with that ID.",
		"Peserta tidak memiliki pembelian dengan ID tersebut."},
	"That enrollment is for another course.": {
		"That purchase is for another course.",
		"Pembelian tersebut untuk kursus lain."},
	"That order was never paid. To pay it another way, send its id in replaces.": {
		"That purchase was never paid, so it cannot be renewed.",
		"Pembelian tersebut belum pernah dibayar, sehingga tidak dapat diperpanjang."},
	"The learner already has access to this course.": {
		"The learner already has access to this course.",
		"Peserta sudah memiliki akses ke kursus ini."},
	"The learner has a pending enrollment in this course. Cancel or resolve it first.": {
		"The learner has a pending purchase of this course. Cancel or resolve it first.",
		"Peserta memiliki pembelian kursus ini yang masih menunggu pembayaran. Batalkan atau selesaikan terlebih dahulu."},
	"Every seat in this course is taken.": {
		"Every seat in this course is taken.",
		"Semua kursi kursus ini sudah terisi."},
	"Every seat is taken in %s (%s), which this bundle includes.": {
		"Every seat is taken in {1} ({2}), which this bundle includes.",
		"Semua kursi {1} ({2}), yang termasuk dalam paket ini, sudah terisi."},
	"You already have an enrollment in this course.": {
		"The learner already has this course.",
		"Peserta sudah memiliki kursus ini."},
	"You have an unpaid order for a bundle that includes this course. Pay or cancel it.": {
		"The learner has an unpaid purchase of a bundle that includes this course. It must be paid or cancelled first.",
		"Peserta belum membayar pembelian paket yang mencakup kursus ini. Pembelian itu harus dibayar atau dibatalkan dahulu."},
	"You have an unpaid order for this course. Pay it or, to pay another way, send its id in replaces.": {
		"The learner has an unpaid purchase of this course. It must be paid or cancelled first.",
		"Peserta belum membayar pembelian kursus ini. Pembelian itu harus dibayar atau dibatalkan dahulu."},
	"You have this course until %s. To extend it, send the id of your latest enrollment in renews.": {
		"The learner has this course until {1}. To extend it, renew their latest purchase.",
		"Peserta memiliki kursus ini hingga {1}. Untuk menambah masa akses, perpanjang pembelian terakhirnya."},
	"The provider has announced a payment that it has yet to confirm. Do not pay again.": {
		"The provider has announced a payment that it has yet to confirm. The learner should not pay again.",
		"Penyedia memberitahukan pembayaran yang belum dikonfirmasinya. Peserta tidak perlu membayar lagi."},
	"There is not enough money to pay for this course. Nothing was charged.": {
		"There was not enough money to pay for this course. Nothing was charged.",
		"Dana tidak cukup untuk membayar kursus ini. Tidak ada dana yang terpotong."},
	"This way to pay is not available at the moment. Nothing was charged.": {
		"This way to pay is not available at the moment. Nothing was charged.",
		"Metode pembayaran ini sedang tidak tersedia. Tidak ada dana yang terpotong."},
	"The payment was declined. Nothing was charged.": {
		"The payment was declined. Nothing was charged.",
		"Pembayaran ditolak. Tidak ada dana yang terpotong."},
	"This enrollment has been paid for, so it can only be refunded.": {
		"This purchase has been paid for, so it can only be refunded.",
		"Pembelian ini sudah dibayar, sehingga hanya dapat di-refund."},
	"This enrollment has no %s flag.": {
		"This purchase is not flagged “{1:event}”. Reload the page.",
		"Pembelian ini tidak memiliki tanda “{1:event}”. Muat ulang halaman."},
	"Another transaction is holding this course's seats. Try again with the same key.": {
		"This course is busy just now. Send the same form again shortly.",
		"Kursus ini sedang sibuk. Kirim ulang formulir yang sama sebentar lagi."},
	"Another transaction is holding this voucher. Try again with the same key.": {
		"This voucher is busy just now. Send the same form again shortly.",
		"Voucher ini sedang sibuk. Kirim ulang formulir yang sama sebentar lagi."},
	"Another transaction is holding this learner's enrollments. Try again with the same key.": {
		"This learner's purchases are busy just now. Send the same form again shortly.",
		"Pembelian peserta ini sedang sibuk. Kirim ulang formulir yang sama sebentar lagi."},
	"The payment provider is slow and too many requests are waiting for it. Try again with the same key.": {
		"The provider is slow just now. Send the same form again shortly.",
		"Penyedia sedang lambat. Kirim ulang formulir yang sama sebentar lagi."},
	"The payment provider could not be asked. Try again shortly.": {
		"The provider could not be reached. Try again shortly.",
		"Penyedia tidak dapat dihubungi. Coba lagi sebentar lagi."},
	"This is being sent to the provider right now. Look at it again shortly.": {
		"This is being sent to the provider right now. Look at it again shortly.",
		"Permintaan ini sedang dikirim ke penyedia. Periksa lagi sebentar lagi."},
}
