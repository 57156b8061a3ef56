package wallet

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryWrongDigitAndEverySwapIsCaught(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		stem := strconv.FormatInt(firstStem+random.Int64N(9*firstStem), 10)
		account := stem + string(checkDigit(stem))
		require.True(t, wellFormed(account), account)
		for i := range account {
			for _, digit := range "0123456789" {
				typo := account[:i] + string(digit) + account[i+1:]
				require.Equal(t, typo == account, wellFormed(typo), typo)
			}
			if i > 0 {
				swap := account[:i-1] + account[i:i+1] + account[i-1:i] + account[i+1:]
				require.Equal(t, swap == account, wellFormed(swap), swap)
			}
		}
	}
}

func TestNewAccountsAreWellFormed(t *testing.T) {
	for range 1000 {
		account := newAccount()
		require.Regexp(t, `^[1-9]\d{11}$`, account)
		require.True(t, wellFormed(account), account)
	}
}

func TestOtherTextIsNoAccount(t *testing.T) {
	for _, text := range []string{"", "5724", "000000005724", "57240000000x", "5724x0000000", "５７２４", "business:credits"} {
		assert.False(t, wellFormed(text), text)
	}
}

func TestAnAccountIsReadAsPeopleWriteIt(t *testing.T) {
	for _, text := range []string{" 5724 0000 0000\n", "5724-0000-0000", "5724\u00a00000\u20130000", "\u202a572400000000\u202c"} {
		assert.Equal(t, "572400000000", NormalizeAccount(text), "%q", text)
	}
}
