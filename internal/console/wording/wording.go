// Package wording says the service's refusals and stored sentences in plain English and Indonesian.
//
// A sentence is known by the format that made it, so the service needs no second vocabulary. No wording names
// a JSON field, a route, a header or an amount in minor units. What is not ours is left as it is.
package wording

import "fmt"

// Language is a BCP 47 tag.
type Language string

// The languages of the console.
const (
	English    Language = "en"
	Indonesian Language = "id"
)

// Text is one thing said in both languages.
type Text struct{ EN, ID string }

// T returns the Text of its two wordings.
func T(en, id string) Text { return Text{EN: en, ID: id} }

// In returns the text in l, or in English if l is unknown. It is a format only if there are args.
func (t Text) In(l Language, args ...any) string {
	said := t.EN
	if l == Indonesian {
		said = t.ID
	}
	if len(args) == 0 {
		return said
	}
	return fmt.Sprintf(said, args...)
}
