package upgrade

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/dev/format1"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// saveOver stores a document, then saves what differs between two views of it.
func saveOver[T any](t *testing.T, w *testkit.World, document any, before, after T, depth mongodb.Depth) bson.Raw {
	c := w.DB.Collection("saved")
	inserted, err := c.InsertOne(t.Context(), document)
	require.NoError(t, err)
	changes, err := mongodb.Changed(before, after, depth)
	require.NoError(t, err)
	if update := changes.Update(); update != nil {
		_, err = c.UpdateByID(t.Context(), inserted.InsertedID, update)
		require.NoError(t, err)
	}
	for _, compaction := range changes.Compactions() {
		_, err = c.UpdateByID(t.Context(), inserted.InsertedID, compaction)
		require.NoError(t, err)
	}
	return stored(t, w, "saved", inserted.InsertedID.(string))
}

type node struct {
	Name     string   `bson:"name"`
	Size     int      `bson:"size,omitempty"`
	Tags     []string `bson:"tags,omitempty"`
	Next     *node    `bson:"next,omitempty"`
	Children []node   `bson:"children,omitempty"`
}

func randomNode(random *rand.Rand, depth int) node {
	n := node{Name: fmt.Sprint(random.IntN(3)), Size: random.IntN(3)}
	for range random.IntN(3) {
		n.Tags = append(n.Tags, fmt.Sprint(random.IntN(2)))
	}
	if depth > 0 && random.IntN(2) == 0 {
		n.Next = new(randomNode(random, depth-1))
	}
	for range random.IntN(2*depth + 1) {
		n.Children = append(n.Children, randomNode(random, depth-1))
	}
	return n
}

func TestAnyChangeIsSavedExactly(t *testing.T) {
	t.Parallel()
	type document struct {
		ID   string `bson:"_id"`
		Root node   `bson:",inline"`
	}
	w := testkit.New(t)
	for seed := range uint64(150) {
		random, id := rand.New(rand.NewPCG(seed, 0)), fmt.Sprint("seed ", seed)
		before, after := document{id, randomNode(random, 2)}, document{id, randomNode(random, 2)}
		depth := []mongodb.Depth{mongodb.Nested, mongodb.Nested, mongodb.TopLevel}[seed%3]

		var got document
		require.NoError(t, bson.Unmarshal(saveOver(t, w, before, before, after, depth), &got))

		require.Equal(t, after, got)
	}
}

func TestASaveKeepsWhatALaterReleaseAdded(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		e := s.Buy()
		s.Refund(e, shop.Amount(shop.Part))
		at := s.Clock.Now()
		later := bson.M{"flags": bson.A{bson.M{"reason": "refund_failed", "at": at}, bson.M{"reason": "reinstated", "at": at, "later": "kept"}}}
		paths := []string{"later", "payment.later", "payment.method.later", "movements.0.later", "refunds.0.later", "history.0.later", "receipt_details.0.later"}
		for _, path := range paths {
			later[path] = "kept"
		}
		_, err := s.DB.Collection(enrollment.Collection).UpdateByID(t.Context(), e.ID, bson.M{"$set": later})
		require.NoError(t, err)

		// It adds to every list, and takes the first flag down.
		s.Refund(e, shop.Everything)

		s.Expect(e, shop.Refunded, shop.Price, -shop.Part, shop.Part-shop.Price)
		assert.Equal(t, []string{"reinstated"}, s.Flags(e))
		values := format1.Values(t, stored(t, s.World, enrollment.Collection, e.ID))
		for _, path := range append(paths, "flags.0.later") {
			assert.Equal(t, `"kept"`, values[path], path)
		}
	})
}
