package testkit

import (
	"sync"
	"time"
)

// Clock stands still until a test advances it.
type Clock struct {
	mu  sync.Mutex
	now time.Time
}

// Now is the time on every instance of a World.
func (c *Clock) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.now
}

// Advance moves the time forward.
func (c *Clock) Advance(d time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.now = c.now.Add(d)
}
