package history

import (
	"regexp"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
)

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

// EraseDetails is the write that erases the details of some kinds of line, in the
// "history" field of each record that matches. It loses no line that is added meanwhile.
func EraseDetails(filter bson.M, whats ...string) mongo.WriteModel {
	kinds := bson.M{"$in": whats}
	return mongo.NewUpdateManyModel().
		SetFilter(bson.M{"$and": bson.A{filter, bson.M{"history.what": kinds}}}).
		SetArrayFilters([]any{bson.M{"line.what": kinds, "line.detail": bson.M{"$gt": ""}}}).
		SetUpdate(bson.M{"$set": bson.M{"history.$[line].detail": Erased}})
}
