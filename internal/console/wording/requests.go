package wording

var (
	busy    = T("The service is busy. Try again shortly.", "Layanan sedang sibuk. Coba lagi sebentar lagi.")
	fillIn  = T("Fill this in.", "Wajib diisi.")
	badForm = T("The form could not be read. Reload the page and try again.",
		"Formulir tidak dapat dibaca. Muat ulang halaman, lalu coba lagi.")
	badLink = T("This page's address is not valid. Open the page again from the menu.",
		"Alamat halaman ini tidak valid. Buka kembali halaman dari menu.")
	notValid    = T("This is not valid.", "Isian ini tidak valid.")
	wholeNumber = T("Enter a whole number.", "Masukkan bilangan bulat.")
	aboveZero   = T("The amount must be more than 0.", "Nominal harus lebih dari 0.")
)

// requests are the refusals that any form or list can meet.
var requests = rows{
	"Too many requests. Wait a second and send it again.": {
		"Too many requests. Wait a moment and try again.",
		"Terlalu banyak permintaan. Tunggu sebentar, lalu coba lagi."},
	"The server is too busy. It is safe to send the request again unchanged.": busy,
	"The server is too busy. Try again with the same key.":                    busy,
	"The service is unavailable for now. It is safe to send the request again unchanged.": {
		"The service is unavailable for now. It is safe to send the same form again.",
		"Layanan sedang tidak tersedia. Formulir yang sama aman untuk dikirim ulang."},
	"The request failed on our side. It is safe to send it again unchanged.": {
		"Something went wrong on our side. It is safe to send the same form again.",
		"Terjadi kesalahan pada sistem. Formulir yang sama aman untuk dikirim ulang."},
	"There is no such route. /docs lists them.": {"There is no such page.", "Halaman tidak ditemukan."},
	"This route takes only the methods in the Allow header.": {
		"That cannot be done here.",
		"Tindakan ini tidak tersedia di sini."},
	"The cache of responses cannot be reached. Send the request again, with the same key.": {
		"Part of the service cannot be reached. Send the same form again.",
		"Sebagian layanan tidak dapat dihubungi. Kirim ulang formulir yang sama."},
	"Another request about these records is still running. Send this one again shortly, with the same key.": {
		"Something else is being done to these records. Wait a moment, then send the same form again.",
		"Data ini sedang diproses oleh permintaan lain. Tunggu sebentar, lalu kirim ulang formulir yang sama."},
	"A request with this key is still running. Send it again shortly, with the same key.": {
		"This is still being carried out. Wait a moment, then send the same form again.",
		"Permintaan ini masih diproses. Tunggu sebentar, lalu kirim ulang formulir yang sama."},
	"This key was already used for a different request.": {
		"This form was already sent with other values. Check the result, then open a new form.",
		"Formulir ini sudah pernah dikirim dengan isian lain. Periksa hasilnya, lalu buka formulir baru."},
	"The %s header is required. Make one UUID and send it with every retry.": badForm,
	"The %s header is sent once and %v.":                                     badForm,
	"Send the body as UTF-8 JSON with Content-Type: %s.":                     badForm,
	"Send the body uncompressed, with no Content-Encoding.":                  badForm,
	"The body must be a JSON object.":                                        badForm,
	"The key %q appears twice in the body.":                                  badForm,
	"The body is not valid JSON at line %d, byte %d: %v.":                    badForm,
	"The body must be text in UTF-8.": {
		"The form has characters that cannot be read. Type the text again instead of pasting it.",
		"Formulir berisi karakter yang tidak dapat dibaca. Ketik ulang teksnya, jangan ditempel."},
	"The body must be at most %d bytes.": {
		"The form holds too much text. Shorten it.",
		"Isi formulir terlalu panjang. Persingkat isinya."},
	"The body was cut short or took over %s to arrive.": {
		"The form did not arrive whole. Check your connection and try again.",
		"Formulir tidak terkirim utuh. Periksa koneksi Anda, lalu coba lagi."},
	"The query string is not URL-encoded: %v.":               badLink,
	"%s is not a parameter of this route, which takes none.": badLink,
	"%s is not a parameter of this route, which takes %s.":   badLink,
	"The cursor must be the next_cursor of an earlier page.": {
		"This page of the list is not valid. Go back to the first page.",
		"Halaman daftar ini tidak valid. Kembali ke halaman pertama."},
	"limit must be a whole number from 1 to %d.": {
		"A page shows from 1 to {1} rows.",
		"Satu halaman memuat 1 sampai {1} baris."},
	"The limit must be between 1 and %d.": {
		"A page shows from 1 to {1} rows.",
		"Satu halaman memuat 1 sampai {1} baris."},
	"to must not be before from.": {
		"The end date cannot be before the start date.",
		"Tanggal akhir tidak boleh sebelum tanggal mulai."},
	"Give a date such as 2027-12-12, or a time with its offset such as 2027-12-12T18:00:00+07:00.": {
		"Enter a valid date, such as 2027-12-12.",
		"Masukkan tanggal yang valid, misalnya 2027-12-12."},
	"The time must be in the years %d to %d, in UTC.": {
		"The year must be from {1} to {2}.",
		"Tahun harus antara {1} dan {2}."},
	"The currency must be an ISO 4217 code such as IDR.": {
		"Enter a three-letter currency code, such as IDR.",
		"Masukkan kode mata uang tiga huruf, misalnya IDR."},
	"The amount must be between 0 and %d.": {
		"The amount is negative or too large.",
		"Nominal negatif atau terlalu besar."},
	"An IDR amount is in hundredths of a rupiah and must be a multiple of 100: Rp250.000 is 25000000.": {
		"Enter whole rupiah, with no decimals.",
		"Masukkan rupiah bulat, tanpa desimal."},
	"The amount must be more than 0.": aboveZero,
	"reference is required.":          fillIn,
	"learner_id is required.":         fillIn,
}

// fieldRules are shown beside their field, so they do not name it.
var fieldRules = rows{
	"%s is required.":         fillIn,
	"%s is required when %s.": {"Fill this in: what you chose needs it.", "Wajib diisi untuk pilihan yang Anda buat."},
	"%s applies only when %s.": {
		"Leave this empty: it does not apply to what you chose.",
		"Kosongkan isian ini karena tidak berlaku untuk pilihan Anda."},
	"%s must be at least %s.":            {"This must be at least {2}.", "Minimal {2}."},
	"%s must be at most %s.":             {"At most {2} is allowed.", "Maksimal {2}."},
	"%s must be at least %d characters.": {"Enter at least {2} characters.", "Minimal {2} karakter."},
	"%s must be at most %d characters.":  {"Enter at most {2} characters.", "Maksimal {2} karakter."},
	"%s_cents must be at least 0.":       {"The amount cannot be negative.", "Nominal tidak boleh negatif."},
	"%s_cents must be at least 1.":       aboveZero,
	"%s_cents must be at least %d.":      {"The amount is too small.", "Nominal terlalu kecil."},
	"%s_cents must be at most %d.":       {"The amount is too large.", "Nominal terlalu besar."},
	"%s must be one of %s.":              {"Choose one of the options.", "Pilih salah satu opsi yang tersedia."},
	"%s must be one line with no control characters.": {
		"Write this on one line, with no tabs or hidden characters.",
		"Tulis dalam satu baris, tanpa tab atau karakter tersembunyi."},
	"%s is not valid.":                                   notValid,
	"%s must be a whole number.":                         wholeNumber,
	"%s must be a whole number, written without quotes.": wholeNumber,
	"%s is out of range.":                                {"This number is too large or too small.", "Angka ini terlalu besar atau terlalu kecil."},
	"%s must be a number above 0, or be left out altogether.": {
		"Enter a number above 0.",
		"Masukkan angka lebih dari 0."},
	"%s is not a field of this request.": badForm,
	"%s must be a string.":               notValid,
	"%s must be true or false.":          notValid,
	"%s must be a list.":                 notValid,
	"%s must be an object.":              notValid,
	"%s must be given once.":             badLink,
	"%s must be text of at most %d bytes.": {
		"Enter one line of at most {2} characters.",
		"Masukkan satu baris, maksimal {2} karakter."},
}
