package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"

	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/gateway/sandbox"
	"github.com/sekali-dev/sekali/internal/lease"
	"github.com/sekali-dev/sekali/internal/money"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/payment"
	"github.com/sekali-dev/sekali/internal/payment/processor"
	"github.com/sekali-dev/sekali/internal/wallet"
)

const (
	// These two leave most of a provider's rate limit to sales.
	lookupsAtOnce    = 4
	lookupsPerSecond = 10
	// maxUnanswered ends the check when a provider is down or refuses the key.
	maxUnanswered = 100
	// maxLooks bounds the lookups of an enrollment that keeps changing.
	maxLooks = 3
)

// Providers says which enrollments to look up, and where.
type Providers struct {
	Gateways []gateway.PaymentGateway
	// Timeout bounds one lookup.
	Timeout time.Duration
	// The enrollments are those created at or after From, and before Until.
	From, Until time.Time
}

// difference is one sum as it is recorded and as its provider has it.
type difference struct {
	kind               payment.MovementKind
	id                 string
	reported, recorded money.Money
}

func (a *auditor) checkProviders(ctx context.Context) error {
	inRange := where(bson.M{
		"created_at": bson.M{"$gte": a.Providers.From, "$lt": a.Providers.Until},
		// The ledger has a check of its own, the sandbox remembers nothing, and an import has no provider.
		"payment.gateway": bson.M{"$exists": true, "$nin": bson.A{wallet.GatewayName, sandbox.Name, payment.Imported, payment.Offline}},
	})
	pace := rate.NewLimiter(lookupsPerSecond, lookupsAtOnce)
	lookups, ctx := errgroup.WithContext(ctx)
	lookups.SetLimit(lookupsAtOnce)
	err := stream(ctx, a, a.DB.Collection(enrollment.Collection), inRange, func(e enrollment.Enrollment) error {
		lookups.Go(func() error {
			err := a.reconcile(ctx, pace, record{e})
			if err == nil {
				a.count(&a.counts.LookedUp)
			} else if ctx.Err() == nil {
				a.say("%s could not be compared: %v", record{e}.subject(), err)
				if a.count(&a.counts.Unanswered) >= maxUnanswered {
					return fmt.Errorf("gave up after %d lookups failed", maxUnanswered)
				}
			}
			return ctx.Err()
		})
		return ctx.Err()
	})
	if err := cmp.Or(lookups.Wait(), err); err != nil || a.counts.Unanswered == 0 {
		return err
	}
	return fmt.Errorf("%d of the lookups failed", a.counts.Unanswered)
}

// reconcile names a difference only if the enrollment was the same before and
// after the provider answered.
func (a *auditor) reconcile(ctx context.Context, pace *rate.Limiter, e record) error {
	for range maxLooks {
		report, err := a.lookUp(ctx, pace, e)
		if err != nil {
			return err
		}
		differences := e.differences(report)
		if len(differences) == 0 {
			return nil
		}
		// Read first, so that a webhook that ends in between shows as a new version.
		_, noticed, err := mongodb.FindOne[struct{}](ctx, a.DB.Collection(processor.WebhooksCollection), op("$and", lease.Scheduled, bson.M{"enrollment_id": e.ID}))
		if err != nil {
			return err
		}
		latest, found, err := mongodb.FindOne[enrollment.Enrollment](ctx, a.DB.Collection(enrollment.Collection), bson.M{"_id": e.ID, "learner_id": e.LearnerID})
		if !found {
			return cmp.Or(err, errors.New("it is gone from the database"))
		}
		if latest.Version == e.Version {
			a.judgeDifferences(e, differences, noticed || !e.Lease.DueAt.IsZero() || e.Flags.Has(payment.Unresolved))
			return nil
		}
		e = record{latest}
	}
	a.count(&a.counts.Settling)
	return nil
}

// judgeDifferences excuses only sums that are not recorded yet, and only while a
// worker or staff will ask again. Nothing will mend a sum that is recorded wrongly.
func (a *auditor) judgeDifferences(e record, differences []difference, watched bool) {
	settling := false
	for _, d := range differences {
		if watched && d.recorded == (money.Money{}) {
			settling = true
			continue
		}
		a.report("provider_"+string(d.kind), fmt.Sprintf("%s provider=%q id=%q", e.subject(), e.Charge.Gateway, d.id), plain(d.reported), plain(d.recorded))
	}
	if settling {
		a.count(&a.counts.Settling)
	}
}

func (a *auditor) lookUp(ctx context.Context, pace *rate.Limiter, e record) (gateway.Report, error) {
	i := slices.IndexFunc(a.Providers.Gateways, func(g gateway.PaymentGateway) bool { return g.Name() == e.Charge.Gateway })
	if i < 0 {
		return gateway.Report{}, fmt.Errorf("the settings have no key for its provider, %q", e.Charge.Gateway)
	}
	if err := pace.Wait(ctx); err != nil {
		return gateway.Report{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, a.Providers.Timeout)
	defer cancel()
	report, err := a.Providers.Gateways[i].Lookup(ctx, e.ForAudit(e.Description()))
	// A report that may lack sums cannot show that none is unrecorded.
	return report, cmp.Or(err, report.Incomplete)
}

func (e record) differences(report gateway.Report) (all []difference) {
	for _, m := range e.Unrecorded(report) {
		all = append(all, difference{kind: m.Kind, id: m.ID, reported: m.Amount})
	}
	for _, m := range e.Movements {
		if reported, stated := reportedSum(report, m); stated && reported != m.Amount {
			all = append(all, difference{m.Kind, m.ID, reported, m.Amount})
		}
	}
	return all
}

// reportedSum is what a report says of a recorded movement. Only its list of
// receipts is complete, so silence about any other sum says nothing.
func reportedSum(report gateway.Report, m payment.Movement) (sum money.Money, stated bool) {
	among := func(sums []gateway.Receipt) money.Money {
		if i := slices.IndexFunc(sums, func(r gateway.Receipt) bool { return r.ID == m.ID }); i >= 0 {
			return sums[i].Amount
		}
		return money.Money{}
	}
	switch m.Kind {
	case payment.KindPayment:
		return among(report.Receipts), true
	case payment.KindReversal:
		sum = among(report.Reversals).Negated()
	case payment.KindReversalReturned:
		sum = among(report.Reinstated)
	case payment.KindRefund:
		if i := slices.IndexFunc(report.Refunds, func(r gateway.RefundReport) bool { return r.ID == m.ID }); i >= 0 {
			sum = report.Refunds[i].Amount.Negated()
		}
	}
	return sum, sum.Cents != 0
}

// plain gives a sum as it is stored, which is how it will be searched for.
func plain(m money.Money) string {
	if m == (money.Money{}) {
		return "nothing"
	}
	return fmt.Sprintf("%d %s", m.Cents, m.Currency)
}
