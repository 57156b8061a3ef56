package wording

// imports is about a file of past purchases, and its rows.
var imports = rows{
	"Send a CSV or XLSX file as the body.": {"Choose a CSV or XLSX file.", "Pilih file CSV atau XLSX."},
	"The file names more than %d courses, counting each bundle's parts. Check that column, or send the file in parts.": {
		"The file names more than {1} courses, counting those in bundles. Check the course column, or upload the file in parts.",
		"File memuat lebih dari {1} kursus, termasuk isi paket. Periksa kolom kursus, atau bagi menjadi beberapa file."},
	"The file has 1 error. Nothing was stored.": {
		"The file has 1 error. Nothing was stored.",
		"Ada 1 kesalahan dalam file. Tidak ada data yang disimpan."},
	"The file has %d errors. Nothing was stored.": {
		"The file has {1} errors. Nothing was stored.",
		"Ada {1} kesalahan dalam file. Tidak ada data yang disimpan."},
	"It was interrupted. Send the file again to add the rest.": {
		"The import was interrupted. Upload the file again to add the rest.",
		"Impor terhenti. Unggah lagi file yang sama untuk menambahkan sisanya."},
	"An id is one line of at most %d bytes.": {
		"An ID is one line of at most {1} characters.",
		"ID harus satu baris, maksimal {1} karakter."},
	"The id is missing.": {"The ID is missing.", "ID belum diisi."},
	"If it is the right id, put ' before it.": {
		"If it is the right ID, put ' before it.",
		"Jika ID ini sudah benar, tambahkan ' di depannya."},
	"This id seems to be a number with its thousands marked. Remove the marks. %s": {
		"This ID seems to be a number with thousands separators. Remove them. {1:sentence}",
		"ID ini tampaknya angka dengan pemisah ribuan. Hapus pemisahnya. {1:sentence}"},
	"Shops write 0 for a guest. Give the learner's id, or leave the row out. %s": {
		"Shops write 0 for a guest. Enter the learner's ID, or delete the row. {1:sentence}",
		"Toko online menulis 0 untuk tamu. Isi ID peserta, atau hapus baris ini. {1:sentence}"},
	"An id that begins with %q is a staff key's, not a learner's.": {
		"An ID that begins with {1} is a staff key's, not a learner's.",
		"ID yang diawali {1} adalah milik kunci staf, bukan peserta."},
	"This is not an email address. Mend it, or leave the cell empty.": {
		"This is not an email address. Correct it, or leave the cell empty.",
		"Ini bukan alamat email. Perbaiki, atau kosongkan selnya."},
	"This is not an ISO 4217 code, such as IDR.": {
		"This is not a currency code, such as IDR.",
		"Ini bukan kode mata uang, seperti IDR."},
	"The amount is in rupiah, and the currency is %s.": {
		"The amount is in rupiah, and the currency is {1}.",
		"Nominal ditulis dalam rupiah, sedangkan mata uangnya {1}."},
	"In %s this may have three decimals, or be thousands. Write it as 49.99 or 49990.": {
		"In {1} this may have three decimals, or be thousands. Write it as 49.99 or 49990.",
		"Dalam {1}, angka ini bisa berarti tiga desimal atau ribuan. Tulis seperti 49.99 atau 49990."},
	"The amount is negative. Leave out refunds, and the purchases that they undid.": {
		"The amount is negative. Leave out refunds, and the purchases that they undid.",
		"Nominalnya negatif. Hapus baris refund beserta pembelian yang di-refund."},
	"The amount has a fraction that cannot be paid in %s. Round it.": {
		"The amount has a fraction that cannot be paid in {1}. Round it.",
		"Nominal memiliki pecahan yang tidak dapat dibayar dalam {1}. Bulatkan nominalnya."},
	"The date is missing. Leave out the orders that were never paid.": {
		"The date is missing. Leave out the purchases that were never paid.",
		"Tanggal belum diisi. Hapus pembelian yang tidak pernah dibayar."},
	"This is no date in the order %s, which date_order asks for.": {
		"This date is not in the order that you chose, {1:phrase}.",
		"Tanggal ini tidak sesuai dengan urutan yang Anda pilih, yaitu {1:phrase}."},
	"This date is ambiguous: it may be %s or %s, and the other rows do not settle it. Send date_order=dmy or date_order=mdy.": {
		"This date may be {1} or {2}, and the other rows do not settle it. Upload the file again, and choose whether the day or the month comes first.",
		"Tanggal ini bisa berarti {1} atau {2}, dan baris lain tidak memastikannya. Unggah lagi file ini dan pilih urutan tanggalnya: hari dahulu atau bulan dahulu."},
	"Access would end before it was paid for, on %s.": {
		"Access would end before it was paid for, on {1}.",
		"Akses akan berakhir sebelum tanggal pembayarannya, {1}."},
	"%s is in the future.": {"{1} is in the future.", "{1} masih di masa mendatang."},
	"Order %q was already imported %s.": {
		"Purchase {1} was already imported {2:phrase}.",
		"Pembelian {1} sudah pernah diimpor {2:phrase}."},
	"Row %d has order %q %s. Each purchase of a course needs an order_id of its own.": {
		"Row {1} has purchase {2} {3:phrase}. Each purchase of a course needs an order_id of its own.",
		"Baris {1} memuat pembelian {2} {3:phrase}. Setiap pembelian kursus harus memiliki order_id sendiri."},
	`The course is sold once. Delete this row, or set the course's repurchase to "allowed" for the import.`: {
		"The course is sold once to each learner. Delete this row, or let the course be bought again during the import.",
		"Kursus ini hanya dapat dibeli sekali per peserta. Hapus baris ini, atau izinkan pembelian ulang kursus selama impor."},
	"The learner already has enrollment %s in this course. %s": {
		"The learner already has purchase {1} of this course. {2:sentence}",
		"Peserta sudah memiliki pembelian {1} untuk kursus ini. {2:sentence}"},
	"Row %d gives the learner this course too. %s": {
		"Row {1} gives the learner this course too. {2:sentence}",
		"Baris {1} juga memberikan kursus ini kepada peserta yang sama. {2:sentence}"},
	"The learner has more than %d orders of this course. %s": {
		"The learner has more than {1} purchases of this course. {2:sentence}",
		"Peserta memiliki lebih dari {1} pembelian kursus ini. {2:sentence}"},
	"This is no course's id, which has only letters, digits and . _ : -": {
		"This is not a course ID, which has only letters, digits and . _ : -",
		"Ini bukan ID kursus, yang hanya berisi huruf, angka, dan . _ : -"},
	"Course %q has too few seats: the file needs %d, and it has %d left. Raise its seats.": {
		"Course {1} has too few seats: the file needs {2}, and it has {3} left. Raise its seats.",
		"Kursi kursus {1} tidak cukup: file memerlukan {2}, sisanya {3}. Tambah jumlah kursinya."},
	"Send the file as it was exported, without saving it in Excel.": {
		"Upload the file as it was exported, without saving it in Excel.",
		"Unggah file asli hasil ekspor, tanpa menyimpannya ulang di Excel."},
	"Excel seems to have swapped day and month here, since it left the dates after the 12th as text. %s": {
		"Excel seems to have swapped day and month here, since it left the dates after the 12th as text. {1:sentence}",
		"Excel tampaknya menukar hari dan bulan di sini, karena tanggal di atas 12 dibiarkan sebagai teks. {1:sentence}"},
	"Excel seems to have cut the thousands off this amount, since it left the millions as text. %s If the amount is right, put Rp before it.": {
		"Excel seems to have cut the thousands off this amount, since it left the millions as text. {1:sentence} If the amount is right, put Rp before it.",
		"Excel tampaknya memotong ribuan dari nominal ini, karena nominal jutaan dibiarkan sebagai teks. {1:sentence} Jika nominalnya sudah benar, tambahkan Rp di depannya."},
}
