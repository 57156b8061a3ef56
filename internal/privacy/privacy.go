// Package privacy exports and erases what is held about one learner. Each feature
// erases its own collections, and this package knows the order.
//
// Invariants:
//   - Erasing changes no amount, id, key or fingerprint, so every old retry still replays.
//   - Every step can be repeated, and what finds a record outlives that record's
//     personal data. So any later attempt finishes one that was cut short.
//   - A record is erased before its copies are, and the cached responses last, so that
//     nothing erased is copied again.
//   - An erasure is answered only once it is finished, and its key then erases no more.
//   - Exporting writes nothing.
package privacy

import (
	"context"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/importer"
	"github.com/sekali-dev/sekali/internal/journal"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/outbox"
	"github.com/sekali-dev/sekali/internal/reconcile"
	"github.com/sekali-dev/sekali/internal/voucher"
	"github.com/sekali-dev/sekali/internal/wallet"
)

// Collection holds the erasures.
const Collection = "erasures"

// Indexes find a learner's records in every feature.
var Indexes = slices.Concat(
	[]mongodb.Index{{Collection: Collection, Name: "by_learner", Keys: []string{"learner_id", "_id"}}},
	idempotency.EraseIndexes, outbox.EraseIndexes, wallet.EraseIndexes, reconcile.EraseIndexes,
)

// Config is what a Service is made from.
type Config struct {
	DB              *mongodb.DB
	Enrollments     *enrollment.Service
	Journal         *journal.Journal
	Wallets         *wallet.Ledger
	Vouchers        *voucher.Book
	Outbox          *outbox.Outbox
	Guard           *idempotency.Guard
	Reconciliations *reconcile.Service
	Imports         *importer.Service
	Now             func() time.Time
}

// Service exports and erases. Any number of them may share a database.
type Service struct {
	cfg      Config
	erasures *mongo.Collection
}

// New returns a Service.
func New(cfg Config) *Service { return &Service{cfg, cfg.DB.Collection(Collection)} }

// enrollmentsOf needs a learner's id that is not empty, which would list everybody's.
func (s *Service) enrollmentsOf(ctx context.Context, learnerID string, page mongodb.PageRequest) (mongodb.Page[enrollment.Enrollment], error) {
	return s.cfg.Enrollments.List(ctx, enrollment.Filter{LearnerID: learnerID}, page)
}

// eachPage gives visit every page of one person's list, unless the list is empty.
func eachPage[T any](ctx context.Context, list func(context.Context, string, mongodb.PageRequest) (mongodb.Page[T], error), whose string, visit func([]T) error) error {
	request := mongodb.PageRequest{Limit: mongodb.MaxPageSize}
	for {
		page, err := list(ctx, whose, request)
		if err != nil || len(page.Items) == 0 {
			return err
		}
		if err := visit(page.Items); err != nil || page.NextCursor == "" {
			return err
		}
		request.Cursor = page.NextCursor
	}
}

// distinct lists one field of some records, in order and with no blank or repeat.
func distinct[T any](records []T, field func(T) string) (values []string) {
	for _, record := range records {
		if value := field(record); value != "" {
			values = append(values, value)
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}

func idOf(e enrollment.Enrollment) string    { return e.ID }
func phoneOf(e enrollment.Enrollment) string { return e.Phone }
