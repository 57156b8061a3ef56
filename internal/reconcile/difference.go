package reconcile

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/sekali-dev/sekali/internal/calendar"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/history"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/journal"
	"github.com/sekali-dev/sekali/internal/money"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/payment"
)

const statusIndex = "by_status"

// Kind is how a statement and the records disagree.
type Kind string

// The kinds of difference.
const (
	// Unrecorded is money that the provider has for an order of ours, and that asking
	// about it did not record.
	Unrecorded Kind = "unrecorded"
	// NotAtProvider is a recorded sum that the statement lacks.
	NotAtProvider Kind = "not_at_provider"
	// AmountDiffers is a sum that both have, with different amounts.
	AmountDiffers Kind = "amount_differs"
)

// Status says whether a difference needs a person.
type Status string

// Only a difference that had Gone is opened again by a run that finds it.
const (
	Open Status = "open"
	// Closed is finance's word that nothing is to be done.
	Closed Status = "closed"
	Gone   Status = "gone"
)

// Difference is one disagreement between a statement and the records.
type Difference struct {
	ID string `bson:"_id"`
	// Key is the same in every run that finds it.
	Key      string `bson:"key"`
	Provider string `bson:"provider"`
	Kind     Kind   `bson:"kind"`

	EnrollmentID string               `bson:"enrollment_id"`
	Reference    string               `bson:"reference"`
	MovementKind payment.MovementKind `bson:"movement_kind"`
	// TransactionID is the provider's id for the sum, or else for its payment.
	TransactionID string `bson:"transaction_id,omitempty"`
	// Amount is the statement's if it has one, and negative for money going out.
	Amount money.Money `bson:",inline"`
	// Recorded is our amount, where the two differ.
	Recorded money.Money `bson:"recorded,omitempty"`
	Detail   string      `bson:"detail"`

	// Line is the statement's side, and RowID the journal's, where there is one.
	Line  *gateway.Line `bson:"line,omitempty"`
	RowID string        `bson:"row_id,omitempty"`
	// Window is the time that a statement must cover to have its say on the difference.
	Window calendar.Period `bson:"window"`

	Status    Status      `bson:"status"`
	Runs      []string    `bson:"runs,omitempty"`
	LastRun   string      `bson:"last_run,omitempty"`
	History   history.Log `bson:"history"`
	CreatedAt time.Time   `bson:"created_at"`
}

func keyOf(parts ...any) string { return idempotency.Fingerprint(fmt.Sprintln(parts...)) }

func (st *step) newDifference(p payment.Payment, kind Kind) Difference {
	now := st.cfg.Now()
	return Difference{
		ID: mongodb.NewID(), Provider: st.work.Provider, Kind: kind, EnrollmentID: p.ID, Reference: p.Charge.Reference,
		Status: Open, History: history.Log{history.Stamp{Time: now, By: history.System}.Event("found", st.turn.ID)}, CreatedAt: now,
	}
}

// differenceOf is for a line that is lacking, or whose amount differs.
func (st *step) differenceOf(o order, pr pair) Difference {
	p, line := o.Payment, pr.missing
	d := st.newDifference(p, Unrecorded)
	d.Line, d.MovementKind, d.TransactionID, d.Amount = &line, payment.MovementKind(line.Kind), cmp.Or(line.SumID, line.PaymentID), line.Signed()
	switch {
	case pr.verdict == differs:
		d.Kind, d.Recorded = AmountDiffers, p.Movements[pr.movements[0]].Amount
		d.Detail = fmt.Sprintf("The statement has %s, and the record %s.", d.Amount, d.Recorded)
	case slices.Contains(o.unproven, line.SumID):
		d.Detail = "The provider shows this transaction as paid, but not for which order. If its dashboard shows this one, link them."
	case o.unanswered != "":
		d.Detail = o.unanswered
	case line.Kind != pr.line.Kind:
		d.Detail = "The statement says that money has left this payment, which may be less than the amount shown. The provider's API does not."
	default:
		d.Detail = "The statement has this sum, and the provider's API does not show it for this order."
	}
	if d.Window = st.work.Period; d.Window.Holds(line.At) {
		d.Window = calendar.Period{From: line.At, Until: line.At.Add(time.Millisecond)}
	}
	// With no id, only its day tells a sum from a like one of another month.
	d.Key = keyOf(p.ID, d.Kind, line.Kind, d.Amount.Cents, cmp.Or(line.SumID, d.Window.From.In(st.cfg.Zone).Format(time.DateOnly)))
	return d
}

// missing is for a movement that the statement should have had.
func (st *step) missing(p payment.Payment, at int, window calendar.Period) Difference {
	m := p.Movements[at]
	d := st.newDifference(p, NotAtProvider)
	d.MovementKind, d.TransactionID, d.Amount, d.RowID, d.Window = m.Kind, m.ID, m.Amount, journal.RowID(p.ID, at), window
	d.Key, d.Detail = keyOf(d.RowID), "This sum is recorded, and the statement does not have it."
	return d
}

// store keeps what a run has found. Doing so again changes nothing.
func (s *Service) store(ctx context.Context, runID string, found []Difference) error {
	if len(found) == 0 {
		return nil
	}
	var keys []string
	var writes []mongo.WriteModel
	for _, d := range found {
		keys = append(keys, d.Key)
		writes = append(writes, mongo.NewUpdateOneModel().SetFilter(bson.M{"key": d.Key}).SetUpsert(true).
			SetUpdate(bson.M{"$setOnInsert": d, "$addToSet": bson.M{"runs": runID}, "$max": bson.M{"last_run": runID}}))
	}
	writes = append(writes, mongo.NewUpdateManyModel().SetFilter(bson.M{"key": bson.M{"$in": keys}, "status": Gone}).
		SetUpdate(s.becoming(Open, history.System, "found", runID)))
	if _, err := s.differences.BulkWrite(ctx, writes); err != nil {
		return fmt.Errorf("store differences: %w", err)
	}
	return nil
}

// becoming is the update that gives a difference a status, and says why.
func (s *Service) becoming(status Status, by, what, detail string) bson.M {
	event := history.Stamp{Time: s.cfg.Now(), By: by}.Event(what, detail)
	return bson.M{"$set": bson.M{"status": status}, "$push": bson.M{"history": event}}
}

// Difference returns one, or a NotFound refusal.
func (s *Service) Difference(ctx context.Context, id string) (Difference, error) {
	d, found, err := mongodb.FindSurely[Difference](ctx, s.differences, bson.M{"_id": id})
	if err == nil && !found {
		err = fault.New(fault.NotFound, "There is no such difference.")
	}
	return d, err
}

// Differences lists, oldest first, those that a run found, or all if runID is empty.
// An empty status matches any.
func (s *Service) Differences(ctx context.Context, runID string, status Status, page mongodb.PageRequest) (mongodb.Page[Difference], error) {
	filter := bson.M{}
	if runID != "" {
		if _, err := s.Runs.Get(ctx, runID); err != nil {
			return mongodb.Page[Difference]{}, err
		}
		filter["runs"] = runID
	}
	if status != "" {
		filter["status"] = status
	}
	return mongodb.FindPage(ctx, s.differences, filter, mongodb.Ascending, page, func(d Difference) string { return d.ID })
}

// Flagged returns up to limit open differences, oldest first, and how many there are.
// The total stops at mongodb.MaxQueueCount.
func (s *Service) Flagged(ctx context.Context, limit int) (oldest []Difference, total int64, err error) {
	return mongodb.FindHead[Difference](ctx, s.differences, bson.M{"status": Open}, limit, "_id")
}

// Backlogs describe the open differences.
func (s *Service) Backlogs() []mongodb.Backlog {
	return []mongodb.Backlog{{Kind: "differences", Collection: s.differences, Match: bson.M{"status": Open}, OrderedBy: statusIndex, Since: "$created_at"}}
}
