package midtranssim

import "net/http"

// channel is one way to pay on a Snap page.
type channel struct {
	kind string
	// bank or store is the one that the transaction names, if it names one.
	bank, store string
	// byID channels run on Midtrans's newer platform, which knows a transaction only
	// by its own id, and can cancel it but not expire it.
	byID bool
	// needsSource answers only to calls with the transaction-source header.
	needsSource bool
	// hidesOrder gives the transaction's id as the order's in replies, though not in
	// notifications. Merchants report it of every byID channel and the reference shows
	// it of none, so some here do and some do not.
	hidesOrder bool
}

var channels = map[string]channel{
	"card": {kind: typeCard}, "qris": {kind: "qris"},
	"gopay": {kind: "gopay"}, "shopeepay": {kind: "shopeepay"}, "ovo": {kind: "ovo"},
	"akulaku": {kind: "akulaku"}, "kredivo": {kind: "kredivo"},
	"alfamart": {kind: "cstore", store: "alfamart"}, "indomaret": {kind: "cstore", store: "indomaret"},
	"mandiri_va": {kind: "echannel"}, "permata_va": {kind: typeTransfer, bank: "permata"},
	"bca_va": {kind: typeTransfer, bank: "bca"}, "bni_va": {kind: typeTransfer, bank: "bni"},
	"bri_va": {kind: typeTransfer, bank: "bri"}, "cimb_va": {kind: typeTransfer, bank: "cimb"},

	"dana":       {kind: "dana", byID: true, needsSource: true, hidesOrder: true},
	"bsi_va":     {kind: typeTransfer, bank: "bsi", byID: true, hidesOrder: true},
	"danamon_va": {kind: typeTransfer, bank: "danamon", byID: true, needsSource: true, hidesOrder: true},
	"seabank_va": {kind: typeTransfer, bank: "seabank", byID: true, needsSource: true},
	"saqu_va":    {kind: typeTransfer, bank: "saqu", byID: true, needsSource: true},
}

// answers reports whether a call with these headers reaches the channel's platform.
func (c channel) answers(header http.Header) bool {
	if header.Get("Transaction-Source") == "SNAP_API" {
		return c.byID
	}
	return !c.needsSource
}

func (c channel) spell(status string) string {
	if status == "pending" && (c.kind == "dana" || c.kind == "shopeepay") {
		return "PENDING"
	}
	return status
}

func (c channel) refundsInFullOnly() bool { return c.kind == "shopeepay" || c.kind == "ovo" }

// FoundOnlyByID reports whether only a notification can tell of a payment by the channel.
func FoundOnlyByID(name string) bool { return channels[name].byID }
