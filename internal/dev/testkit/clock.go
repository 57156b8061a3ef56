package testkit

import (
	"sync"
	"time"
)

// Clock stands still until a test advances it.
type Clock struct {
	mu   sync.Mutex
	now  time.Time
	tick time.Duration
}

// Now is the time on every instance of a World.
func (c *Clock) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.now = c.now.Add(c.tick)
	return c.now
}

// Advance moves the time forward.
func (c *Clock) Advance(d time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.now = c.now.Add(d)
}

// Tick makes each later reading move the time by d, so that it passes within a request.
// Zero stops the clock again.
func (c *Clock) Tick(d time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tick = d
}
