package chaos

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
)

const (
	priceCents = 100_000_00
	// openCourses are several, because a frozen instance stalls the one it has locked.
	openCourses = 4
	learners    = 5000
	wallets     = 64
	// A limited course and a limited voucher are on offer for offerSpan intents
	// each, so that some last seat is being fought over all through the run.
	offers     = 32
	offerSpan  = 320
	offerLimit = 10
	// errandsPerLine keeps the lines busy while some clients wait to retry.
	errandsPerLine = 3
	maxSetups      = 16
	phone          = "+6281234567890"
)

// crowd is the clients, and their notes.
type crowd struct {
	*world
	client *http.Client
	// lines bounds the requests in flight.
	lines    *semaphore.Weighted
	accounts [wallets]string
	begun    atomic.Int64
	members  atomic.Int64

	mu      sync.Mutex
	intents []*intent
}

func newCrowd(w *world) *crowd {
	transport := &http.Transport{MaxIdleConnsPerHost: w.Clients}
	w.closers = append(w.closers, transport.CloseIdleConnections)
	return &crowd{world: w, lines: semaphore.NewWeighted(int64(w.Clients)), client: &http.Client{Transport: transport, Timeout: clientTimeout}}
}

func learner(n int) string { return fmt.Sprint("learner-", n) }

// repurchase has one course in four bought once.
func repurchase(course int) string {
	if course%4 == 1 {
		return "once"
	}
	return "allowed"
}

// offer numbers the limited course, the voucher and the shelf that are on offer now.
func (c *crowd) offer() int64 { return c.begun.Load() / offerSpan % offers }

// prepare makes the courses, vouchers and wallets through the API.
func (c *crowd) prepare(ctx context.Context) error {
	var setups errgroup.Group
	setups.SetLimit(maxSetups)
	setUp := func(owner, role, method, path string, body object, account *string) {
		setups.Go(func() error {
			a := c.retry(ctx, &intent{owner: owner, role: role, key: uuid.NewString(), method: method, path: path, body: body}, 0)
			if !a.acknowledged() {
				return fmt.Errorf("set up with %s %s: %v", method, path, a)
			}
			*account = a.Account
			return nil
		})
	}
	admin := func(method, path string, body object) { setUp("admin-1", "admin", method, path, body, new(string)) }
	for i := range openCourses {
		admin(http.MethodPut, fmt.Sprint("/api/courses/open-", i), object{"title": "Open", "price_cents": priceCents, "repurchase": repurchase(i)})
	}
	for i := range offers {
		admin(http.MethodPut, fmt.Sprint("/api/courses/limited-", i), object{"title": "Limited", "price_cents": priceCents, "seats": offerLimit, "repurchase": repurchase(i)})
		admin(http.MethodPost, "/api/vouchers", object{"code": fmt.Sprint("HALFOFF", i), "percent_off": 50, "max_uses": offerLimit})
	}
	for i := range wallets {
		setUp(learner(i), "", http.MethodGet, "/api/wallet", nil, &c.accounts[i])
	}
	// A bundle's parts must exist before it does.
	for _, courses := range []func(shelf) map[string]object{shelf.parts, shelf.bundles} {
		if err := setups.Wait(); err != nil || c.Naive {
			return err
		}
		for i := range int64(offers) {
			for id, terms := range courses(shelfOf(i)) {
				terms["title"], terms["price_cents"] = id, priceCents
				admin(http.MethodPut, "/api/courses/"+id, terms)
			}
		}
	}
	return setups.Wait()
}

// run starts errands until loading ends, and returns when the last is over.
func (c *crowd) run(ctx, loading context.Context) {
	var clients sync.WaitGroup
	var errands atomic.Uint64
	for range errandsPerLine * c.Clients {
		clients.Go(func() {
			for loading.Err() == nil {
				// An errand's choices depend on the seed and its number alone.
				errand{c, rand.New(rand.NewPCG(c.seed, errands.Add(1)))}.run(ctx, loading)
			}
		})
	}
	clients.Wait()
}

// errand is one intent and whatever follows from its answer.
type errand struct {
	*crowd
	random *rand.Rand
}

func (e errand) chance(percent int) bool { return e.random.IntN(100) < percent }

func (e errand) run(ctx, loading context.Context) {
	from := e.random.IntN(wallets)
	to := e.accounts[(from+1+e.random.IntN(wallets-1))%wallets]
	cents := (1 + e.random.Int64N(8)) * priceCents / 4
	switch roll := e.random.IntN(100); {
	case e.Naive, roll < 36:
		e.buy(ctx, byCard, learner(e.random.IntN(learners)))
	case roll < 45:
		// A member makes many intents, so these few errands are about a third of the load.
		e.join(ctx, loading)
	case roll < 58:
		e.buy(ctx, byPage, learner(e.random.IntN(learners)))
	case roll < 66:
		e.buy(ctx, byQRIS, learner(e.random.IntN(learners)))
	case roll < 75:
		e.buy(ctx, byBalance, learner(from))
	case roll < 84:
		// Wallets start empty, so credits are large enough for most spending to succeed.
		cents *= 4
		e.do(ctx, &intent{
			kind: credit, owner: "finance-1", role: "finance", cents: cents, to: to,
			path: "/api/wallets/" + to + "/credits", body: object{"amount_cents": cents, "reason": "Top-up"},
		})
	case roll < 97:
		e.do(ctx, &intent{
			kind: transfer, owner: learner(from), cents: cents, to: to,
			path: "/api/transfers", body: object{"recipient_account": to, "amount_cents": cents},
		})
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
	it.method, it.twins, it.quitter = http.MethodPost, e.chance(10) && !e.Naive, e.chance(15)
	e.begun.Add(1)
	e.mu.Lock()
	e.intents = append(e.intents, it)
	e.mu.Unlock()
	return e.pursue(ctx, it, e.random)
}
