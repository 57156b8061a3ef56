package mongodb

import (
	"context"
	"encoding/base64"
	"strings"
	"unicode/utf8"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sekali-dev/sekali/internal/fault"
)

// The size of a page when none is asked for, and the largest allowed.
const (
	DefaultPageSize = 20
	MaxPageSize     = 100
)

// PageRequest asks for the records after Cursor. Its zero value is the first page.
type PageRequest struct {
	Limit  int
	Cursor string
}

// Page is part of a list. NextCursor is empty on the last page.
type Page[T any] struct {
	Items      []T
	NextCursor string
}

// Order is the direction in which a list runs through ids.
type Order int

// The orders of a list.
const (
	Ascending   Order = 1
	NewestFirst Order = -1
)

// FindPage lists matches by id, so records added meanwhile never shift a page.
func FindPage[T any](ctx context.Context, c *mongo.Collection, filter bson.M, order Order, request PageRequest, id func(T) string) (Page[T], error) {
	return FindPageOf(ctx, c, []Query{{Filter: filter}}, order, request, id)
}

// Query is a filter, and the index to use for it unless the server is to choose.
type Query struct {
	Filter bson.M
	Index  string
}

// FindPageOf is FindPage for a list in parts. All of a part's matches must come, in the
// list's order, before those of the next.
func FindPageOf[T any](ctx context.Context, c *mongo.Collection, parts []Query, order Order, request PageRequest, id func(T) string) (Page[T], error) {
	limit := request.Limit
	if limit == 0 {
		limit = DefaultPageSize
	}
	if limit < 1 || limit > MaxPageSize {
		return Page[T]{}, fault.Invalid("limit", "The limit must be between 1 and %d.", MaxPageSize)
	}
	// The prefix turns away a cursor from another kind of list.
	prefix := c.Name() + "/"
	var afterCursor bson.M
	if request.Cursor != "" {
		text, err := base64.RawURLEncoding.DecodeString(request.Cursor)
		last, ours := strings.CutPrefix(string(text), prefix)
		if err != nil || !ours || !utf8.Valid(text) {
			return Page[T]{}, fault.Invalid("cursor", "The cursor must be the next_cursor of an earlier page.")
		}
		beyond := map[Order]string{Ascending: "$gt", NewestFirst: "$lt"}[order]
		afterCursor = bson.M{"_id": bson.M{beyond: last}}
	}
	items := []T{}
	for _, part := range parts {
		filter, opts := part.Filter, options.Find().SetSort(bson.M{"_id": int(order)}).SetLimit(int64(limit+1-len(items)))
		if afterCursor != nil {
			filter = bson.M{"$and": bson.A{filter, afterCursor}}
		}
		if part.Index != "" {
			opts.SetHint(part.Index)
		}
		found, err := FindAll[T](ctx, c, filter, opts)
		if err != nil {
			return Page[T]{}, err
		}
		if items = append(items, found...); len(items) > limit {
			return Page[T]{Items: items[:limit], NextCursor: base64.RawURLEncoding.EncodeToString([]byte(prefix + id(items[limit-1])))}, nil
		}
	}
	return Page[T]{Items: items}, nil
}
