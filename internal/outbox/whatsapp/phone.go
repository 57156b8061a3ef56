package whatsapp

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/nyaruka/phonenumbers"

	"github.com/sekali-dev/sekali/internal/fault"
)

// dialled is a number with a plus, or one that starts as Indonesians write theirs.
// The library alone would turn letters into digits, and read a foreign number that
// lacks its plus as some Indonesian landline.
var dialled = regexp.MustCompile(`^(\+|0|62|8)[0-9]{5,17}$`)

// NormalizePhone returns a number in E.164, or refuses it at the request field.
// A number with no country code is Indonesian.
func NormalizePhone(field, text string) (string, error) {
	// Contact apps copy numbers with direction marks and unusual spaces and dashes.
	text = strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.White_Space, unicode.Pd, unicode.Cf) || strings.ContainsRune("().", r) {
			return -1
		}
		return r
	}, text)
	if dialled.MatchString(text) {
		if number, err := phonenumbers.Parse(text, "ID"); err == nil && phonenumbers.IsValidNumber(number) {
			return phonenumbers.Format(number, phonenumbers.E164), nil
		}
	}
	return "", fault.Invalid(field, "The phone number must be Indonesian, like 0812-3456-7890, or start with + and its country code.")
}
