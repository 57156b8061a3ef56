// Package processor drives payments at their providers: it charges, recovers,
// refunds and acts on webhooks.
//
// Invariants:
//   - A payment is committed before its provider hears of it, and no provider is
//     called inside a transaction.
//   - Only the holder of the lease tells a provider to do anything.
//   - A failed call means unknown. Recovery asks first, and resends only where the
//     provider is known to deduplicate.
//   - Whatever a provider reports is settled by payment.Apply, and saved by the
//     Store together with all that it means for the sale.
package processor

import (
	"context"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/history"
	"github.com/sekali-dev/sekali/internal/lease"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/payment"
)

// Record is the part of a sale's document that the processor may change.
type Record struct {
	payment.Payment `bson:",inline"`
	Lease           lease.Lease `bson:"lease"`
}

// PaymentRecord lets a sale that embeds a Record be a Sale.
func (r Record) PaymentRecord() Record { return r }

// Filter names the learner too, so that a sharded cluster asks one shard.
func (r Record) Filter() bson.M { return bson.M{"_id": r.ID, "learner_id": r.LearnerID} }

// CurrentLease is the lease as this version of the record has it.
func (r Record) CurrentLease() lease.Lease { return r.Lease }

// Wake has the worker look no later than the given time. A holder, if there is
// one, sets the next look itself when it is done.
func (r *Record) Wake(by time.Time) {
	if r.Lease.Holder != "" {
		return
	}
	if due := r.Lease.DueAt; !due.IsZero() && due.Before(by) {
		by = due
	}
	r.schedule(by)
}

// schedule leaves the lease free, and due at the given time or never.
func (r *Record) schedule(at time.Time) {
	r.Lease = lease.Lease{DueAt: at, Routine: !at.IsZero() && !r.Urgent()}
}

// Sale is a stored document that has a Record inline.
type Sale interface {
	lease.Record
	PaymentRecord() Record
	// Description is what the payer sees at the provider.
	Description() string
}

// Store is the owner of the sales. Its methods give the sale as last known, also
// with an error.
type Store[S Sale] interface {
	// Reload reads the stored version.
	Reload(context.Context, S) (S, error)
	// UpdatePayment saves an edit. If somebody else saved first, it makes the edit
	// again on their version, so the edit must change nothing the second time.
	UpdatePayment(ctx context.Context, sale *S, edit func(*Record)) error
}

// Config is what a Processor is made from.
type Config struct {
	DB *mongodb.DB
	// Balance takes the payments whose method is the learner's wallet.
	Balance gateway.PaymentGateway
	// Gateways are every provider that a stored payment may name. New payments
	// go to the first.
	Gateways []gateway.PaymentGateway
	// CallsPerSecond is the budget of background requests, by gateway. One that has
	// none is not paced.
	CallsPerSecond map[string]float64
	lease.Config
}

// Processor sees payments through. Any number of them may share a database.
type Processor[S Sale] struct {
	cfg       Config
	store     Store[S]
	providers map[string]provider

	sales, webhooks *mongo.Collection
	saleLeases      *lease.Leases[S]
	webhookLeases   *lease.Leases[webhook]
}

// New returns a Processor for the sales in a collection.
func New[S Sale](cfg Config, sales *mongo.Collection, store Store[S]) *Processor[S] {
	webhooks := cfg.DB.Collection(WebhooksCollection)
	return &Processor[S]{
		cfg: cfg, store: store, providers: newProviders(cfg), sales: sales, webhooks: webhooks,
		saleLeases:    lease.On[S](sales, "payment", cfg.Config),
		webhookLeases: lease.On[webhook](webhooks, "webhook", cfg.Config),
	}
}

func (p *Processor[S]) stamp(by string) history.Stamp {
	return history.Stamp{Time: p.cfg.Now(), By: by}
}

// leaveToWorker logs the failure, if any, of a step on a committed sale. The sale
// as it stands is still a true answer, and it will fall due again.
func (p *Processor[S]) leaveToWorker(ctx context.Context, sale S, err error) {
	if err != nil {
		p.cfg.Logger.WarnContext(ctx, "left to the worker", "enrollment_id", sale.PaymentRecord().ID, "error", err)
	}
}

// forGateway is not inlined, for the same reason as [holder.payment].
//
//go:noinline
func forGateway(sale Sale) gateway.Payment {
	return sale.PaymentRecord().ForGateway(sale.Description())
}
