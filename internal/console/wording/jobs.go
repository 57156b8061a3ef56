package wording

// jobs is what imports and reconciliations have in common.
var jobs = rows{
	"There is no such %s.": {"There is no such {1:phrase}.", "Data {1:phrase} tidak ditemukan."},
	"%d %ss are running already. Ask again when one has finished.": {
		"{1} {2:phrase}s are running already. Try again when one has finished.",
		"Sudah ada {1} {2:phrase} yang berjalan. Coba lagi setelah salah satunya selesai."},
	"Another file is being read. Send this one again shortly.": {
		"Another file is being read. Upload this one again shortly.",
		"File lain sedang dibaca. Unggah lagi file ini sebentar lagi."},
	"Tens of thousands of rows have one id. Check that the right column was read.": {
		"Tens of thousands of rows have the same ID. Check that the right column was read.",
		"Puluhan ribu baris memiliki ID yang sama. Pastikan kolom yang dibaca sudah benar."},
	"The file must be at most %d MB. Send it in parts.": {
		"The file must be at most {1} MB. Upload it in parts.",
		"Ukuran file maksimal {1} MB. Bagi menjadi beberapa file."},
	"Send the file itself as the body, with no form or compression around it, as curl --data-binary does.": {
		"Upload the CSV or XLSX file itself, not compressed.",
		"Unggah file CSV atau XLSX aslinya, tanpa dikompres."},
	"The file was cut short or took over %s to arrive.": {
		"The file did not arrive whole, or took too long. Check your connection and upload it again.",
		"File tidak terunggah utuh atau terlalu lama. Periksa koneksi Anda, lalu unggah lagi."},
	"It was interrupted every time. The server's log says why.": {
		"It was interrupted at every try. Whoever runs the service can see why in its log.",
		"Proses selalu terhenti di setiap percobaan. Pengelola sistem dapat melihat penyebabnya di log."},
	"It was not finished within six days. Start it again.": {
		"It was not finished within six days. Start it again.",
		"Proses tidak selesai dalam enam hari. Mulai ulang prosesnya."},
	"It failed on our side. The server's log says why.": {
		"It failed on our side. Whoever runs the service can see why in its log.",
		"Proses gagal karena kesalahan sistem. Pengelola sistem dapat melihat penyebabnya di log."},
}
