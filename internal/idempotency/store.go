package idempotency

import (
	"context"
	"time"
)

// storeBatch is the most calls that share a round trip to a Store.
const storeBatch = 256

// Store holds each key's lock and response for a time, where every instance sees them.
// It may lose any of them at any moment. Concurrent calls share their round trips.
type Store interface {
	// Begin finds the key's response, or else takes its lock for the term, unless a rival
	// has it. Of several callers at once, one gets the lock. After an error it may be taken.
	Begin(ctx context.Context, claim Claim, term time.Duration) (Standing, error)
	// Finish keeps a response for the term, unless it is empty or the key has one: a request
	// that outlived its lock must not replace its successor's answer. Then, even if that
	// failed, it frees the lock if it is still this claim's.
	Finish(ctx context.Context, claim Claim, response []byte, term time.Duration) error
	// Forget removes the key's response, unless its lock is held.
	Forget(ctx context.Context, name string) (held bool, err error)
}

// Claim is one request's bid for a key's lock.
type Claim struct {
	// Name stands for the key.
	Name string
	// Value is what the lock holds while it is this request's. No other claim has it.
	Value []byte
}

// Standing is what Begin found. It is empty if a rival's lock came and went meanwhile.
type Standing struct {
	// Locked says that the caller has the lock, and must Finish.
	Locked   bool
	Response []byte
	// Rival is the value of the claim that has the lock.
	Rival []byte
}

// Every release that may share a Store uses these names.
func lockName(name string) string     { return "lock:" + name }
func responseName(name string) string { return "response:" + name }
