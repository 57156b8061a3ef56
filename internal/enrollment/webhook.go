package enrollment

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

const (
	// WebhooksCollection holds webhooks from their arrival until webhookRetention
	// after they were acted on.
	WebhooksCollection = "webhooks"
	// webhookRetention is well past any provider's last retry.
	webhookRetention = 30 * 24 * time.Hour
	// statusLag is how long a webhook whose news may be unseen is followed up, in case
	// the provider's status lags its event.
	statusLag = 8 * time.Minute
	// webhookPatience is how long a webhook is retried before it goes to staff.
	webhookPatience = 24 * time.Hour
)

// webhook is a stored Notice. The body is not kept: it can hold card tokens.
type webhook struct {
	ID           string         `bson:"_id"`
	EnrollmentID string         `bson:"enrollment_id"`
	Notice       gateway.Notice `bson:"notice"`
	ReceivedAt   time.Time      `bson:"received_at"`
	// Applied is set once the webhook has led to news. Until then a repeat is
	// acted on again.
	Applied bool          `bson:"applied"`
	Lease   mongodb.Lease `bson:"lease"`
}

// ReceiveWebhook verifies and stores a provider's event, then tries to act on it.
// A nil error means that the provider need not send it again.
func (s *Service) ReceiveWebhook(ctx context.Context, provider string, header http.Header, body []byte) (duplicate bool, err error) {
	g, _ := s.gateway(provider)
	notifier, ok := g.(gateway.Notifier)
	if !ok {
		return false, fault.New(fault.NotFound, "No provider of that name is configured to send webhooks.")
	}
	notice, err := notifier.ReadWebhook(header, body)
	if err != nil {
		return false, err
	}
	// An enrollment is committed before its provider hears of it, so an event that
	// matches none is about another of the merchant's systems.
	e, ours, err := s.findNoticed(ctx, provider, notice)
	if err != nil || !ours {
		return false, err
	}

	if e.alreadyKnows(notice) {
		return true, nil
	}

	ctx = context.WithoutCancel(ctx)
	w := webhook{
		ID: idempotency.Fingerprint(provider, e.ID, notice.EventID), EnrollmentID: e.ID,
		Notice: notice, ReceivedAt: s.cfg.Now(), Lease: s.webhooks.New(),
	}
	_, err = s.webhooks.Collection.InsertOne(ctx, w)
	if duplicate = mongo.IsDuplicateKeyError(err); duplicate {
		var claimed bool
		if w, claimed, err = s.webhooks.Claim(ctx, bson.M{"_id": w.ID, "applied": false}); !claimed {
			return true, err
		}
	} else if err != nil {
		return false, fmt.Errorf("store webhook: %w", err)
	}
	// With no line free, the webhook falls due when its lease runs out.
	hangUp, err := s.takeLine(provider)
	if err == nil {
		defer hangUp()
		err = s.actOn(ctx, w)
	}
	s.leaveToWorker(ctx, e, err)
	return duplicate, nil
}

// RunWebhooksOnce is one pass of the worker that follows up stored webhooks. It
// is apart from recovery so that a backlog of either cannot starve the other.
func (s *Service) RunWebhooksOnce(ctx context.Context) (int, error) {
	return s.webhooks.RunDue(ctx, s.actOn)
}

// findNoticed prefers our own reference to the provider's id.
func (s *Service) findNoticed(ctx context.Context, provider string, notice gateway.Notice) (Enrollment, bool, error) {
	for _, id := range []string{notice.Reference, notice.ProviderID} {
		if id == "" {
			continue
		}
		e, found, err := mongodb.FindSurely[Enrollment](ctx, s.enrollments, bson.M{"payment.known_as": id, "payment.gateway": provider})
		if found || err != nil {
			return e, found, err
		}
	}
	return Enrollment{}, false, nil
}

// actOn settles what a webhook points to, under the webhook's lease. It needs no
// lease on the enrollment, because it only reads from the provider.
func (s *Service) actOn(ctx context.Context, w webhook) error {
	e, err := s.Get(ctx, w.EnrollmentID)
	if err != nil {
		return err
	}
	applied, err := s.followNotice(ctx, e, w.Notice)
	// The news may be of the payment, and the event of its reversal.
	found := applied && !w.Notice.Outflow && w.Notice.RefundID == ""
	now := s.cfg.Now()
	switch age := now.Sub(w.ReceivedAt); {
	case err == nil && !found && age < statusLag && e.couldMiss(w.Notice):
		return s.webhooks.Release(ctx, w.ID, w.Lease, now.Add(mongodb.Spacing(3*age, s.cfg.Lease, statusLag)), nil)
	case err != nil && age < webhookPatience:
		s.leaveToWorker(ctx, e, err)
		return s.webhooks.Release(ctx, w.ID, w.Lease, now.Add(mongodb.Spacing(age/2, s.cfg.Lease/4, time.Hour)), nil)
	case err != nil:
		_, err := s.update(ctx, e, func(e *Enrollment) error {
			if !e.flagged(Unresolved) {
				e.flag(Unresolved, moment{now, bySystem}, "The provider sent a webhook that it would not confirm.")
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return s.webhooks.Release(ctx, w.ID, w.Lease, time.Time{}, bson.M{"applied": applied, "delete_at": now.Add(webhookRetention)})
}

// alreadyKnows reports whether a notice is about the arrival of a sum that is
// recorded, as a card's webhook is when the charge's reply came first.
func (e Enrollment) alreadyKnows(notice gateway.Notice) bool {
	return !e.couldMiss(notice) && slices.ContainsFunc(e.receipts(), func(m Movement) bool { return m.ID == notice.ProviderID })
}

// couldMiss reports whether a notice may be the only word of some money. A pending
// payment is polled for anyway.
func (e Enrollment) couldMiss(notice gateway.Notice) bool {
	return notice.Outflow || notice.RefundID != "" || !slices.Contains(e.Payment.KnownAs, notice.ProviderID) ||
		len(e.Movements) == 0 && e.Status != Pending
}

// followNotice fetches the payment's state and settles it, and reports whether
// that brought any news.
func (s *Service) followNotice(ctx context.Context, e Enrollment, notice gateway.Notice) (bool, error) {
	provider, err := s.gateway(e.Payment.Gateway)
	if err != nil {
		return false, err
	}
	payment := e.gatewayPayment()
	payment.Notice = notice
	call, cancel := context.WithTimeout(ctx, s.cfg.GatewayTimeout)
	defer cancel()
	report, err := provider.Lookup(call, payment)
	if err != nil {
		return false, fmt.Errorf("look up payment: %w", err)
	}
	if report.Status == gateway.NotFound {
		return false, errors.New("the provider does not yet show the payment that its webhook names")
	}
	settled, err := s.update(ctx, e, func(e *Enrollment) error {
		at := moment{s.cfg.Now(), byProvider}
		if e.apply(report, at); e.refund(Refund.pending) != nil {
			e.wake(at.time.Add(s.cfg.Lease))
		}
		return nil
	})
	return len(settled.History) > len(e.History), err
}
