package history

import "regexp"

// Erased stands where a person's words were, so that a reader can tell them from
// words that were never given.
const Erased = "[erased]"

// Erase puts Erased in place of any words.
func Erase(words *string) {
	if *words != "" {
		*words = Erased
	}
}

// contact matches an email, and digits enough for a phone however they are grouped. A
// date has too few.
var contact = regexp.MustCompile(`\S+@\S+|\+\d(?:[\s\pZ\p{Pd}\p{Cf}().]*\d){6,}|\d(?:[\s\pZ\p{Pd}\p{Cf}().]*\d){8,}`)

// WithoutContacts is for words that are kept where no erasure of a learner will reach.
func WithoutContacts(words string) string { return contact.ReplaceAllLiteralString(words, Erased) }
