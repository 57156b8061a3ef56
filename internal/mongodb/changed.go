package mongodb

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/x/bsonx/bsoncore"
)

// Changes turn one stored version of a document into the next. They name only the
// values that differ. That spares the server most of an update's work, and leaves
// alone every field that a newer release has added.
type Changes struct {
	set, unset bson.D
	// holed are the lists that lose an element, inner ones first.
	holed []string
	depth Depth
}

// Depth is how far into a document Changed looks.
type Depth int

const (
	// Nested keeps unknown fields at any depth.
	Nested Depth = iota
	// TopLevel writes each changed field whole, which costs the server less. It is
	// for a document that is known to have no unknown fields.
	TopLevel
)

// Changed compares two versions as they would be stored. A list's element is known
// by its first field, so that it keeps its other fields when a neighbour goes.
func Changed[T any](before, after T, depth Depth) (Changes, error) {
	was, err := bson.Marshal(before)
	if err != nil {
		return Changes{}, fmt.Errorf("encode the stored version: %w", err)
	}
	return ChangedFrom(was, after, depth)
}

// ChangedFrom is Changed for a stored version that Marshal has already encoded.
func ChangedFrom(was bson.Raw, after any, depth Depth) (c Changes, err error) {
	c.depth = depth
	is, err := bson.Marshal(after)
	if err != nil {
		return c, fmt.Errorf("encode the next version: %w", err)
	}
	c.document("", was, is)
	return c, nil
}

// Update makes the changes, but leaves a null where a list has lost an element.
func (c Changes) Update() (update bson.D) {
	if c.set != nil {
		update = append(update, bson.E{Key: "$set", Value: c.set})
	}
	if c.unset != nil {
		update = append(update, bson.E{Key: "$unset", Value: c.unset})
	}
	return update
}

// Compactions remove those nulls, and belong in one transaction with Update. MongoDB
// cannot remove an element by its position in one step.
func (c Changes) Compactions() (updates []bson.M) {
	for _, path := range c.holed {
		updates = append(updates, bson.M{"$pull": bson.M{path: nil}})
	}
	return updates
}

// document compares what Marshal has just made, so reading it cannot fail.
func (c *Changes) document(prefix string, was, is bson.Raw) {
	gone, _ := was.Elements()
	fields, _ := is.Elements()
	for _, field := range fields {
		// Most fields are as they were, and in the same order.
		if len(gone) > 0 && bytes.Equal(gone[0], field) {
			gone = gone[1:]
			continue
		}
		var old bson.RawValue
		name := field.Key()
		if i := slices.IndexFunc(gone, func(e bson.RawElement) bool { return string(bsoncore.Element(e).KeyBytes()) == name }); i >= 0 {
			old = gone[i].Value()
			gone = slices.Delete(gone, i, i+1)
		}
		c.value(prefix+name, old, field.Value())
	}
	for _, field := range gone {
		c.unset = append(c.unset, bson.E{Key: prefix + field.Key(), Value: ""})
	}
}

func (c *Changes) value(path string, was, is bson.RawValue) {
	switch {
	case was.Equal(is):
	case c.depth == Nested && was.Type == bson.TypeEmbeddedDocument && is.Type == bson.TypeEmbeddedDocument:
		c.document(path+".", was.Document(), is.Document())
	case c.depth == Nested && isListOfDocuments(was) && isListOfDocuments(is):
		c.list(path, was.Array(), is.Array())
	default:
		c.set = append(c.set, bson.E{Key: path, Value: is})
	}
}

func (c *Changes) list(path string, was, is bson.RawArray) {
	stored, _ := was.Values()
	wanted, _ := is.Values()
	at := func(position int) string { return path + "." + strconv.Itoa(position) }
	holes := false
	for position, element := range stored {
		if len(wanted) > 0 && firstField(element).Equal(firstField(wanted[0])) {
			c.value(at(position), element, wanted[0])
			wanted = wanted[1:]
		} else {
			c.unset, holes = append(c.unset, bson.E{Key: at(position), Value: ""}), true
		}
	}
	for i, element := range wanted {
		c.set = append(c.set, bson.E{Key: at(len(stored) + i), Value: element})
	}
	if holes {
		c.holed = append(c.holed, path)
	}
}

func isListOfDocuments(v bson.RawValue) bool {
	list, isList := v.ArrayOK()
	if !isList {
		return false
	}
	first, err := list.IndexErr(0)
	return err == nil && first.Type == bson.TypeEmbeddedDocument
}

func firstField(document bson.RawValue) bson.RawValue {
	first, err := document.Document().IndexErr(0)
	if err != nil {
		return bson.RawValue{}
	}
	return first.Value()
}
