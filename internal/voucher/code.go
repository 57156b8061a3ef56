package voucher

import (
	"crypto/rand"
	"regexp"
	"strings"
	"unicode"
)

const (
	// alphabet leaves out what is misread on paper: 0 O Q, 1 I L, 2 Z, 5 S, 8 B, U V.
	alphabet = "ACDEFGHJKMNPRTWXY34679"
	// generatedLength gives a generated code 62 random bits.
	generatedLength = 14
)

// A code has to travel in a URL path as it is.
var validCode = regexp.MustCompile(`^[A-Z0-9][A-Z0-9_-]{0,63}$`)

// NormalizeCode undoes what typing and pasting do to a code: letter case,
// surrounding space, invisible characters and typographic dashes. Its result is
// part of stored fingerprints, so it must not change for any code that can exist.
func NormalizeCode(code string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		switch {
		case unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point):
			return -1
		case unicode.Is(unicode.Dash, r):
			return '-'
		}
		return unicode.ToUpper(r)
	}, code))
}

func generateCode() string {
	code := make([]byte, 0, generatedLength)
	for len(code) < generatedLength {
		// Drawing again, rather than wrapping around, keeps every character equally likely.
		var random [1]byte
		_, _ = rand.Read(random[:]) // It never fails.
		if i := int(random[0] % 32); i < len(alphabet) {
			code = append(code, alphabet[i])
		}
	}
	return string(code)
}
