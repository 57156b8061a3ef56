package sim

import (
	"slices"
	"sync"
	"time"

	"github.com/sekali-dev/sekali/internal/money"
)

// Kind says which way money went.
type Kind string

// The kinds of entry. A Return is a refund that came back from the bank, and a
// Reinstatement is a reversal that was undone.
const (
	Charge        Kind = "payment"
	Refund        Kind = "refund"
	Reversal      Kind = "reversal"
	Return        Kind = "refund_returned"
	Reinstatement Kind = "reversal_returned"
)

// Entry is one sum that really moved. Its amount is positive.
type Entry struct {
	Kind Kind
	// Reference is the payment's, also for a refund or a reversal.
	Reference string
	Amount    money.Money
	At        time.Time
}

// Signed is the entry's effect on the merchant's balance.
func (e Entry) Signed() int64 {
	if e.Kind == Refund || e.Kind == Reversal || e.Kind == Withdrawal {
		return -e.Amount.Cents
	}
	return e.Amount.Cents
}

// Journal is the truth that Sekali's records are judged by.
type Journal struct {
	mu      sync.Mutex
	entries []Entry
}

// Add records a movement.
func (j *Journal) Add(entry Entry) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.entries = append(j.entries, entry)
}

// Entries returns every movement so far, oldest first.
func (j *Journal) Entries() []Entry {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.entries)
}
