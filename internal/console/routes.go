package console

import (
	"net/http"

	"github.com/sekali-dev/sekali/internal/console/wording"
	"github.com/sekali-dev/sekali/internal/httpapi"
)

// The paths, beneath root. A learner's id can hold any text, so it travels as ?id=.
const (
	homePath, searchPath, queuePath = "", "/search", "/queue"
	signInPath, signOutPath         = httpapi.SignInPath, "/sign-out"

	purchasesPath, purchasePath = "/purchases", "/purchases/:id"
	refundPath, resolvePath     = "/purchases/:id/refund", "/purchases/:id/resolve/:flag"
	recheckPath, cancelPath     = "/purchases/:id/recheck", "/purchases/:id/cancel"
	endPath, movePath           = "/purchases/:id/end-access", "/purchases/:id/move-access"
	accessPath                  = "/access"
	grantPath, offlinePath      = "/new/grant", "/new/offline-payment"

	learnerPath, exportPath, erasePath = "/learner", "/learner/export", "/learner/erase"
	walletPath, creditPath, debitPath  = "/wallets/:id", "/wallets/:id/credit", "/wallets/:id/debit"

	messagesPath, messagePath  = "/messages", "/messages/:id"
	redeliverPath, dismissPath = "/messages/:id/redeliver", "/messages/:id/resolve"
	sendPath, redeliverAllPath = "/new/message", "/new/redelivery"

	summaryPath, csvPath, xlsxPath  = "/summary", "/summary/movements.csv", "/summary/movements.xlsx"
	statementsPath, statementPath   = "/statements", "/statements/:id"
	uploadPath, pullPath            = "/new/upload", "/new/pull"
	differencesPath, differencePath = "/differences", "/differences/:id"
	closePath, linkPath             = "/differences/:id/close", "/differences/:id/link"

	coursesPath, coursePath       = "/courses", "/courses/:id"
	newCoursePath, editCoursePath = "/new/course", "/courses/:id/edit"
	vouchersPath, voucherPath     = "/vouchers", "/vouchers/:id"
	issuePath, withdrawPath       = "/new/vouchers", "/vouchers/:id/withdraw"
	codesPath                     = "/vouchers.xlsx"
	importsPath, importPath       = "/imports", "/imports/:id"
	newImportPath                 = "/new/import"
	keysPath, newKeyPath          = "/keys", "/new/key"
	revokePath                    = "/keys/:id/revoke"
	setupPath                     = "/setup"
)

// screen is a page or a form.
type screen struct {
	path string
	// route is the API's for the same work. Whoever may call it may open the screen.
	route string
	// title is also the text of links to the screen.
	title     wording.Text
	get, post func(*visit) error
	// keyed says that the route takes an Idempotency-Key.
	keyed bool
	// section is the entry of the menu that the screen is under.
	section string
}

func screens() (all []screen) {
	t, section := wording.T, ""
	page := func(path, route string, title wording.Text, show func(*visit) error) {
		all = append(all, screen{path: path, route: route, title: title, get: show, section: section})
	}
	menu := func(path, route string, title wording.Text, show func(*visit) error) {
		section = path
		page(path, route, title, show)
	}
	plain := func(path, route string, title wording.Text, draw drawForm) {
		all = append(all, screen{path: path, route: route, title: title, get: draw.show, post: draw.submit, section: section})
	}
	keyed := func(path, route string, title wording.Text, draw drawForm) {
		plain(path, route, title, draw)
		all[len(all)-1].keyed = true
	}

	menu(homePath, "GET /api/enrollments", t("Home", "Beranda"), (*visit).home)
	page(searchPath, "GET /api/enrollments", t("Search", "Cari"), (*visit).search)
	menu(queuePath, "GET /api/enrollments", t("Needs a person", "Perlu ditangani"), (*visit).queue)

	menu(purchasesPath, "GET /api/enrollments", t("Purchases", "Pembelian"), (*visit).purchases)
	page(purchasePath, "GET /api/enrollments/:id", t("Purchase", "Pembelian"), (*visit).purchase)
	plain(recheckPath, "POST /api/enrollments/:id/recheck", t("Recheck", "Cek ulang"), (*visit).recheckForm)
	plain(cancelPath, "POST /api/enrollments/:id/cancel", t("Cancel the order", "Batalkan pesanan"), (*visit).cancelForm)
	keyed(refundPath, "POST /api/enrollments/:id/refunds", t("Refund", "Buat refund"), (*visit).refundForm)
	keyed(resolvePath, "POST /api/enrollments/:id/resolve", t("Mark as resolved", "Tandai selesai"), (*visit).resolveForm)
	keyed(endPath, "POST /api/enrollments/:id/end-access", t("End access", "Akhiri akses"), (*visit).endForm)
	keyed(movePath, "POST /api/enrollments/:id/move-access", t("Extend access", "Perpanjang akses"), (*visit).moveForm)
	keyed(offlinePath, "POST /api/courses/:id/offline-payments", t("Record an offline payment", "Catat pembayaran offline"), (*visit).offlineForm)
	page(learnerPath, "GET /api/enrollments", t("Learner", "Peserta"), (*visit).learner)
	page(exportPath, "GET /api/learners/:id/export", t("Export data", "Ekspor data"), (*visit).exportLearner)
	keyed(erasePath, "POST /api/learners/:id/erase", t("Erase personal data", "Hapus data pribadi"), (*visit).eraseForm)
	page(walletPath, "GET /api/wallets/:account/entries", t("Wallet", "Dompet"), (*visit).wallet)
	keyed(creditPath, "POST /api/wallets/:account/credits", t("Add to the balance", "Tambah saldo"), (*visit).creditForm)
	keyed(debitPath, "POST /api/wallets/:account/debits", t("Take from the balance", "Kurangi saldo"), (*visit).debitForm)

	menu(accessPath, "GET /api/access", t("Access", "Akses"), (*visit).access)
	keyed(grantPath, "POST /api/courses/:id/grants", t("Grant access", "Beri akses gratis"), (*visit).grantForm)

	menu(messagesPath, "GET /api/notifications", t("Messages", "Pesan"), (*visit).messages)
	page(messagePath, "GET /api/notifications/:id", t("Message", "Pesan"), (*visit).message)
	keyed(redeliverPath, "POST /api/notifications/:id/redeliver", t("Send again", "Kirim ulang"), (*visit).redeliverForm)
	keyed(dismissPath, "POST /api/notifications/:id/resolve", t("Mark as resolved", "Tandai selesai"), (*visit).dismissForm)
	keyed(sendPath, "POST /api/notifications", t("Send a WhatsApp message", "Kirim pesan WhatsApp"), (*visit).sendForm)
	keyed(redeliverAllPath, "POST /api/notifications/redeliver", t("Send all waiting events", "Kirim semua event tertunda"), (*visit).redeliverAllForm)

	menu(summaryPath, "GET /api/reports/summary", t("Summary", "Ringkasan"), (*visit).summary)
	page(xlsxPath, "GET /api/reports/movements.xlsx", t("Download for Excel", "Unduh untuk Excel"), (*visit).movements)
	page(csvPath, "GET /api/reports/movements.csv", t("Download CSV", "Unduh CSV"), (*visit).movements)

	menu(statementsPath, "GET /api/reconciliations", t("Statements", "Laporan penyedia"), (*visit).statements)
	page(statementPath, "GET /api/reconciliations/:id", t("Statement", "Laporan penyedia"), (*visit).statement)
	plain(uploadPath, "POST /api/reconciliations", t("Upload a Midtrans export", "Unggah ekspor Midtrans"), (*visit).uploadForm)
	plain(pullPath, "POST /api/reconciliations", t("Pull a statement", "Tarik laporan"), (*visit).pullForm)

	menu(differencesPath, "GET /api/differences", t("Differences", "Selisih"), (*visit).differences)
	page(differencePath, "GET /api/differences/:id", t("Difference", "Selisih"), (*visit).difference)
	keyed(closePath, "POST /api/differences/:id/close", t("Close the difference", "Tutup selisih"), (*visit).closeForm)
	keyed(linkPath, "POST /api/differences/:id/link", t("Link to this order", "Tautkan ke pesanan ini"), (*visit).linkForm)

	menu(coursesPath, "GET /api/courses", t("Courses", "Kursus"), (*visit).courses)
	page(coursePath, "GET /api/courses/:id/quote", t("Course", "Kursus"), (*visit).course)
	plain(newCoursePath, "PUT /api/courses/:id", t("New course", "Kursus baru"), (*visit).newCourseForm)
	plain(editCoursePath, "PATCH /api/courses/:id", t("Edit the course", "Ubah kursus"), (*visit).editCourseForm)

	menu(vouchersPath, "GET /api/vouchers", t("Vouchers", "Daftar voucher"), (*visit).vouchers)
	page(voucherPath, "GET /api/vouchers/:code", t("Voucher", "Voucher"), (*visit).voucher)
	page(codesPath, "GET /api/vouchers", t("Download the codes", "Unduh kode"), (*visit).codes)
	keyed(issuePath, "POST /api/vouchers", t("Issue vouchers", "Terbitkan voucher"), (*visit).issueForm)
	plain(withdrawPath, "POST /api/vouchers/:code/withdraw", t("Withdraw the voucher", "Tarik voucher"), (*visit).withdrawForm)

	menu(importsPath, "GET /api/imports", t("Imports", "Impor"), (*visit).imports)
	page(importPath, "GET /api/imports/:id", t("Import", "Impor"), (*visit).importJob)
	plain(newImportPath, "POST /api/imports", t("Import a file", "Impor berkas"), (*visit).importForm)

	menu(keysPath, "GET /api/keys", t("Keys", "Kunci"), (*visit).keys)
	plain(newKeyPath, "POST /api/keys", t("New key", "Kunci baru"), (*visit).newKeyForm)
	plain(revokePath, "POST /api/keys/:name/revoke", t("Revoke", "Cabut"), (*visit).revokeForm)

	// The API does not show the set-up, so it is for those who hold the keys.
	menu(setupPath, "GET /api/keys", t("Set-up", "Pengaturan"), (*visit).setup)
	all[len(all)-1].post = (*visit).check
	return all
}

// menuGroup is a part of the menu. A role sees the entries that it may open.
type menuGroup struct {
	title wording.Text
	paths []string
}

var menu = []menuGroup{
	{paths: []string{homePath, queuePath, purchasesPath, accessPath, messagesPath}},
	{wording.T("Finance", "Keuangan"), []string{summaryPath, statementsPath, differencesPath}},
	{wording.T("Business", "Bisnis"), []string{coursesPath, vouchersPath, importsPath, keysPath, setupPath}},
}

// Route is a screen, as a test or a benchmark needs to know it.
type Route struct{ Method, Path, APIRoute string }

// Routes lists all that needs a session.
func Routes() (routes []Route) {
	for _, sc := range screens() {
		routes = append(routes, Route{http.MethodGet, root + sc.path, sc.route})
		if sc.post != nil {
			routes = append(routes, Route{http.MethodPost, root + sc.path, sc.route})
		}
	}
	return routes
}

// guard admits staff who may call the screen's route.
func (sc screen) guard(handle func(*visit) error) func(*visit) error {
	return func(v *visit) error {
		v.screen = sc
		if signedIn, err := v.resume(); !signedIn {
			return err
		}
		if !v.can(sc.path) {
			return v.forbidden()
		}
		return handle(v)
	}
}
