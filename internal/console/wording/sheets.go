package wording

// sheets is about reading a CSV or XLSX file, whatever it is for.
var sheets = rows{
	"Row %d, column %q: %s": {"Row {1}, column {2}: {3:sentence}", "Baris {1}, kolom {2}: {3:sentence}"},
	"Row %d, column %q, value %q: %s": {
		"Row {1}, column {2}, value {3}: {4:sentence}",
		"Baris {1}, kolom {2}, nilai {3}: {4:sentence}"},
	"The file is larger than %d MB. Send it in parts.": {
		"The file is larger than {1} MB. Upload it in parts.",
		"Ukuran file melebihi {1} MB. Bagi menjadi beberapa file."},
	"The file has more than %d rows. Send it in parts.": {
		"The file has more than {1} rows. Upload it in parts.",
		"File berisi lebih dari {1} baris. Bagi menjadi beberapa file."},
	"The workbook is too large when unzipped: the limit is %d MB. Send it as CSV, or in parts.": {
		"The workbook's contents are larger than {1} MB. Upload it as CSV, or in parts.",
		"Isi file Excel ini melebihi {1} MB. Unggah sebagai CSV, atau bagi menjadi beberapa file."},
	"The file is not a CSV or XLSX file. Save it from Excel as .xlsx or as CSV UTF-8, and send that.": {
		"This is not a CSV or XLSX file. Save it from Excel as .xlsx or as CSV UTF-8, and upload that.",
		"Ini bukan file CSV atau XLSX. Simpan dari Excel sebagai .xlsx atau CSV UTF-8, lalu unggah."},
	"The file is an old .xls workbook, or has a password. Save it as .xlsx without a password, or as CSV, and send that.": {
		"The file is an old .xls workbook, or has a password. Save it as .xlsx without a password, or as CSV, and upload that.",
		"File ini berformat .xls lama atau memiliki kata sandi. Simpan sebagai .xlsx tanpa kata sandi atau sebagai CSV, lalu unggah."},
	"The file is a PDF. Send the export as CSV or XLSX.": {
		"The file is a PDF. Upload the export as CSV or XLSX.",
		"File ini PDF. Unggah hasil ekspor dalam format CSV atau XLSX."},
	"The file is not an XLSX workbook, or is damaged. Download it again, or save it from Excel as .xlsx or CSV, and send that.": {
		"The file is not an XLSX workbook, or is damaged. Download it again, or save it from Excel as .xlsx or CSV, and upload that.",
		"File ini bukan XLSX atau rusak. Unduh ulang, atau simpan dari Excel sebagai .xlsx atau CSV, lalu unggah."},
	"The workbook has more than %d sheets. Send only the one with the table.": {
		"The workbook has more than {1} sheets. Upload only the one with the table.",
		"File berisi lebih dari {1} sheet. Unggah hanya sheet yang memuat tabelnya."},
	"The sheets %q and %q both have the table's columns. Send one sheet at a time.": {
		"The sheets {1} and {2} both have the table's columns. Upload one sheet at a time.",
		"Sheet {1} dan {2} sama-sama memuat kolom tabel. Unggah satu per satu."},
	"The file is empty, or its first %d rows are. Send a CSV or XLSX file with a header row.": {
		"The file is empty, or its first {1} rows are. Upload a CSV or XLSX file with a row of column names.",
		"File kosong, atau {1} baris pertamanya kosong. Unggah file CSV atau XLSX yang memiliki baris judul kolom."},
	"The file has none of the expected columns. Row %d has the headers %s.": {
		"The file has none of the expected columns. Row {1} has the columns {2}.",
		"File tidak memiliki satu pun kolom yang diperlukan. Baris {1} berisi kolom {2}."},
	"The file lacks the %s %s. Row %d has the headers %s. If Excel has put every cell in one column, send the file as it was downloaded.": {
		"The file lacks the {1} {2}. Row {3} has the columns {4}. If Excel has put every cell in one column, upload the file as it was downloaded.",
		"File tidak memiliki kolom {2}. Baris {3} berisi kolom {4}. Jika Excel menggabungkan semua sel ke satu kolom, unggah file asli hasil unduhan."},
	"The file lacks the %s %s. Row %d has the headers %s.": {
		"The file lacks the {1} {2}. Row {3} has the columns {4}.",
		"File tidak memiliki kolom {2}. Baris {3} berisi kolom {4}."},
	"Row %d has the header %q twice. Delete or rename one of them.": {
		"Row {1} has the column {2} twice. Delete or rename one of them.",
		"Baris {1} memuat kolom {2} dua kali. Hapus atau ganti nama salah satunya."},
	"Row %d has more than %d columns. Delete those that are not needed.": {
		"Row {1} has more than {2} columns. Delete those that are not needed.",
		"Baris {1} memiliki lebih dari {2} kolom. Hapus kolom yang tidak diperlukan."},
	`Row %d has a stray or unclosed quote ("). Remove it, or put the cell in quotes and double it.`: {
		`Row {1} has a stray or unclosed quote ("). Remove it, or put the cell in quotes and double it.`,
		`Baris {1} memiliki tanda kutip (") yang berlebih atau tidak ditutup. Hapus tanda itu, atau apit isi sel dengan tanda kutip dan tulis tanda itu dua kali.`},
	`The row after row %d is longer than %d KB, or has an unclosed quote (").`: {
		`The row after row {1} is longer than {2} KB, or has an unclosed quote (").`,
		`Baris setelah baris {1} lebih panjang dari {2} KB, atau memiliki tanda kutip (") yang tidak ditutup.`},
	`Row %d has a quoted cell that seems to hold other rows. Remove the stray quote ("), or the cell's line breaks.`: {
		`Row {1} has a quoted cell that seems to hold other rows. Remove the stray quote ("), or the cell's line breaks.`,
		`Baris {1} memiliki sel bertanda kutip yang tampaknya memuat baris lain. Hapus tanda kutip (") yang berlebih, atau pemisah baris di dalam sel.`},
	"Row %d has more cells than the header, so they may be under the wrong columns. Put quotes around a value that contains %q, or delete the extra cells, or give them a header.": {
		"Row {1} has more cells than there are column names, so they may be under the wrong columns. Put quotes around a value that contains {2}, or delete the extra cells, or give them a column name.",
		"Baris {1} memiliki lebih banyak sel daripada judul kolom, sehingga isinya mungkin bergeser. Apit nilai yang mengandung {2} dengan tanda kutip, hapus sel yang berlebih, atau beri judul kolomnya."},
	"The cell is longer than %d KB.": {"The cell is longer than {1} KB.", "Isi sel lebih panjang dari {1} KB."},
	"Excel has rounded this to a number, and digits are lost. Send the file as it was downloaded.": {
		"Excel has rounded this to a number, and digits are lost. Upload the file as it was downloaded.",
		"Excel membulatkan nilai ini menjadi angka, sehingga ada digit yang hilang. Unggah file asli hasil unduhan."},
	"This is not a date between %d and %d. Write it as 2025-04-30 14:30:00.": {
		"This is not a date between {1} and {2}. Write it as 2025-04-30 14:30:00.",
		"Ini bukan tanggal antara tahun {1} dan {2}. Tulis seperti 2025-04-30 14:30:00."},
	"The amount is missing.": {"The amount is missing.", "Nominal belum diisi."},
	"This is not an amount in rupiah. Write it as 250000, 250.000 or Rp250.000,00.": {
		"This is not an amount in rupiah. Write it as 250000, 250.000 or Rp250.000,00.",
		"Ini bukan nominal rupiah. Tulis seperti 250000, 250.000, atau Rp250.000,00."},
	"The amount is in scientific notation, and may have lost digits. Write it in full.": {
		"The amount is in scientific notation, and may have lost digits. Write it in full.",
		"Nominal ditulis dalam notasi ilmiah, sehingga mungkin ada digit yang hilang. Tulis angkanya secara lengkap."},
	"The amount's separators can be read in more than one way. Write it as 1250000 or 1.250.000,00.": {
		"The amount's separators can be read in more than one way. Write it as 1250000 or 1.250.000,00.",
		"Titik dan koma pada nominal ini dapat dibaca dengan lebih dari satu cara. Tulis seperti 1250000 atau 1.250.000,00."},
	"The amount has more than two decimals.": {
		"The amount has more than two decimals.",
		"Nominal memiliki lebih dari dua angka desimal."},
	"The amount is larger than Rp10.000.000.000.": {
		"The amount is larger than Rp10.000.000.000.",
		"Nominal melebihi Rp10.000.000.000."},
	"The amount seems to go on in the next cell. Put quotes around an amount that contains a comma.": {
		"The amount seems to go on in the next cell. Put quotes around an amount that contains a comma.",
		"Nominal tampaknya berlanjut ke sel berikutnya. Apit nominal yang mengandung koma dengan tanda kutip."},
}
