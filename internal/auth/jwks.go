package auth

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/MicahParks/jwkset"
	"github.com/MicahParks/keyfunc/v3"
	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/sync/singleflight"
)

const (
	// keysMaxAge is when keys are fetched again, to drop withdrawn ones.
	keysMaxAge = 10 * time.Minute
	// keysPause separates fetches, so that made-up key ids cannot flood the
	// identity provider.
	keysPause = 5 * time.Second
)

// ErrKeysUnreachable means that a token could not be checked, not that it is bad.
var ErrKeysUnreachable = errors.New("fetch the JWKS")

// keySet follows an identity provider's signing keys. It does its own
// refreshing because keyfunc's reports a failed fetch as an unknown key.
type keySet struct {
	url     string
	now     func() time.Time
	fetches singleflight.Group
	latest  atomic.Pointer[keyFetch]
}

// keyFetch is the outcome of one fetch. A failed one carries the keys of the
// last that succeeded, so that an outage of the provider stops no sale.
type keyFetch struct {
	keys keyfunc.Keyfunc
	err  error
	at   time.Time
}

func newKeySet(url string, now func() time.Time) *keySet {
	set := &keySet{url: url, now: now}
	set.latest.Store(&keyFetch{})
	return set
}

func (s *keySet) key(token *jwt.Token) (any, error) {
	latest := s.latest.Load()
	if latest.keys != nil {
		if s.now().Sub(latest.at) >= keysMaxAge {
			// No request waits for a routine refresh.
			s.fetches.DoChan("", s.refresh)
		}
		if key, err := latest.keys.Keyfunc(token); err == nil {
			return key, nil
		}
	}

	<-s.fetches.DoChan("", s.refresh)
	latest = s.latest.Load()
	if latest.err != nil {
		return nil, fmt.Errorf("%w: %w", ErrKeysUnreachable, latest.err)
	}
	return latest.keys.Keyfunc(token)
}

// refresh has singleflight's signature. Its result is in s.latest.
func (s *keySet) refresh() (any, error) {
	last := s.latest.Load()
	if s.now().Sub(last.at) < keysPause {
		return last, nil
	}
	keys, err := s.load()
	if err != nil {
		keys = last.keys
	}
	next := &keyFetch{keys: keys, err: err, at: s.now()}
	s.latest.Store(next)
	return next, nil
}

// load belongs to no request, since many may be waiting for it.
func (s *keySet) load() (keyfunc.Keyfunc, error) {
	ctx := context.Background()
	keys, unreadable, err := fetchKeys(ctx, s.url)
	if err != nil {
		return nil, err
	}
	if len(keys) == 0 && unreadable > 0 {
		return nil, errors.New("none of its keys can be read")
	}
	storage := jwkset.NewMemoryStorage()
	if err := storage.KeyReplaceAll(ctx, keys); err != nil {
		return nil, err
	}
	return keyfunc.New(keyfunc.Options{Storage: storage})
}
