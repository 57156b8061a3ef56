package chaos

import (
	"context"
	"math/rand/v2"
	"net/http"
	"regexp"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sekali-dev/sekali/internal/dev/sim"
)

const (
	courierPause    = 100 * time.Millisecond
	maxDeliveries   = 16
	webhooksPerTrip = 2
	webhookRetries  = 3
	webhookCopies   = 3
	// One webhook in promptOneIn goes at once, and races the reply to its charge. That
	// race costs a sale several more writes, so the others take webhookLag, as real ones do.
	promptOneIn = 4
	webhookLag  = time.Second
)

// courier is how webhooks are being mistreated at the moment.
type courier struct{ drop, repeat, reorder atomic.Bool }

type parcel struct {
	sender string
	posted time.Time
	sim.Webhook
}

// deliverWebhooks carries the simulators' webhooks to the instances until ctx ends.
func (w *world) deliverWebhooks(ctx context.Context) {
	queues := map[string]*sim.Webhooks{"whatsapp": &w.whatsApp.Webhooks}
	for name, provider := range w.providers {
		queues[name] = &provider.Shared().Webhooks
	}
	var deliveries errgroup.Group
	deliveries.SetLimit(maxDeliveries)
	defer func() { _ = deliveries.Wait() }()

	var held, lagging, due []parcel
	for pause(ctx, courierPause) {
		for sender, queue := range queues {
			for _, webhook := range queue.Take() {
				switch p := (parcel{sender, time.Now(), webhook}); {
				case w.courier.drop.Load():
					w.lose(p, "webhooks dropped")
				case w.courier.reorder.Load():
					w.effects.add("webhooks reordered", 1)
					held = append(held, p)
				case w.courier.repeat.Load():
					w.effects.add("webhooks repeated", 1)
					for range webhookCopies {
						due = append(due, p)
					}
				case rand.IntN(promptOneIn) == 0:
					due = append(due, p)
				default:
					lagging = append(lagging, p)
				}
			}
		}
		for ; len(lagging) > 0 && time.Since(lagging[0].posted) >= webhookLag; lagging = lagging[1:] {
			due = append(due, lagging[0])
		}
		// What was held back goes after what came later, and newest first.
		for ; len(held) > 0 && !w.courier.reorder.Load(); held = held[:len(held)-1] {
			due = append(due, held[len(held)-1])
		}
		// Waiting here for a free carrier would let a fault pass without touching a webhook.
		for len(due) > 0 {
			load := due[:min(len(due), webhooksPerTrip)]
			started := deliveries.TryGo(func() error {
				for _, p := range load {
					w.deliver(ctx, p)
				}
				return nil
			})
			if !started {
				break
			}
			due = due[len(load):]
		}
	}
}

// deliver tries the instances in turn, and then gives up, as providers do.
func (w *world) deliver(ctx context.Context, p parcel) {
	first := rand.IntN(len(w.instances))
	for i := range webhookRetries {
		attempt, stop := context.WithTimeout(ctx, gatewayTimeout)
		status, _ := p.Deliver(attempt, "http://"+w.instances[(first+i)%len(w.instances)].Address+"/webhooks/"+p.sender)
		stop()
		if status == http.StatusOK || ctx.Err() != nil {
			return
		}
	}
	w.lose(p, "webhooks given up")
}

// onlyWord matches the webhooks of chargebacks, of Snap's transactions that no order
// id finds, and of Xendit's challenges that lapsed. No polling makes up for those, so
// the promise rests on the provider's own retries.
var onlyWord = regexp.MustCompile(`"chargeback"|dispute\.|"transaction_id":"A1|payment_request\.expiry`)

func (w *world) lose(p parcel, effect string) {
	if !onlyWord.Match(p.Body) {
		w.effects.add(effect, 1)
		return
	}
	w.effects.add("retries of webhooks that alone tell of their money", 1)
	w.providers[p.sender].Shared().Webhooks.Add(p.Webhook)
}
