package wording

// messages is about WhatsApp messages, and events for the learning platform.
var messages = rows{
	"There is no such notification.": {"There is no such message.", "Pesan tidak ditemukan."},
	"This message has already been redelivered. Resolve it, and follow its copy.": {
		"This message has already been sent again. Resolve it, and follow its copy.",
		"Pesan ini sudah dikirim ulang. Tandai selesai, lalu pantau salinannya."},
	"This event is still queued.": {
		"This event is still waiting to be sent.",
		"Event ini masih dalam antrean pengiriman."},
	"This notification does not need attention.": {
		"This message does not need attention.",
		"Pesan ini tidak perlu ditangani."},
	"Events are not set up on this server.": {
		"Events for your platform are not set up. Ask whoever runs the service.",
		"Event untuk platform Anda belum diatur. Hubungi pengelola sistem."},
	"WhatsApp is not set up on this server.": {
		"WhatsApp is not set up. Ask whoever runs the service.",
		"WhatsApp belum diatur. Hubungi pengelola sistem."},
	"The phone number must be Indonesian, like 0812-3456-7890, or start with + and its country code.": {
		"The phone number must be Indonesian, like 0812-3456-7890, or start with + and its country code.",
		"Gunakan nomor Indonesia, misalnya 0812-3456-7890, atau awali dengan + dan kode negara."},
	"The template must be its name in WhatsApp: up to 512 lower-case letters, digits and underscores.": {
		"Enter the template's name as it is in WhatsApp: up to 512 lower-case letters, digits and underscores.",
		"Masukkan nama template sesuai di WhatsApp: maksimal 512 huruf kecil, angka, dan garis bawah."},
	"The language must be a code such as id or en_US.": {
		"The language must be a code such as id or en_US.",
		"Bahasa harus berupa kode, misalnya id atau en_US."},
	"A template takes parameters or named_parameters, not both.": {
		"A template's variables are numbered or named, not both.",
		"Variabel template harus bernomor atau bernama, tidak bisa keduanya."},
	"A parameter's name must be up to 64 lower-case letters, digits and underscores, without the braces.": {
		"A variable's name has up to 64 lower-case letters, digits and underscores, without the braces.",
		"Nama variabel terdiri dari maksimal 64 huruf kecil, angka, dan garis bawah, tanpa kurung kurawal."},
	"A template takes at most %d parameters.": {
		"A template takes at most {1} variables.",
		"Satu template memuat maksimal {1} variabel."},
	"Parameter %v is blank, which WhatsApp refuses.": {
		"Variable {1} is empty, which WhatsApp refuses.",
		"Variabel {1} kosong, sehingga akan ditolak WhatsApp."},
	"The parameters must have at most %d characters in all.": {
		"The variables can have at most {1} characters in all.",
		"Total isi variabel maksimal {1} karakter."},
}
