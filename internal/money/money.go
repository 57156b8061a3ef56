// Package money holds amounts as whole ISO 4217 minor units, never as floats.
//
// IDR has two minor digits in the standard but no provider moves a fraction of
// a rupiah, so a valid IDR amount is a multiple of 100.
package money

import (
	"math"
	"strconv"
	"strings"

	"github.com/bojanz/currency"
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/sekali-dev/sekali/internal/fault"
)

const (
	// IDR is the default currency.
	IDR = "IDR"
	// CentsPerRupiah converts to the whole rupiah that Indonesian providers take.
	CentsPerRupiah = 100
	// MaxCents bounds one amount (Rp10 billion), which keeps sums far inside
	// the integers that JavaScript represents exactly.
	MaxCents = 1_000_000_000_000
)

// Money is an amount in minor units of a currency.
type Money struct {
	Cents    int64  `bson:"amount_cents"`
	Currency string `bson:"currency"`
}

// Rupiah returns a whole number of rupiah as Money.
func Rupiah(whole int64) Money { return Money{Cents: whole * CentsPerRupiah, Currency: IDR} }

// FromHundredths converts a decimal amount to minor units, and reports whether nothing was lost.
func FromHundredths(hundredths int64, code string) (m Money, exact bool) {
	digits, _ := currency.GetDigits(code)
	scaled := hundredths * int64(math.Pow10(int(digits)))
	return Money{Cents: scaled / 100, Currency: code}, scaled%100 == 0
}

// Negated is the same sum going the other way.
func (m Money) Negated() Money { return Money{Cents: -m.Cents, Currency: m.Currency} }

// Step is the smallest amount of m's currency that can be paid, in minor units.
func (m Money) Step() int64 {
	if m.Currency == IDR {
		return CentsPerRupiah
	}
	return 1
}

// Check refuses an amount that cannot be paid, blaming the given request field.
func (m Money) Check(field string) error {
	switch {
	case m.Currency == "" || !currency.IsValid(m.Currency):
		return fault.Invalid("currency", "The currency must be an ISO 4217 code such as IDR.")
	case m.Cents < 0 || m.Cents > MaxCents:
		return fault.Invalid(field, "The amount must be between 0 and %d.", int64(MaxCents))
	case m.Cents%m.Step() != 0:
		return fault.Invalid(field, "An IDR amount is in hundredths of a rupiah and must be a multiple of 100: Rp250.000 is 25000000.")
	}
	return nil
}

var rupiahFormat, foreignFormat = newFormat("id", 0), newFormat("en", currency.DefaultDigits)

func newFormat(locale string, minDigits uint8) *currency.Formatter {
	format := currency.NewFormatter(currency.NewLocale(locale))
	format.MinDigits = minDigits
	return format
}

// formatted has the latest few amounts. Every reply about a sale shows one of the same few
// prices, and formatting it costs as much as encoding all the rest.
var formatted, _ = lru.New[Money, string](1024)

// String is the amount as a buyer reads it: Rp250.000, $19.99.
func (m Money) String() string {
	text, found := formatted.Get(m)
	if !found {
		text = m.format()
		formatted.Add(m, text)
	}
	return text
}

func (m Money) format() string {
	amount, err := currency.NewAmountFromInt64(m.Cents, m.Currency)
	if err != nil {
		// A provider may report a currency that we do not know.
		return strconv.FormatInt(m.Cents, 10) + " minor units of " + m.Currency
	}
	if m.Currency == IDR {
		// Indonesian spelling puts no space after "Rp"; the locale data does.
		return strings.Replace(rupiahFormat.Format(amount), "\u00a0", "", 1)
	}
	return foreignFormat.Format(amount)
}
