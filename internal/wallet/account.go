package wallet

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"unicode"
)

const (
	accountDigits = 12
	// firstStem is the lowest account number without its check digit. None starts
	// with a zero, which a spreadsheet would drop.
	firstStem = 10_000_000_000
)

// dammTable is the quasigroup of Damm's check digit. Unlike Luhn's, it catches
// every swap of neighbouring digits as well as every single wrong digit.
var dammTable = [10]string{
	"0317598642", "7092154863", "4206871359", "1750983426", "6123045978",
	"3674209581", "5869720134", "8945362017", "9438617205", "2581436790",
}

// NormalizeAccount drops the spaces and dashes that people group digits with,
// and the invisible marks that come along when they copy from a chat.
func NormalizeAccount(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.White_Space, unicode.Dash, unicode.Cf) {
			return -1
		}
		return r
	}, text)
}

// newAccount draws at random, so that one number says nothing of the others.
func newAccount() string {
	stem := strconv.FormatInt(firstStem+rand.Int64N(9*firstStem), 10)
	return stem + string(checkDigit(stem))
}

// wellFormed reports whether a normalised number could have been issued.
func wellFormed(account string) bool {
	return len(account) == accountDigits && strings.Trim(account, "0123456789") == "" &&
		account[0] != '0' && checkDigit(account) == '0'
}

// checkDigit is '0' for digits that already end in theirs.
func checkDigit(digits string) byte {
	check := byte('0')
	for _, digit := range []byte(digits) {
		check = dammTable[check-'0'][digit-'0']
	}
	return check
}
