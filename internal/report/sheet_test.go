package report

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sekali-dev/sekali/internal/money"
)

func TestOnlyTextThatASpreadsheetWouldMisreadIsMarked(t *testing.T) {
	for _, s := range []string{
		"=1+1", "+62812", "-5", "@home", "\tx", "\rx", "\nx", "  =1", "\u00a0=1", "＝1", "'quoted",
		"12345678901234567890", "007", "42", "12e5", "1.500", "1,5", ".5", "3-4", "12/12", "10:30", "50%", "(12)", "8808 1234 5678",
	} {
		assert.Equal(t, "'"+s, text(s))
	}
	for _, s := range []string{"", "go-101", "3D design", "Café, \"crème\"", "a=b", "a\n=b", "pi_123", "6f1d2b9c-3a84-5e07-b5c1-92d7e4a0f863"} {
		assert.Equal(t, s, text(s))
	}
}

func TestRupiahAreExactAndOnlyForIDR(t *testing.T) {
	assert.Equal(t, "-250000", Format{}.rupiah(money.Rupiah(-250_000)))
	assert.Equal(t, "-0.05", Format{}.rupiah(money.Money{Cents: -5, Currency: money.IDR}))
	assert.Equal(t, "12,50", Format{Semicolons: true}.rupiah(money.Money{Cents: 1250, Currency: money.IDR}))
	assert.Empty(t, Format{}.rupiah(money.Money{Cents: 1900, Currency: "USD"}))
}
