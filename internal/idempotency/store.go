package idempotency

import (
	"context"
	"time"
)

// Store holds named values for a time, where every instance sees them. It may
// lose any of them at any moment.
type Store interface {
	// Get returns the value under the name, unless it has expired.
	Get(ctx context.Context, name string) (value []byte, found bool, err error)
	// Add stores the value for the term, unless the name has one that has not
	// expired. Of several callers at once, one succeeds.
	Add(ctx context.Context, name string, value []byte, term time.Duration) (added bool, err error)
	// Remove frees the name, but only while it holds this very value.
	Remove(ctx context.Context, name string, value []byte) error
}
