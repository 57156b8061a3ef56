package stripe

import (
	"strings"

	"github.com/bojanz/currency"
	sdk "github.com/stripe/stripe-go/v86"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/money"
)

// maxUnits is the twelve digits that Stripe takes at most.
const maxUnits = 999_999_999_999

// minCents holds what is certainly too little. Stripe's real minimum, about half a
// US dollar, follows the exchange rate and the account's own currency.
var minCents = map[string]int64{"USD": 50, money.IDR: 5_000 * money.CentsPerRupiah}

// toUnits converts to Stripe's unit, and reports whether nothing was lost. That
// unit is ISO 4217's, except that Stripe gives ISK two decimals and MGA none.
func toUnits(m money.Money) (units int64, exact bool) {
	switch m.Currency {
	case "ISK":
		return m.Cents * 100, true
	case "MGA":
		return m.Cents / 100, m.Cents%100 == 0
	}
	return m.Cents, true
}

func fromUnits(units int64, code sdk.Currency) money.Money {
	m := money.Money{Cents: units, Currency: strings.ToUpper(string(code))}
	switch m.Currency {
	case "ISK":
		m.Cents /= 100
	case "MGA":
		m.Cents *= 100
	}
	return m
}

// wireAmount is for an amount that has passed Check or CheckRefund.
func wireAmount(m money.Money) *int64 {
	units, _ := toUnits(m)
	return &units
}

func wireCurrency(m money.Money) *string { return new(strings.ToLower(m.Currency)) }

func checkAmount(m money.Money) error {
	units, exact := toUnits(m)
	least := money.Money{Cents: max(minCents[m.Currency], 1), Currency: m.Currency}
	switch digits, _ := currency.GetDigits(m.Currency); {
	case digits > 2, m.Currency == "UGX":
		// Stripe's documents leave their unit in doubt, and a wrong guess would
		// charge ten or a hundred times the price.
		return fault.Invalid("amount_cents", "Sekali does not charge %s through Stripe.", m.Currency)
	case !exact:
		return fault.Invalid("amount_cents", "Stripe takes only whole amounts of %s.", m.Currency)
	case m.Cents < least.Cents:
		return fault.Invalid("amount_cents", "Stripe cannot charge less than %s.", least)
	case units > maxUnits:
		return fault.Invalid("amount_cents", "Stripe cannot charge as much as %s.", m)
	}
	return nil
}
