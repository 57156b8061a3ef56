package history

import (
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

// EraseDetails is the write that erases the details of some kinds of line, in the
// "history" field of each record that matches. It loses no line that is added meanwhile.
func EraseDetails(filter bson.M, whats ...string) mongo.WriteModel {
	kinds := bson.M{"$in": whats}
	return mongo.NewUpdateManyModel().
		SetFilter(bson.M{"$and": bson.A{filter, bson.M{"history.what": kinds}}}).
		SetArrayFilters([]any{bson.M{"line.what": kinds, "line.detail": bson.M{"$gt": ""}}}).
		SetUpdate(bson.M{"$set": bson.M{"history.$[line].detail": Erased}})
}
