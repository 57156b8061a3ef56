package wording

var (
	startDate = T("Enter the start date.", "Masukkan tanggal mulai.")
	endDate   = T("Enter the end date.", "Masukkan tanggal akhir.")
)

// reports is about finance's summary and downloads.
var reports = rows{
	"from is required, such as 2027-01-01.": startDate,
	"to is required, such as 2027-01-31.":   endDate,
	"A summary covers at most %d days.":     {"A summary covers at most {1} days.", "Ringkasan mencakup maksimal {1} hari."},
	"The period has more than the %d movements that a sheet holds. Ask for a shorter one, or for movements.csv.": {
		"The period has more than the {1} transactions that an Excel sheet holds. Choose a shorter one, or download the CSV.",
		"Periode ini berisi lebih dari {1} transaksi, batas satu sheet Excel. Pilih periode yang lebih pendek, atau unduh CSV."},
	"The movements of %s are too varied to total at once. Ask for part of that day, or add up movements.csv.": {
		"The transactions of {1} are too varied to total at once. Download the CSV and add them up there.",
		"Transaksi pada {1} terlalu beragam untuk dijumlahkan sekaligus. Unduh CSV, lalu jumlahkan di sana."},
	"The summary would have over %d lines. Ask for a shorter period, or add up movements.csv.": {
		"The summary would have over {1} lines. Choose a shorter period, or download the CSV.",
		"Ringkasan akan melebihi {1} baris. Pilih periode yang lebih pendek, atau unduh CSV."},
	"Other reports like this are being made already. Ask again when one has finished.": {
		"Other reports like this are being made. Try again shortly.",
		"Laporan serupa sedang dibuat. Coba lagi sebentar lagi."},
}
