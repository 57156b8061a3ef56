package wording

var (
	otherApplication = T("This token is not meant for this service. Ask whoever runs the service.",
		"Token ini bukan untuk layanan ini. Hubungi pengelola sistem.")
	noUser = T("This token does not name a user that the service can accept. Ask whoever runs the service.",
		"Token ini tidak memuat pengguna yang dapat diterima layanan. Hubungi pengelola sistem.")
)

// signIn is about keys, tokens and roles.
var signIn = rows{
	"Send a token in the header Authorization: Bearer TOKEN.": {
		"Sign in with your key or token.",
		"Masuk dengan kunci atau token Anda."},
	"The key is unknown: it is mistyped or cut short.": {
		"This key is mistyped or cut short. Copy all of it again.",
		"Kunci ini salah ketik atau terpotong. Salin ulang seluruhnya."},
	"The key is unknown.": {"This key is not known.", "Kunci ini tidak dikenal."},
	"The key named %s is %s.": {
		"The key {1} {2:phrase}. Ask an admin for a new one.",
		"Kunci {1} {2:phrase}. Minta kunci baru kepada admin."},
	"The token is not a JWT.": {
		"This is neither a key nor a token. Copy all of it again.",
		"Ini bukan kunci maupun token. Salin ulang seluruhnya."},
	"The token has expired.": {
		"The token has expired. Sign in with a new one.",
		"Token sudah kedaluwarsa. Masuk dengan token baru."},
	"The token is not valid yet.": {"The token is not valid yet.", "Token belum berlaku."},
	"The token has no exp, or an exp or nbf that is not a number.": {
		"This token has no valid expiry. Ask whoever runs the service.",
		"Token ini tidak memiliki masa berlaku yang valid. Hubungi pengelola sistem."},
	"The token is not signed with a key and an algorithm that this server trusts.": {
		"This token does not come from a login that the service trusts.",
		"Token ini tidak berasal dari sistem login yang dipercaya layanan."},
	"The token is an anonymous user's, and this server needs an account.": {
		"This token is a guest's. Sign in with an account.",
		"Token ini milik tamu. Masuk dengan akun."},
	"The token is a machine's, which is no learner, and has no role.": {
		"This token is an application's, and has no role.",
		"Token ini milik aplikasi dan tidak memiliki peran."},
	"The token names no issuer (iss), and this server expects one.":                                                                 otherApplication,
	"The token is from another issuer (iss).":                                                                                       otherApplication,
	"The token names no audience (aud), and this server expects one.":                                                               otherApplication,
	"The token is for another audience (aud).":                                                                                      otherApplication,
	"The token has a numeric sub with a sign, a fraction or an exponent.":                                                           noUser,
	"The token names no user (sub), and a machine is no learner.":                                                                   noUser,
	"The token has a sub of over %d bytes, or with control characters.":                                                             noUser,
	"The token has a sub that begins with key:, which is kept for keys.":                                                            noUser,
	"The token has its client's id as its sub, so it may be a machine's, and this server does not list that client as an audience.": noUser,
	"This needs a learner's token. A key or a machine cannot buy, transfer or own a wallet.": {
		"Only a learner can do this.",
		"Hanya peserta yang dapat melakukan ini."},
	"This needs the role %s.": {"This needs the role {1:role}.", "Tindakan ini memerlukan peran {1:role}."},
	"Doing this for another learner needs the role %s.": {
		"Doing this for a learner needs the role {1:role}.",
		"Melakukan ini untuk peserta memerlukan peran {1:role}."},
	"Asking about another learner needs the role %s.": {
		"Seeing a learner's records needs the role {1:role}.",
		"Melihat data peserta memerlukan peran {1:role}."},
	"needs_attention needs the role %s.": {
		"Seeing what needs attention needs the role {1:role}.",
		"Melihat daftar yang perlu ditangani memerlukan peran {1:role}."},
	"Resolving %s needs the role %s.": {
		"Resolving “{1:event}” needs the role {2:role}.",
		"Menyelesaikan “{1:event}” memerlukan peran {2:role}."},
	`A name has up to 64 letters, digits, ".", "_" and "-", and starts with a letter or a digit.`: {
		"Use up to 64 letters, digits, dots, underscores and hyphens, with no spaces. Start with a letter or a digit.",
		"Gunakan maksimal 64 huruf, angka, titik, garis bawah, dan tanda hubung, tanpa spasi. Awali dengan huruf atau angka."},
	"Give one role or more, each of them %s.": {
		"Choose at least one role: {1:role}.",
		"Pilih minimal satu peran: {1:role}."},
	"Give the expiry as a date such as 2027-12-12, a time such as 2027-12-12T18:00:00+07:00, or a duration such as 90d or 12h.": {
		"Enter the expiry as a date, such as 2027-12-12.",
		"Masukkan tanggal kedaluwarsa, misalnya 2027-12-12."},
	"The expiry must be in the future.": {
		"The expiry must be in the future.",
		"Tanggal kedaluwarsa harus di masa mendatang."},
	"A key named %s is in use. Revoke it, or choose another name.": {
		"A key named {1} is in use. Revoke it, or choose another name.",
		"Kunci bernama {1} masih aktif. Cabut kunci itu, atau pilih nama lain."},
	"No key has this name.": {"No key has this name.", "Tidak ada kunci dengan nama ini."},
}

// roles are the names that a refusal lists.
var roles = rows{
	"admin":   {"admin", "admin"},
	"finance": {"finance", "keuangan"},
	"support": {"support", "dukungan"},
	"service": {"service", "layanan"},
}
