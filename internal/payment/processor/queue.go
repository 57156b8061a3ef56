package processor

import (
	"context"
	"maps"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/lease"
	"github.com/sekali-dev/sekali/internal/metrics"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

const queueIndex = "due_by_provider"

// QueueIndexes let each queue find its next job without reading another's.
func QueueIndexes(sales string) []mongodb.Index {
	return []mongodb.Index{
		{Collection: sales, Name: queueIndex, Keys: []string{"payment.gateway", "lease.routine", "lease.due_at"}, Partial: lease.Scheduled, Hinted: true},
		{Collection: WebhooksCollection, Name: queueIndex, Keys: []string{"provider", "lease.due_at"}, Partial: lease.Scheduled, Hinted: true},
	}
}

// Queue is one line of background work. Each needs a worker of its own, so that
// neither a provider that hangs nor a backlog of polls delays any other work.
type Queue struct {
	Name string
	// RunOnce is one pass. It returns how many jobs it ran.
	RunOnce func(context.Context) (int, error)
}

// Queues are each provider's webhooks, unknown outcomes and routine polls.
func (p *Processor[S]) Queues() (queues []Queue) {
	names := slices.Sorted(maps.Keys(p.providers))
	// The rest is the work of providers that are no longer configured, and webhooks
	// of format 1, which name none.
	rest := bson.M{"$nin": names}
	queues = append(queues, newQueue("other webhooks", p.webhookLeases, bson.M{"provider": rest}, nil, p.adopt))
	for _, name := range names {
		budget := p.providers[name].budget
		if p.providers[name].notifier != nil {
			queues = append(queues, newQueue(name+" webhooks", p.webhookLeases, bson.M{"provider": name}, budget.Urgent(), p.actOn))
		}
		queues = append(queues,
			newQueue(name+" recovery", p.saleLeases, bson.M{"payment.gateway": name, "lease.routine": nil}, budget.Urgent(), p.recoverDue),
			newQueue(name+" polls", p.saleLeases, bson.M{"payment.gateway": name, "lease.routine": true}, budget.Routine(), p.recoverDue))
	}
	return append(queues, newQueue("other recovery", p.saleLeases, bson.M{"payment.gateway": rest}, nil, p.recoverDue))
}

func newQueue[T lease.Record](name string, leases *lease.Leases[T], only bson.M, gate lease.Gate, job lease.Job[T]) Queue {
	return Queue{name, func(ctx context.Context) (int, error) {
		return leases.RunDue(ctx, lease.Queue{Only: only, Index: queueIndex, Gate: gate}, job)
	}}
}

// adopt hands a webhook of format 1 to its provider's queue, and so to its budget.
func (p *Processor[S]) adopt(ctx context.Context, hold *lease.Hold[webhook]) error {
	if hold.Record.Provider != "" {
		return p.actOn(ctx, hold)
	}
	sale, err := p.saleOf(ctx, hold.Record)
	if err != nil {
		return err
	}
	return hold.Release(ctx, p.cfg.Now(), bson.M{"provider": sale.PaymentRecord().Charge.Gateway})
}

func (p *Processor[S]) recoverDue(ctx context.Context, hold *lease.Hold[S]) error {
	p.leaveToWorker(ctx, hold.Record, p.recovery(metrics.ByWorker)(ctx, hold))
	return nil
}
