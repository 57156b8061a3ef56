package bench

import (
	"context"
	"crypto/rand"
	"fmt"
	mathrand "math/rand/v2"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"github.com/sekali-dev/sekali/internal/dev/token"
	"github.com/sekali-dev/sekali/internal/journal"
)

const (
	learnerCount = 10_000
	replayedKeys = 2_000
	priceCents   = 25_000_000
	replyTimeout = time.Minute
)

var tokens = token.Issuer{Secret: rand.Text() + rand.Text(), Issuer: "bench", Audience: "sekali"}

func bearer(subject string, roles ...string) string {
	return "Bearer " + tokens.Mint(subject, time.Now().Add(24*time.Hour), roles...)
}

func learnerID(n int) string { return fmt.Sprint("learner-", n) }

func mintLearners() []string {
	headers := make([]string, learnerCount)
	for n := range headers {
		headers[n] = bearer(learnerID(n))
	}
	return headers
}

// load is a fixed number of clients, each of which waits for its last answer.
type load struct {
	*run
	server           *server
	clients, courses int
	// next is what the client of that number sends next.
	next func(client int) request
	// once says that no learner may buy a course twice. sales then counts the purchases.
	once  bool
	sales atomic.Int64
}

func (r *run) newLoad(srv *server, clients, courses int) *load {
	l := &load{run: r, server: srv, clients: clients, courses: courses}
	l.next = func(int) request { return l.newPurchase() }
	return l
}

func (l *load) newPurchase() request {
	learner, course := mathrand.N(learnerCount), mathrand.N(l.courses)
	if l.once {
		learner, course = nthSale(int(l.sales.Add(1)), l.courses)
	}
	return request{
		method: http.MethodPost, path: "/api/enrollments", authorization: l.authorization(learner),
		body: fmt.Appendf(nil, `{"course_id":"course-%d","amount_cents":%d,"idempotency_key":"%s","payment_method":{"type":"card","token":"tok_visa"}}`,
			course, priceCents, uuid.NewString()),
	}
}

// nthSale never repeats a pair. Once the learners have every course, others take their place.
func nthSale(n, courses int) (learner, course int) {
	lap := n / learnerCount
	return n%learnerCount + lap/courses*learnerCount, (n%learnerCount + lap) % courses
}

func (r *run) authorization(learner int) string {
	if learner < learnerCount {
		return r.learners[learner]
	}
	return bearer(learnerID(learner))
}

// each runs work for n clients at once, each on a connection of its own.
func (l *load) each(ctx context.Context, n int, work func(i int, c *client) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for i := range n {
		group.Go(func() error {
			c, err := dial(l.server.url)
			if err != nil {
				return err
			}
			// The context ends with the first failure, or when all are done.
			context.AfterFunc(ctx, func() { _ = c.conn.Close() })
			return work(i, c)
		})
	}
	return group.Wait()
}

// prepare makes the courses, and the enrollments that the scenario starts with.
func (l *load) prepare(ctx context.Context, s side, replay bool) error {
	var limits string
	if s.seats > 0 {
		limits = fmt.Sprint(`,"seats":`, s.seats)
	}
	if l.once = s.once; s.once {
		limits += `,"repurchase":"once"`
	}
	err := l.each(ctx, l.courses, func(n int, c *client) error {
		terms := fmt.Appendf(nil, `{"title":"Course %d","price_cents":%d%s}`, n, priceCents, limits)
		return c.create(request{method: http.MethodPut, path: fmt.Sprint("/api/courses/course-", n), authorization: bearer(fmt.Sprint("admin-", n), "admin"), body: terms})
	})
	switch {
	case err != nil:
		return fmt.Errorf("create a course: %w", err)
	case s.stored > 0:
		return l.fill(ctx, s.stored, func(journal.Row) {})
	case !replay:
		return nil
	}
	replays := make([]request, replayedKeys)
	for i := range replays {
		replays[i] = l.newPurchase()
	}
	l.next = func(int) request { return replays[mathrand.N(len(replays))] }
	return l.each(ctx, l.clients, func(i int, c *client) (err error) {
		for ; i < len(replays) && err == nil; i += l.clients {
			err = c.create(replays[i])
		}
		return err
	})
}

// turn returns answers per second, and how long each took.
func (l *load) turn(ctx context.Context, length time.Duration) (float64, []time.Duration, error) {
	latencies, start := make([][]time.Duration, l.clients), time.Now()
	err := l.each(ctx, l.clients, func(i int, c *client) error {
		for time.Since(start) < length {
			p := l.next(i)
			sent := time.Now()
			if err := c.create(p); err != nil {
				return err
			}
			latencies[i] = append(latencies[i], time.Since(sent))
		}
		return nil
	})
	all := slices.Concat(latencies...)
	return float64(len(all)) / time.Since(start).Seconds(), all, err
}
