package money

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAmountsReadAsBuyersExpect(t *testing.T) {
	for want, amount := range map[string]Money{
		"Rp250.000": {25000000, IDR},
		"Rp0":       {0, IDR},
		"$19.90":    {1990, "USD"},
		"¥1,500":    {1500, "JPY"},
	} {
		assert.Equal(t, want, amount.String())
	}
}

func TestOnlyPayableAmountsPass(t *testing.T) {
	for _, amount := range []Money{{0, IDR}, {100, IDR}, {1, "USD"}, {MaxCents, IDR}} {
		assert.NoError(t, amount.Check("amount_cents"), amount)
	}
	for _, amount := range []Money{{150, IDR}, {-100, IDR}, {MaxCents + 100, IDR}, {100, "RP"}, {100, ""}} {
		assert.Error(t, amount.Check("amount_cents"), amount)
	}
}
