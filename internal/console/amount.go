package console

import (
	"regexp"
	"strings"

	"github.com/bojanz/currency"

	"github.com/sekali-dev/sekali/internal/money"
	"github.com/sekali-dev/sekali/internal/sheet"
)

// foreignAmount has no grouping, since 1.250 would be ambiguous.
var foreignAmount = regexp.MustCompile(`^\d{1,12}(?:[.,](\d+))?$`)

// readAmount returns minor units, or what is wrong with the text.
func (v *visit) readAmount(typed, code string) (cents any, wrong string) {
	if code == money.IDR {
		switch cents, ok := sheet.ParseRupiah(typed); {
		case !ok || cents < 0:
			return nil, v.t("Write an amount in rupiah, such as 250.000, up to Rp10.000.000.000.", "Tulis jumlah dalam rupiah, misalnya 250.000, paling banyak Rp10.000.000.000.")
		case cents%money.CentsPerRupiah != 0:
			return nil, v.t("Write whole rupiah, such as 250.000.", "Tulis rupiah bulat, misalnya 250.000.")
		default:
			return cents, ""
		}
	}
	digits, known := currency.GetDigits(code)
	if !known {
		return nil, v.t("The currency must be a code such as IDR or USD.", "Mata uang harus berupa kode seperti IDR atau USD.")
	}
	if match := foreignAmount.FindStringSubmatch(typed); match != nil && len(match[1]) <= int(digits) {
		// Neither fails for so few digits of a known currency.
		parsed, _ := currency.NewAmount(strings.Replace(typed, ",", ".", 1), code)
		cents, _ := parsed.Int64()
		return cents, ""
	}
	return nil, v.t("Write an amount in %s with no thousands marks, and at most %d decimals.", "Tulis jumlah dalam %s tanpa pemisah ribuan, dengan paling banyak %d desimal.", code, digits)
}

// typedAmount is an amount as readAmount takes it.
func typedAmount(m money.Money) []string {
	if m.Currency == money.IDR {
		return []string{strings.TrimPrefix(m.String(), "Rp")}
	}
	exact, _ := currency.NewAmountFromInt64(m.Cents, m.Currency)
	return []string{exact.Number()}
}

func sum(cents int64, code string) string { return money.Money{Cents: cents, Currency: code}.String() }
