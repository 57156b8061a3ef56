package privacy

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/outbox"
	"github.com/sekali-dev/sekali/internal/reconcile"
	"github.com/sekali-dev/sekali/internal/wallet"
)

// MaxExported is the most records of one kind in an export, which is built in memory.
const MaxExported = 5000

// Export is what is held about a learner.
type Export struct {
	Emails, Phones []string
	Enrollments    []enrollment.Enrollment
	// Wallet is the zero Wallet if the learner has none.
	Wallet      wallet.Wallet
	Entries     []wallet.Entry
	Messages    []outbox.Message
	Differences []reconcile.Difference
	Erasures    []Erasure
}

// Export reads a learner's records. One of whom nothing is held has an empty Export.
func (s *Service) Export(ctx context.Context, learnerID string) (x Export, err error) {
	for _, read := range []func(context.Context, string, *Export) error{s.readEnrollments, s.readSupportMessages, s.readWallet} {
		if err := read(ctx, learnerID, &x); err != nil {
			return x, err
		}
	}
	slices.SortFunc(x.Messages, func(a, b outbox.Message) int { return strings.Compare(b.ID, a.ID) })
	err = eachPage(ctx, s.erasuresOf, learnerID, into(&x.Erasures))
	return x, err
}

func (s *Service) readEnrollments(ctx context.Context, learnerID string, x *Export) error {
	if err := eachPage(ctx, s.enrollmentsOf, learnerID, into(&x.Enrollments)); err != nil {
		return err
	}
	x.Emails, x.Phones = distinct(x.Enrollments, func(e enrollment.Enrollment) string { return e.Email }), distinct(x.Enrollments, phoneOf)
	for ids := range slices.Chunk(distinct(x.Enrollments, idOf), mongodb.MaxPageSize) {
		messages, err := s.cfg.Outbox.OfEnrollments(ctx, ids)
		if err != nil {
			return err
		}
		differences, err := s.cfg.Reconciliations.OfEnrollments(ctx, ids)
		if err != nil {
			return err
		}
		if err := cmp.Or(into(&x.Messages)(messages), into(&x.Differences)(differences)); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) readSupportMessages(ctx context.Context, learnerID string, x *Export) error {
	for _, phone := range x.Phones {
		if err := eachPage(ctx, s.cfg.Outbox.SentTo, phone, into(&x.Messages)); err != nil {
			return err
		}
	}
	return eachPage(ctx, s.cfg.Outbox.ErasedFor, learnerID, into(&x.Messages))
}

func (s *Service) readWallet(ctx context.Context, learnerID string, x *Export) error {
	w, found, err := s.cfg.Wallets.ByOwner(ctx, learnerID)
	if !found {
		return err
	}
	x.Wallet = w
	return eachPage(ctx, s.cfg.Wallets.SignedEntries, w.Account, into(&x.Entries))
}

// into gathers pages in a list. It refuses to go past MaxExported, since part of the
// records would pass for all of them.
func into[T any](list *[]T) func([]T) error {
	return func(page []T) error {
		if *list = append(*list, page...); len(*list) > MaxExported {
			return fault.Invalid("id", "This learner has over %d records of one kind, which is more than an export holds. Staff can read them from the lists, a page at a time.", MaxExported)
		}
		return nil
	}
}
