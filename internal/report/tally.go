package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/journal"
	"github.com/sekali-dev/sekali/internal/payment"
	"github.com/sekali-dev/sekali/internal/wallet"
)

// MaxSummaryLines bounds a summary's memory, and its reply to about 5 MB.
const MaxSummaryLines = 20_000

// Currency is the totals in one currency. Each list adds up to Total.
type Currency struct {
	Code  string
	Total Line

	ByDay, ByCourse, ByProvider, ByChannel []Line
}

// Line is the totals of some movements.
type Line struct {
	// Name is the day, the course, the provider or the channel.
	Name string
	// SalesCents is before discounts.
	SalesCents, DiscountsCents int64
	// RefundsCents and ReversalsCents are positive, and ReturnedCents is what came back of either.
	RefundsCents, ReversalsCents, ReturnedCents int64
	// FeesCents is no part of the net.
	FeesCents int64

	Movements int64
	// MovementsWithoutFee leaves out those that no statement will ever list.
	MovementsWithoutFee int64
}

// NetCents is the sum of the movements.
func (l Line) NetCents() int64 {
	return l.SalesCents - l.DiscountsCents - l.RefundsCents - l.ReversalsCents + l.ReturnedCents
}

func (l *Line) count(g journal.Group) error {
	switch payment.MovementKind(g.Kind) {
	case payment.KindPayment:
		l.SalesCents += g.AmountCents + g.DiscountCents
		l.DiscountsCents += g.DiscountCents
	case payment.KindRefund:
		l.RefundsCents -= g.AmountCents
	case payment.KindReversal:
		l.ReversalsCents -= g.AmountCents
	case payment.KindRefundReturned, payment.KindReversalReturned:
		l.ReturnedCents += g.AmountCents
	default:
		return fmt.Errorf("the journal has a row of the unknown kind %q", g.Kind)
	}
	l.Movements += g.Rows
	if g.FeeCurrency == "" && !g.Manual && g.Provider != wallet.GatewayName && g.Provider != payment.Offline {
		l.MovementsWithoutFee += g.Rows
	}
	return nil
}

// list is one of a Currency's fields.
type list int

const (
	total list = iota
	byDay
	byCourse
	byProvider
	byChannel
)

// place is where a Line stands in a summary.
type place struct {
	currency string
	list     list
	name     string
}

// tally collects the lines from reads that run at once. Its zero value is empty.
type tally struct {
	mu    sync.Mutex
	lines map[place]*Line
}

func (t *tally) add(date string, g journal.Group) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	for in, name := range [...]string{total: "", byDay: date, byCourse: g.CourseID, byProvider: g.Provider, byChannel: g.Channel} {
		if err := t.line(place{g.Currency, list(in), name}).count(g); err != nil {
			return err
		}
		if g.FeeCurrency != "" {
			t.line(place{g.FeeCurrency, list(in), name}).FeesCents += g.FeeCents
		}
	}
	if len(t.lines) > MaxSummaryLines {
		return fault.Invalid("to", "The summary would have over %d lines. Ask for a shorter period, or add up movements.csv.", MaxSummaryLines)
	}
	return nil
}

func (t *tally) line(p place) *Line {
	if t.lines == nil {
		t.lines = map[place]*Line{}
	}
	if t.lines[p] == nil {
		t.lines[p] = &Line{Name: p.name}
	}
	return t.lines[p]
}

func (t *tally) currencies() (all []Currency) {
	inOrder := func(a, b place) int {
		return cmp.Or(cmp.Compare(a.currency, b.currency), cmp.Compare(a.list, b.list), cmp.Compare(a.name, b.name))
	}
	for _, p := range slices.SortedFunc(maps.Keys(t.lines), inOrder) {
		// A currency's total sorts before its lists.
		if p.list == total {
			all = append(all, Currency{Code: p.currency, Total: *t.lines[p]})
			continue
		}
		c := &all[len(all)-1]
		lines := [...]*[]Line{byDay: &c.ByDay, byCourse: &c.ByCourse, byProvider: &c.ByProvider, byChannel: &c.ByChannel}[p.list]
		*lines = append(*lines, *t.lines[p])
	}
	return all
}
