// Package upgrade tests that what an earlier release stored opens whole, that a save
// keeps what a later one adds, and that two releases can sell side by side.
package upgrade

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/dev/format1"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/journal"
)

func TestMain(m *testing.M) { testkit.Main(m) }

// storeGolden inserts format 1's enrollments. No provider saw them, so they go
// before the final balance check.
func storeGolden(t *testing.T, w *testkit.World) []bson.Raw {
	golden := format1.Documents(t, enrollment.Collection)
	_, err := w.DB.Collection(enrollment.Collection).InsertMany(t.Context(), golden)
	require.NoError(t, err)
	t.Cleanup(func() {
		for _, name := range []string{enrollment.Collection, journal.Collection} {
			_, err := w.DB.Collection(name).DeleteMany(context.Background(), bson.M{})
			require.NoError(t, err)
		}
	})
	return golden
}

func stored(t *testing.T, w *testkit.World, collection, id string) bson.Raw {
	document, err := w.DB.Collection(collection).FindOne(t.Context(), bson.M{"_id": id}).Raw()
	require.NoError(t, err)
	return document
}

func idOf(document bson.Raw) string { return document.Lookup("_id").StringValue() }
