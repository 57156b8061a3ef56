package processor

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/lease"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

const (
	// WebhooksCollection holds webhooks from their arrival until webhookRetention
	// after they were acted on.
	WebhooksCollection = "webhooks"
	// webhookRetention is well past any provider's last retry.
	webhookRetention = 30 * 24 * time.Hour
)

// WebhookIndexes tend the stored webhooks.
var WebhookIndexes = []mongodb.Index{
	{Collection: WebhooksCollection, Name: "retention", Keys: []string{"delete_at"}, Expires: true},
	lease.DueIndex(WebhooksCollection),
}

// webhook is a stored Notice. The body is not kept: it can hold card tokens.
type webhook struct {
	ID         string         `bson:"_id"`
	Provider   string         `bson:"provider"`
	SaleID     string         `bson:"enrollment_id"`
	Notice     gateway.Notice `bson:"notice"`
	ReceivedAt time.Time      `bson:"received_at"`
	// Applied is set once the webhook has led to news. Until then a repeat is
	// acted on again.
	Applied bool        `bson:"applied"`
	Lease   lease.Lease `bson:"lease"`
}

func (w webhook) Filter() bson.M            { return bson.M{"_id": w.ID} }
func (w webhook) CurrentLease() lease.Lease { return w.Lease }

// Arrival is what a genuine webhook turned out to be.
type Arrival int

// A Foreign webhook is about none of our orders.
const (
	Fresh Arrival = iota
	Duplicate
	Foreign
)

// ReceiveWebhook verifies and stores a provider's event, then tries to act on it.
// A nil error means that the provider need not send it again.
func (p *Processor[S]) ReceiveWebhook(ctx context.Context, name string, header http.Header, body []byte) (arrival Arrival, err error) {
	provider := p.providers[name]
	if provider.notifier == nil {
		return arrival, fault.New(fault.NotFound, "No provider of that name is configured to send webhooks.")
	}
	notice, err := provider.notifier.ReadWebhook(header, body)
	if err != nil {
		return arrival, err
	}
	// A sale is committed before its provider hears of it, so an event that
	// matches none is about another of the merchant's systems.
	sale, ours, err := p.findNoticed(ctx, name, notice)
	if err != nil || !ours {
		return Foreign, err
	}
	r := sale.PaymentRecord()
	if r.AlreadyKnows(notice) {
		return Duplicate, nil
	}

	ctx = context.WithoutCancel(ctx)
	w := webhook{
		ID: idempotency.Fingerprint(name, r.ID, notice.EventID), Provider: name, SaleID: r.ID,
		Notice: notice, ReceivedAt: p.cfg.Now(), Lease: p.webhookLeases.New(),
	}
	if _, err = p.webhooks.InsertOne(ctx, w); mongo.IsDuplicateKeyError(err) {
		var claimed bool
		if w, claimed, err = p.webhookLeases.Claim(ctx, bson.M{"_id": w.ID, "applied": false}); !claimed {
			return Duplicate, err
		}
		arrival = Duplicate
	} else if err != nil {
		return arrival, fmt.Errorf("store webhook: %w", err)
	}
	_, err = p.webhookLeases.Run(ctx, w, p.actAtOnce(provider))
	p.leaveToWorker(ctx, sale, err)
	return arrival, nil
}

// actAtOnce spares the learner the wait for a worker, if the provider can be asked.
func (p *Processor[S]) actAtOnce(provider provider) lease.Job[webhook] {
	return func(ctx context.Context, hold *lease.Hold[webhook]) error {
		if provider.budget.Paused() {
			return hold.Release(ctx, p.cfg.Now(), nil)
		}
		// With no slot free, the webhook falls due when its lease runs out.
		slot := p.slotAt(provider.Name())
		if err := slot.Acquire(); err != nil {
			return err
		}
		defer slot.Close()
		return p.actOn(ctx, hold)
	}
}

// findNoticed prefers our own reference to the provider's id.
func (p *Processor[S]) findNoticed(ctx context.Context, provider string, notice gateway.Notice) (sale S, found bool, err error) {
	for _, id := range []string{notice.Reference, notice.ProviderID} {
		if id != "" && !found && err == nil {
			sale, found, err = mongodb.FindSurely[S](ctx, p.sales, bson.M{"payment.known_as": id, "payment.gateway": provider})
		}
	}
	return sale, found, err
}

// WebhookBacklog describes the webhooks that are still being acted on.
func (p *Processor[S]) WebhookBacklog() mongodb.Backlog {
	return mongodb.Backlog{Kind: "webhooks", Collection: p.webhooks, Match: lease.Scheduled, Since: "$received_at"}
}
