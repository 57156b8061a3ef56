package processor

import (
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/gateway"
)

// MaxProviderCalls is how many requests may wait on one provider at once, on one
// instance. The workers have their own, much smaller, bound.
const MaxProviderCalls = 512

// Slot is a request's place among those who wait on a provider. A new payment's is acquired
// just before its insert: so a refusal has stored nothing, and a request that is waiting
// for a course or a voucher keeps nobody from the provider.
type Slot struct {
	mu sync.Mutex
	// slots is nil for a request that needs none, or has ended.
	slots *semaphore.Weighted
	held  bool
}

// SlotFor returns a new payment's slot, which is yet to be acquired and must be closed.
func (p *Processor[S]) SlotFor(method gateway.Method, amountCents int64) *Slot {
	if amountCents == 0 {
		return &Slot{}
	}
	return p.slotAt(p.providerFor(method).Name())
}

func (p *Processor[S]) slotAt(provider string) *Slot {
	return &Slot{slots: p.providers[provider].slots}
}

// Acquire takes the place, or refuses at once. Doing so again changes nothing.
func (s *Slot) Acquire() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.held || s.slots == nil {
		return nil
	}
	if s.held = s.slots.TryAcquire(1); !s.held {
		return fault.New(fault.Unavailable, "The payment provider is slow and too many requests are waiting for it. Try again with the same key.")
	}
	return nil
}

// Release gives the place back until it is acquired again.
func (s *Slot) Release() { s.release(false) }

// Close gives the place back for good, though a batch may still have the request.
func (s *Slot) Close() { s.release(true) }

func (s *Slot) release(forGood bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.held {
		s.slots.Release(1)
	}
	if s.held = false; forGood {
		s.slots = nil
	}
}
