package console

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/sekali-dev/sekali/internal/console/wording"
)

// tone colours a badge or a notice. Words always say the same.
type tone string

const (
	neutral tone = "neutral"
	good    tone = "good"
	waiting tone = "waiting"
	bad     tone = "bad"
)

// label is how a stored value is shown.
type label struct {
	wording.Text
	tone tone
}

// labels are those of one set of values.
type labels map[string]label

var paymentStatuses = labels{
	"pending":            {wording.T("Awaiting payment", "Menunggu pembayaran"), waiting},
	"paid":               {wording.T("Paid", "Lunas"), good},
	"failed":             {wording.T("Declined", "Ditolak"), bad},
	"expired":            {wording.T("Expired", "Kedaluwarsa"), neutral},
	"cancelled":          {wording.T("Cancelled", "Dibatalkan"), neutral},
	"partially_refunded": {wording.T("Partly refunded", "Refund sebagian"), neutral},
	"refunded":           {wording.T("Refunded", "Sudah di-refund"), neutral},
	"reversed":           {wording.T("Reversed", "Ditarik bank"), bad},
}

var refundStatuses = labels{
	"pending":   {wording.T("On its way", "Sedang diproses"), waiting},
	"succeeded": {wording.T("Succeeded", "Berhasil"), good},
	"failed":    {wording.T("Failed", "Gagal"), bad},
}

var messageStatuses = labels{
	"queued":    {wording.T("Queued", "Dalam antrean"), waiting},
	"unknown":   {wording.T("No answer yet", "Belum ada jawaban"), waiting},
	"sent":      {wording.T("Sent", "Dikirim"), good},
	"delivered": {wording.T("Delivered", "Sampai"), good},
	"read":      {wording.T("Read", "Dibaca"), good},
	"failed":    {wording.T("Failed", "Gagal"), bad},
}

var channels = labels{
	"whatsapp": {Text: wording.T("WhatsApp message", "Pesan WhatsApp")},
	"event":    {Text: wording.T("Event for your platform", "Event untuk platform Anda")},
}

var jobStatuses = labels{
	"running": {wording.T("Running", "Berjalan"), waiting},
	"done":    {wording.T("Done", "Selesai"), good},
	"failed":  {wording.T("Failed", "Gagal"), bad},
}

var stages = labels{
	"waiting":  {Text: wording.T("Waiting for its turn", "Menunggu giliran")},
	"reading":  {Text: wording.T("Reading the provider's list", "Membaca daftar penyedia")},
	"matching": {Text: wording.T("Matching the rows", "Mencocokkan baris")},
	"checking": {Text: wording.T("Checking", "Memeriksa")},
	"closing":  {Text: wording.T("Looking again at earlier differences", "Meninjau selisih sebelumnya")},
	"storing":  {Text: wording.T("Storing the purchases", "Menyimpan pembelian")},
}

var differenceStatuses = labels{
	"open":   {wording.T("Open", "Terbuka"), waiting},
	"closed": {wording.T("Closed", "Ditutup"), neutral},
	"gone":   {wording.T("Gone", "Tidak ada lagi"), neutral},
}

var differenceKinds = labels{
	"unrecorded":      {Text: wording.T("In the statement, not in the records", "Ada di laporan, tidak ada di catatan")},
	"not_at_provider": {Text: wording.T("In the records, not in the statement", "Ada di catatan, tidak ada di laporan")},
	"amount_differs":  {Text: wording.T("The amounts differ", "Jumlahnya berbeda")},
}

var movementKinds = labels{
	"payment":           {Text: wording.T("Payment", "Pembayaran")},
	"refund":            {Text: wording.T("Refund", "Refund")},
	"reversal":          {Text: wording.T("Reversal by the bank", "Penarikan oleh bank")},
	"refund_returned":   {Text: wording.T("Refund that came back", "Refund yang kembali")},
	"reversal_returned": {Text: wording.T("Reversal undone", "Penarikan dibatalkan")},
}

var entryKinds = labels{
	"credit":   {Text: wording.T("Added by staff", "Ditambah staf")},
	"debit":    {Text: wording.T("Taken by staff", "Dikurangi staf")},
	"transfer": {Text: wording.T("Transfer", "Transfer")},
	"purchase": {Text: wording.T("Purchase", "Pembelian")},
	"refund":   {Text: wording.T("Refund", "Refund")},
}

var repurchases = labels{
	"once":    {Text: wording.T("Only once", "Hanya sekali")},
	"allowed": {Text: wording.T("Again and again", "Berkali-kali")},
}

var saleStatuses = labels{
	"on":   {wording.T("On sale", "Dijual"), good},
	"full": {wording.T("Full", "Penuh"), waiting},
	"off":  {wording.T("Not on sale", "Tidak dijual"), neutral},
}

var voucherStatuses = labels{
	"usable":    {wording.T("Usable", "Dapat dipakai"), good},
	"unusable":  {wording.T("Not usable", "Tidak dapat dipakai"), neutral},
	"withdrawn": {wording.T("Withdrawn", "Ditarik"), neutral},
}

var keyStatuses = labels{
	"active":  {wording.T("Active", "Aktif"), good},
	"revoked": {wording.T("Revoked", "Dicabut"), neutral},
	"expired": {wording.T("Expired", "Kedaluwarsa"), neutral},
}

var roles = labels{
	"support": {Text: wording.T("Support", "Dukungan")},
	"finance": {Text: wording.T("Finance", "Keuangan")},
	"admin":   {Text: wording.T("Admin", "Admin")},
	"service": {Text: wording.T("Service", "Layanan")},
}

var verdicts = labels{
	"ok":   {wording.T("Good", "Baik"), good},
	"warn": {wording.T("To note", "Perhatikan"), waiting},
	"FAIL": {wording.T("Failed", "Gagal"), bad},
	"skip": {wording.T("Skipped", "Dilewati"), neutral},
}

// ways are the providers, methods and channels that have a name. Banks and wallets are too many.
var ways = labels{
	"":                {Text: wording.T("Not known", "Tidak diketahui")},
	"hosted":          {Text: wording.T("Payment page", "Halaman pembayaran")},
	"card":            {Text: wording.T("Card", "Kartu")},
	"virtual_account": {Text: wording.T("Virtual account", "Virtual account")},
	"ewallet":         {Text: wording.T("E-wallet", "Dompet digital")},
	"balance":         {Text: wording.T("Wallet balance", "Saldo dompet")},
	"grant":           {Text: wording.T("Granted by staff", "Diberikan staf")},
	"offline":         {Text: wording.T("Offline payment", "Pembayaran offline")},
	"import":          {Text: wording.T("Imported", "Hasil impor")},
	"midtrans":        {Text: wording.T("Midtrans", "Midtrans")},
	"xendit":          {Text: wording.T("Xendit", "Xendit")},
	"stripe":          {Text: wording.T("Stripe", "Stripe")},
	"sandbox":         {Text: wording.T("Sandbox", "Sandbox")},
}

// name falls back on the stored value, which a later release may have written.
func (v *visit) name(set labels, value string) string {
	return cmp.Or(set[value].In(v.language), value)
}

func (v *visit) way(value string) string {
	return cmp.Or(ways[value].In(v.language), strings.ToUpper(strings.ReplaceAll(value, "_", " ")))
}

func (v *visit) options(set labels) []option {
	options := each(slices.Collect(maps.Keys(set)), func(value string) option { return option{value, v.name(set, value)} })
	slices.SortFunc(options, func(a, b option) int { return strings.Compare(a.label, b.label) })
	return options
}

func (v *visit) roleNames(names []string) string {
	return strings.Join(each(names, func(name string) string { return v.name(roles, name) }), ", ")
}
