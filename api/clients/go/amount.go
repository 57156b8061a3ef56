package sekali

import (
	"fmt"
	"strings"

	"github.com/bojanz/currency"
)

// FormatAmount writes ISO 4217 minor units as the server's amount_display does:
// 25000000 IDR is Rp250.000, and 1999 USD is $19.99.
func FormatAmount(cents int64, currencyCode string) (string, error) {
	code := strings.ToUpper(currencyCode)
	amount, err := currency.NewAmountFromInt64(cents, code)
	if err != nil {
		return "", fmt.Errorf("sekali: %w", err)
	}
	if code != "IDR" {
		return currency.NewFormatter(currency.NewLocale("en")).Format(amount), nil
	}
	format := currency.NewFormatter(currency.NewLocale("id"))
	format.MinDigits = 0
	// Indonesian spelling puts no space after "Rp"; the locale data does.
	return strings.Replace(format.Format(amount), "\u00a0", "", 1), nil
}
