package xenditsim

import (
	"maps"
	"slices"
	"strings"
)

const (
	cards         = "CARDS"
	qris          = "QRIS"
	directDebit   = "BRI_DIRECT_DEBIT"
	accountSuffix = "_VIRTUAL_ACCOUNT"
	indefinite    = 36_500
	// bank is where a withdrawal goes.
	bank = "BANK"
)

// channel is a row of Xendit's table of Indonesian channels. Amounts are in rupiah.
type channel struct {
	least, most int64
	// refundDays is zero for a channel that has no refunds.
	refundDays     int
	partialRefunds bool
}

// channels has the stricter figures of QRIS's own page, where the table differs.
var channels = map[string]channel{
	"AKULAKU":                  {1_000, 25_000_000, indefinite, true},
	"ALFAMART":                 {10_000, 5_000_000, 0, false},
	"ASTRAPAY":                 {100, 20_000_000, 0, false},
	"ATOME":                    {50_000, 6_000_000, indefinite, true},
	"BCA_VIRTUAL_ACCOUNT":      {10_000, 50_000_000, 0, false},
	"BJB_VIRTUAL_ACCOUNT":      {1, 2_000_000_000, 0, false},
	"BNC_VIRTUAL_ACCOUNT":      {1, 50_000_000_000, 0, false},
	"BNI_VIRTUAL_ACCOUNT":      {1, 50_000_000, 0, false},
	directDebit:                {1, 50_000_000, 120, false},
	"BRI_VIRTUAL_ACCOUNT":      {1, 50_000_000_000, 0, false},
	"BSI_VIRTUAL_ACCOUNT":      {1, 50_000_000_000, 0, false},
	"BSS_VIRTUAL_ACCOUNT":      {1, 50_000_000_000, 0, false},
	cards:                      {5_000, 200_000_000, 365, true},
	"CIMB_VIRTUAL_ACCOUNT":     {1, 50_000_000, 0, false},
	"DANA":                     {100, 20_000_000, 30, true},
	"GOPAY":                    {1, 50_000_000, 45, true},
	"HANA_VIRTUAL_ACCOUNT":     {1, 50_000_000_000, 0, false},
	"INDODANA":                 {10_000, 25_000_000, 30, true},
	"INDOMARET":                {10_000, 2_500_000, 0, false},
	"JENIUSPAY":                {1_000, 20_000_000, indefinite, true},
	"KREDIVO":                  {1_000, 30_000_000, 14, true},
	"LINKAJA":                  {1, 20_000_000, 30, false},
	"MANDIRI_VIRTUAL_ACCOUNT":  {1, 50_000_000_000, 0, false},
	"MUAMALAT_VIRTUAL_ACCOUNT": {1, 50_000_000_000, 0, false},
	"NEXCASH":                  {1, 20_000_000, 0, false},
	"OVO":                      {100, 20_000_000, 14, true},
	"PERMATA_VIRTUAL_ACCOUNT":  {1, 9_999_999_999, 0, false},
	qris:                       {1, 10_000_000, 7, true},
	"SHOPEEPAY":                {1, 20_000_000, 365, true},
}

// channelCodes are the channels by the names that sim.Payment knows them by.
var channelCodes = func() map[string]string {
	codes, shorten := map[string]string{}, strings.NewReplacer(accountSuffix, "_VA", cards, "CARD")
	for code := range channels {
		codes[strings.ToLower(shorten.Replace(code))] = code
	}
	return codes
}()

func channelNames() []string { return slices.Sorted(maps.Keys(channelCodes)) }

// listedChannel is a channel as the list of transactions spells it.
func listedChannel(channel string) (category, code string) {
	if name, isAccount := strings.CutSuffix(channel, accountSuffix); isAccount {
		return "VIRTUAL_ACCOUNT", name
	}
	switch channel {
	case bank:
		return bank, "ID_BCA"
	case cards:
		return cards, "CREDIT_CARD"
	case qris:
		return "QR_CODE", qris
	case directDebit:
		return "DIRECT_DEBIT", "DC_BRI"
	case "ALFAMART", "INDOMARET":
		return "RETAIL_OUTLET", channel
	case "AKULAKU", "ATOME", "INDODANA", "KREDIVO":
		return "PAYLATER", "ID_" + channel
	}
	return "EWALLET", "ID_" + channel
}
