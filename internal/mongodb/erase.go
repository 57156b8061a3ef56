package mongodb

import (
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/sekali-dev/sekali/internal/history"
)

// EraseDetails is the write that erases the details of some kinds of line, in the
// "history" field of each record that matches. It loses no line that is added meanwhile.
func EraseDetails(filter bson.M, whats ...string) mongo.WriteModel {
	kinds := bson.M{"$in": whats}
	return mongo.NewUpdateManyModel().
		SetFilter(bson.M{"$and": bson.A{filter, bson.M{"history.what": kinds}}}).
		SetArrayFilters([]any{bson.M{"line.what": kinds, "line.detail": bson.M{"$gt": ""}}}).
		SetUpdate(bson.M{"$set": bson.M{"history.$[line].detail": history.Erased}})
}
