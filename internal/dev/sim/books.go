package sim

import (
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/sekali-dev/sekali/internal/money"
)

// Books makes a statement depart from the truth. The journal and the API's other
// answers stay as they are.
type Books struct {
	Now func() time.Time

	mu       sync.Mutex
	errata   map[sums]erratum
	invented []Invention
	// edition counts the changes, so that a Statement knows when it is stale.
	edition int
}

type sums struct {
	reference string
	kind      Kind
}

type erratum struct {
	omitted bool
	cents   *int64
	shift   time.Duration
}

// Invention is a sum that never moved.
type Invention struct {
	Entry
	// UUID keeps the row's ids the same from one reading to the next.
	UUID string
}

// Omit leaves the order's sums of that kind out, also those that are yet to move.
func (b *Books) Omit(reference string, kind Kind) {
	b.amend(sums{reference, kind}, func(e *erratum) { e.omitted = true })
}

// Misstate lists each of the order's sums of that kind with this amount.
func (b *Books) Misstate(reference string, kind Kind, cents int64) {
	b.amend(sums{reference, kind}, func(e *erratum) { e.cents = &cents })
}

// Shift dates the order's sums of that kind so much later than they moved.
func (b *Books) Shift(reference string, kind Kind, by time.Duration) {
	b.amend(sums{reference, kind}, func(e *erratum) { e.shift = by })
}

func (b *Books) amend(which sums, change func(*erratum)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.errata == nil {
		b.errata = map[sums]erratum{}
	}
	e := b.errata[which]
	change(&e)
	b.errata[which] = e
	b.edition++
}

// Invent lists a successful row, dated now, whose id no other call knows. It is
// another shop's unless the reference is an order's. Omit, Misstate and Shift do
// not touch it.
func (b *Books) Invent(reference string, kind Kind, amount money.Money) {
	invention := Invention{Entry{Kind: kind, Reference: reference, Amount: amount, At: b.Now()}, uuid.NewString()}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.invented = append(b.invented, invention)
	b.edition++
}

// Mend makes the statement true again.
func (b *Books) Mend() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.errata, b.invented = nil, nil
	b.edition++
}

// Restate returns a true sum as the statement shows it, if it does.
func (b *Books) Restate(sum Entry) (_ Entry, listed bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	e := b.errata[sums{sum.Reference, sum.Kind}]
	if e.cents != nil {
		sum.Amount.Cents = *e.cents
	}
	sum.At = sum.At.Add(e.shift)
	return sum, !e.omitted
}

// Inventions returns what Invent has added, oldest first, for reading only.
func (b *Books) Inventions() []Invention {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.invented
}

func (b *Books) currentEdition() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.edition
}
