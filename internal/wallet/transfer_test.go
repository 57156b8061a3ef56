package wallet

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// Stored keys must replay under every later release, so these never change.
func TestFingerprintsAreStable(t *testing.T) {
	assert.Equal(t, "3cf2065a8d0f6dcb74f2cc768b6dd80aa3ee53dab769b8b7d6fff5d5b67af7c8",
		TransferRequest{RecipientAccount: "5724-0000-0000", AmountCents: 5_000_000, Notes: " lunch "}.Fingerprint())
	assert.Equal(t, "ecbddd7b0451a72e0cb5872fa7bdc81f467ea63b28d27aa7bcedd783ac28cfc5",
		CreditRequest{Account: "5724 0000 0000", AmountCents: 5_000_000, Reason: "prize"}.Fingerprint())
}
