// Package format1 holds documents as commit 757f930 stored them, for tests.
//
// They were left by that commit's own end-to-end tests, and chosen to have every
// field, status and kind that those reached. Each line is one document in canonical
// Extended JSON, which keeps every BSON type. They must never be edited.
package format1

import (
	"bytes"
	"embed"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
)

//go:embed documents
var files embed.FS

// Documents returns a collection's golden documents.
func Documents(t testing.TB, collection string) (documents []bson.Raw) {
	t.Helper()
	file, err := files.ReadFile("documents/" + collection + ".jsonl")
	require.NoError(t, err)
	for line := range bytes.Lines(file) {
		var document bson.Raw
		require.NoError(t, bson.UnmarshalExtJSON(line, true, &document))
		documents = append(documents, document)
	}
	require.NotEmpty(t, documents)
	return documents
}

// RequireRoundTrip requires that each golden document, loaded into T, is encoded
// with the same values.
func RequireRoundTrip[T any](t testing.TB, collection string) {
	t.Helper()
	for _, golden := range Documents(t, collection) {
		var loaded T
		require.NoError(t, bson.Unmarshal(golden, &loaded))
		saved, err := bson.Marshal(loaded)
		require.NoError(t, err)
		require.Equal(t, Values(t, golden), Values(t, saved), "in %s", collection)
	}
}

// Values maps each path in a document to its value and type. It leaves out what is
// empty: format 1 stored a cleared field as empty, and an unset one not at all.
func Values(t testing.TB, document bson.Raw) map[string]string {
	t.Helper()
	values := map[string]string{}
	var walk func(prefix string, document bson.Raw)
	walk = func(prefix string, document bson.Raw) {
		fields, err := document.Elements()
		require.NoError(t, err)
		for _, field := range fields {
			switch path, v := prefix+field.Key(), field.Value(); {
			case v.Type == bson.TypeEmbeddedDocument, v.Type == bson.TypeArray:
				walk(path+".", v.Value)
			case v.Type == bson.TypeNull, v.String() == `""`, v.Type == bson.TypeDateTime && v.Time().Equal(time.Time{}):
			default:
				values[path] = v.String()
			}
		}
	}
	walk("", document)
	return values
}
