package reconcile

import (
	"context"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/history"
	"github.com/sekali-dev/sekali/internal/idempotency"
)

// StaffRequest is finance's word on one difference.
type StaffRequest struct {
	idempotency.Caller
	DifferenceID, Reason string
}

// CloseRequest says that a difference needs nothing more.
type CloseRequest StaffRequest

// LinkRequest says that an unrecorded transaction did pay for the order on its row.
type LinkRequest StaffRequest

// Fingerprint tells this intent from any other under the same key.
func (r CloseRequest) Fingerprint() string {
	return idempotency.Fingerprint("close-difference", r.DifferenceID, r.Reason)
}

// Fingerprint tells this intent from any other under the same key.
func (r LinkRequest) Fingerprint() string {
	return idempotency.Fingerprint("link-difference", r.DifferenceID, r.Reason)
}

// Close ends a difference for good, once for each user and key. It changes no record of money.
func (s *Service) Close(ctx context.Context, r CloseRequest) (Difference, bool, error) {
	return s.updateOnce(ctx, StaffRequest(r), r.Fingerprint(), Closed, "closed", func(Difference) error { return nil })
}

// Link takes finance's word for which order a transaction belongs to, where the
// provider's reply does not say. That money arrived, and how much, is still the
// provider's word, and one transaction still pays for one order.
//
// The key records who vouched. The lookup follows it, and is made again on a replay
// for as long as the difference is open.
func (s *Service) Link(ctx context.Context, r LinkRequest) (Difference, bool, error) {
	d, replayed, err := s.updateOnce(ctx, StaffRequest(r), r.Fingerprint(), Open, "link_confirmed", func(d Difference) error {
		if !d.Linkable() {
			return fault.New(fault.NotApplicable, "Only an unrecorded payment whose row has a transaction id can be linked.")
		}
		return nil
	})
	if err != nil || d.Status != Open {
		return d, replayed, err
	}
	e, err := s.cfg.Enrollments.Get(ctx, d.EnrollmentID)
	if err != nil {
		return d, replayed, err
	}
	notice := gateway.Notice{Reference: e.Charge.Reference, ProviderID: d.Line.SumID, SignedCents: d.Line.Amount.Cents}
	e, _, err = s.cfg.Enrollments.Payments.Inquire(ctx, e, notice, history.Stamp{Time: s.cfg.Now(), By: r.Owner}.Event("link_confirmed", r.Reason))
	at := pairing{Payment: e.Payment}.named(*d.Line)
	switch {
	case at < 0 && err != nil:
		return d, replayed, err
	case at < 0:
		return d, replayed, fault.New(fault.NotApplicable,
			"The provider does not show transaction %s as a payment of %s that could be this order's.", d.Line.SumID, d.Line.Amount).About(e.ID)
	}
	if err := s.cfg.Journal.MarkListed(ctx, d.LastRun, pair{line: *d.Line, movements: []int{at}}.listed(e.ID)); err != nil {
		return d, replayed, err
	}
	if _, err := s.differences.UpdateOne(ctx, bson.M{"_id": d.ID, "status": Open}, s.becoming(Gone, r.Owner, "linked", "")); err != nil {
		return d, replayed, fmt.Errorf("close a linked difference: %w", err)
	}
	d, err = s.Difference(ctx, d.ID)
	return d, replayed, err
}

// Linkable reports whether a difference is of the kind that Link takes.
func (d Difference) Linkable() bool {
	return d.Kind == Unrecorded && d.Line.Kind == gateway.LinePayment && d.Line.SumID != ""
}

// updateOnce gives an open difference a status and a line of history, once for each
// user and key. It returns the difference as it then stands.
func (s *Service) updateOnce(ctx context.Context, r StaffRequest, fingerprint string, status Status, what string, allow func(Difference) error) (Difference, bool, error) {
	_, replayed, err := idempotency.Once(ctx, s.cfg.DB, r.Caller, fingerprint, func(ctx context.Context, _ string) error {
		d, err := s.Difference(ctx, r.DifferenceID)
		if err != nil {
			return err
		}
		if d.Status != Open {
			return fault.New(fault.NotApplicable, "This difference is not open.")
		}
		if err := allow(d); err != nil {
			return err
		}
		_, err = s.differences.UpdateOne(ctx, bson.M{"_id": d.ID}, s.becoming(status, r.Owner, what, r.Reason))
		return err
	})
	if err != nil {
		return Difference{}, false, err
	}
	d, err := s.Difference(ctx, r.DifferenceID)
	return d, replayed, err
}
