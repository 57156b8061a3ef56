// Package ratelimit keeps a token bucket for each recent caller of one instance.
package ratelimit

import (
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/time/rate"
)

// MaxCallers bounds memory. The caller forgotten first has been quiet the
// longest, and would have a full bucket anyway.
const MaxCallers = 50_000

// Limiter is safe for concurrent use.
type Limiter struct {
	perSecond float64
	burst     int
	now       func() time.Time

	mu      sync.Mutex
	buckets *simplelru.LRU[string, *rate.Limiter]
}

// New returns a Limiter. With a rate of zero it allows everything.
func New(perSecond float64, burst int, now func() time.Time) *Limiter {
	// NewLRU fails only for a size below one.
	buckets, _ := simplelru.NewLRU[string, *rate.Limiter](MaxCallers, nil)
	return &Limiter{perSecond: perSecond, burst: burst, now: now, buckets: buckets}
}

// Allow takes one of the caller's tokens, and reports whether there was one.
func (l *Limiter) Allow(caller string) bool {
	return l.perSecond == 0 || l.bucket(caller).AllowN(l.now(), 1)
}

// Refill gives back a token that Allow took, for work that turned out not to count.
func (l *Limiter) Refill(caller string) { l.bucket(caller).AllowN(l.now(), -1) }

func (l *Limiter) bucket(caller string) *rate.Limiter {
	l.mu.Lock()
	defer l.mu.Unlock()
	bucket, known := l.buckets.Get(caller)
	if !known {
		bucket = rate.NewLimiter(rate.Limit(l.perSecond), l.burst)
		l.buckets.Add(caller, bucket)
	}
	return bucket
}
