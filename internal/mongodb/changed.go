package mongodb

import (
	"reflect"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"
)

// Changed lists the top-level fields in which two versions of a document differ,
// for $set. Sending only those spares the server most of an update's work, and
// leaves alone any field that a newer release has added. Every field must have a
// bson tag, and an inlined one must not change.
func Changed[T any](before, after T) (set bson.D) {
	was, is := reflect.ValueOf(&before).Elem(), reflect.ValueOf(&after).Elem()
	for i := range is.NumField() {
		if !reflect.DeepEqual(was.Field(i).Addr().Interface(), is.Field(i).Addr().Interface()) {
			name, _, _ := strings.Cut(is.Type().Field(i).Tag.Get("bson"), ",")
			set = append(set, bson.E{Key: name, Value: is.Field(i).Interface()})
		}
	}
	return set
}
