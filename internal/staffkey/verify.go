package staffkey

import (
	"context"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/auth"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

const (
	// trustFor keeps the promise that a revoked key ends within 5 s, with a second to spare.
	trustFor = 4 * time.Second
	// useInterval spaces the writes of a key's last use.
	useInterval = time.Minute
	// maxRemembered bounds memory. A key that is forgotten costs one more read.
	maxRemembered = 1024
)

// memory is what an instance knows of stored keys, by their hash. Made-up keys are
// not in it, so they cannot push out real ones.
type memory struct {
	readings *lru.Cache[string, reading]
	// uses has the last use that this instance wrote. The lock has one request write it.
	uses    *lru.Cache[string, time.Time]
	useLock sync.Mutex
}

type reading struct {
	key Key
	at  time.Time
}

func newMemory() memory {
	// New fails only for a size below one.
	readings, _ := lru.New[string, reading](maxRemembered)
	uses, _ := lru.New[string, time.Time](maxRemembered)
	return memory{readings: readings, uses: uses}
}

// Verify returns whom a key speaks for. If the database cannot say, its error is
// returned as it is, so that an outage is not taken for a bad key.
func (k *Keys) Verify(ctx context.Context, secret string) (auth.Caller, error) {
	if !isWellFormed(secret) {
		return auth.Caller{}, fault.New(fault.Unauthenticated, "The key is unknown: it is mistyped or cut short.")
	}
	key, err := k.find(ctx, hashOf(secret))
	if err != nil {
		return auth.Caller{}, err
	}
	if status := key.Status(k.now()); status != Active {
		return auth.Caller{}, fault.New(fault.Unauthenticated, "The key named %s is %s.", key.Name, status)
	}
	k.noteUse(ctx, key)
	roles, _ := rolesNamed(key.Roles)
	return auth.Caller{ID: auth.KeyActor + key.Name, Roles: roles}, nil
}

func (k *Keys) find(ctx context.Context, hash string) (Key, error) {
	// The time is taken before the read, so that a slow one is trusted no longer.
	now := k.now()
	if last, ok := k.readings.Get(hash); ok && now.Sub(last.at) < trustFor {
		return last.key, nil
	}
	key, found, err := mongodb.FindOne[Key](ctx, k.keys, bson.M{"hash": hash})
	switch {
	case err != nil:
		return key, err
	case !found:
		return key, fault.New(fault.Unauthenticated, "The key is unknown.")
	}
	k.readings.Add(hash, reading{key, now})
	return key, nil
}

// noteUse writes in the background, and leaves a write that fails to the next interval.
func (k *Keys) noteUse(ctx context.Context, key Key) {
	now := k.now()
	k.useLock.Lock()
	defer k.useLock.Unlock()
	if now.Sub(k.withLastUse(key).LastUsedAt) < useInterval {
		return
	}
	k.uses.Add(key.Hash, now)
	go func() {
		_, _ = k.keys.UpdateByID(context.WithoutCancel(ctx), key.ID, bson.M{"$max": bson.M{"last_used_at": now}})
	}()
}

// withLastUse adds a use that may still be on its way to the database.
func (k *Keys) withLastUse(key Key) Key {
	if at, _ := k.uses.Get(key.Hash); at.After(key.LastUsedAt) {
		key.LastUsedAt = at
	}
	return key
}
