package chaos

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/google/uuid"
	"golang.org/x/sync/semaphore"
)

const (
	priceCents = 100_000_00
	// openCourses are several, because a frozen instance stalls the one it has locked.
	openCourses = 16
	// So many learners and wallets are in use at once. Others take their places with each
	// offer, or in a long run everybody would already own what is sold once.
	learners            = 5000
	newLearnersPerOffer = 100
	wallets             = 64
	// A limited course and a limited voucher are on offer for offerSpan intents
	// each, so that some last seat is being fought over all through the run.
	offerSpan  = 320
	offerLimit = 10
	// expectedRate, in intents a second, sizes the offers of a load that ends by the clock.
	// A faster one goes round them again.
	expectedRate = 150
	// errandsPerLine keeps the lines busy while some clients wait to retry.
	errandsPerLine = 3
	plainIntents   = "intents that were plain sales or transfers"
	phone          = "+6281234567890"
)

// crowd is the clients, and their notes.
type crowd struct {
	*world
	client *http.Client
	// lines bounds the requests in flight.
	lines    *semaphore.Weighted
	offers   int64
	accounts []string
	// begun counts the intents, and plain those of them that are plain.
	begun, plain atomic.Int64
	// capped is the first offer whose late limit nobody has yet begun to set.
	capped  atomic.Int64
	lagging atomic.Bool
	members atomic.Int64

	mu      sync.Mutex
	intents []*intent
}

func newCrowd(w *world) *crowd {
	transport := &http.Transport{MaxIdleConnsPerHost: w.Clients}
	w.closers = append(w.closers, transport.CloseIdleConnections)
	expected := cmp.Or(int(w.Duration.Seconds())*expectedRate, w.Intents)
	offers := int64(expected*(100-w.PlainPercent)/100/offerSpan + 1)
	return &crowd{world: w, offers: offers, accounts: make([]string, wallets+offers), lines: semaphore.NewWeighted(int64(w.Clients)), client: &http.Client{Transport: transport, Timeout: clientTimeout}}
}

func learner(n int) string { return fmt.Sprint("learner-", n) }

// offer numbers the limited course, the voucher and the shelf that are on offer now.
func (c *crowd) offer() int64 { return c.varied() / offerSpan % c.offers }

// varied counts the intents that are not plain.
func (c *crowd) varied() int64 { return max(0, c.begun.Load()-c.plain.Load()) }

// run starts errands until loading ends, and returns when the last is over.
func (c *crowd) run(ctx, loading context.Context) {
	var clients sync.WaitGroup
	var errands atomic.Uint64
	// A load that ends by the clock has no time to give away.
	if c.Duration == 0 {
		clients.Go(func() { c.watchLag(loading) })
	}
	for range errandsPerLine * c.Clients {
		clients.Go(func() {
			for ; loading.Err() == nil; c.awaitWorkers(loading) {
				if 100*c.plain.Load() < int64(c.PlainPercent)*c.begun.Load() {
					errand{c, newRandom(^c.seed, uint64(c.plain.Add(1)))}.runPlain(ctx)
					continue
				}
				// An errand's choices depend on the seed and its number alone.
				errand{c, newRandom(c.seed, errands.Add(1))}.run(ctx, loading)
			}
		})
	}
	clients.Wait()
}

func newRandom(seed, stream uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, stream)) }

// errand is one intent and whatever follows from its answer.
type errand struct {
	*crowd
	random *rand.Rand
}

// fork is for a goroutine of the errand's.
func (e errand) fork() errand { return errand{e.crowd, newRandom(e.random.Uint64(), 0)} }

func (e errand) chance(percent int) bool { return e.random.IntN(100) < percent }

func (e errand) anyLearner() string {
	return learner(int(e.offer())*newLearnersPerOffer + e.random.IntN(learners))
}

// twoWallets picks one wallet's owner, and another's account.
func (e errand) twoWallets() (owner, account string) {
	first, from := int(e.offer()), e.random.IntN(wallets)
	return learner(first + from), e.accounts[first+(from+1+e.random.IntN(wallets-1))%wallets]
}

func (e errand) transfer(ctx context.Context, owner, to string, cents int64) {
	e.do(ctx, &intent{
		kind: transfer, owner: owner, cents: cents, to: to,
		path: "/api/transfers", body: object{"recipient_account": to, "amount_cents": cents},
	})
}

// runPlain makes one intent of the kinds that most of a business's are.
func (e errand) runPlain(ctx context.Context) {
	e.effects.add(plainIntents, 1)
	if e.chance(50) {
		owner, to := e.twoWallets()
		e.transfer(ctx, owner, to, (1+e.random.Int64N(8))*priceCents/100)
		return
	}
	it := newOrder(e.anyLearner(), e.openCourse())
	it.payBy(byCard)
	e.do(ctx, it)
}

func (e errand) run(ctx, loading context.Context) {
	e.limitIfDue(ctx)
	owner, to := e.twoWallets()
	cents := (1 + e.random.Int64N(8)) * priceCents / 4
	switch roll := e.random.IntN(100); {
	case e.Naive, roll < 35:
		e.buy(ctx, byCard, e.anyLearner())
	case roll < 36:
		e.hoard(ctx)
	case roll < 45:
		// A member makes many intents, so these few errands are about a third of the load.
		e.join(ctx, loading)
	case roll < 58:
		e.buy(ctx, byPage, e.anyLearner())
	case roll < 66:
		e.buy(ctx, byQRIS, e.anyLearner())
	case roll < 75:
		e.buy(ctx, byBalance, owner)
	case roll < 84:
		// Wallets start empty, so credits are large enough for most spending to succeed.
		cents *= 4
		e.do(ctx, &intent{
			kind: credit, owner: "finance-1", role: "finance", cents: cents, to: to,
			path: "/api/wallets/" + to + "/credits", body: object{"amount_cents": cents, "reason": "Top-up"},
		})
	case roll < 97:
		e.transfer(ctx, owner, to, cents)
	default:
		// The key in the text lets the checker tie a billed message to its intent.
		key := uuid.NewString()
		e.do(ctx, &intent{
			kind: message, owner: "support-1", role: "support", key: key,
			path: "/api/notifications", body: object{"phone": phone, "template": "reminder", "parameters": []string{key}},
		})
	}
}

// do notes the intent and pursues it.
func (e errand) do(ctx context.Context, it *intent) answer {
	if it.key == "" {
		it.key = uuid.NewString()
	}
	// The naive design would only time out on twins, which shows nothing new.
	it.method, it.twins, it.quitter = cmp.Or(it.method, http.MethodPost), e.chance(10) && !e.Naive, e.chance(15)
	e.begun.Add(1)
	e.mu.Lock()
	e.intents = append(e.intents, it)
	e.mu.Unlock()
	return e.pursue(ctx, it, e.random)
}
