package bench

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	mathrand "math/rand/v2"
	"net/http"
	"slices"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"github.com/sekali-dev/sekali/internal/dev/token"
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
	http             *http.Client
	clients, courses int
	// replays, if any, are sent instead of new purchases.
	replays []purchase
}

type purchase struct {
	authorization string
	body          []byte
}

func (r *run) newLoad(srv *server, clients, courses int) *load {
	client := &http.Client{Timeout: replyTimeout, Transport: &http.Transport{MaxIdleConnsPerHost: clients, DisableCompression: true}}
	return &load{run: r, server: srv, http: client, clients: clients, courses: courses}
}

func (l *load) newPurchase() purchase {
	return purchase{
		authorization: l.learners[mathrand.N(learnerCount)],
		body: fmt.Appendf(nil, `{"course_id":"course-%d","amount_cents":%d,"idempotency_key":"%s","payment_method":{"type":"card","token":"tok_visa"}}`,
			mathrand.N(l.courses), priceCents, uuid.NewString()),
	}
}

func (l *load) send(ctx context.Context, method, path, authorization string, body []byte) (status int, err error) {
	request, err := http.NewRequestWithContext(ctx, method, l.server.url+path, bytes.NewReader(body))
	if err != nil {
		return 0, err
	}
	request.Header = http.Header{"Authorization": {authorization}, "Content-Type": {"application/json"}}
	response, err := l.http.Do(request)
	if err != nil {
		return 0, err
	}
	defer func() { _ = response.Body.Close() }()
	_, err = io.Copy(io.Discard, response.Body)
	return response.StatusCode, err
}

func (l *load) try(ctx context.Context, p purchase) (status int, err error) {
	return l.send(ctx, http.MethodPost, "/api/enrollments", p.authorization, p.body)
}

func (l *load) buy(ctx context.Context, p purchase) error { return created(l.try(ctx, p)) }

func created(status int, err error) error {
	if err == nil && status != http.StatusCreated {
		err = fmt.Errorf("the server answered %d instead of 201", status)
	}
	return err
}

// prepare makes the courses, and the enrollments that the scenario starts with.
func (l *load) prepare(ctx context.Context, s side, replay bool) error {
	seats := "null"
	if s.seats > 0 {
		seats = fmt.Sprint(s.seats)
	}
	for n := range l.courses {
		terms := fmt.Appendf(nil, `{"title":"Course %d","price_cents":%d,"seats":%s}`, n, priceCents, seats)
		if err := created(l.send(ctx, http.MethodPut, fmt.Sprint("/api/courses/course-", n), bearer("admin", "admin"), terms)); err != nil {
			return fmt.Errorf("create a course: %w", err)
		}
	}
	if s.stored > 0 {
		return l.fill(ctx, s.stored)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(l.clients)
	for replay && len(l.replays) < replayedKeys {
		p := l.newPurchase()
		l.replays = append(l.replays, p)
		group.Go(func() error { return l.buy(ctx, p) })
	}
	return group.Wait()
}

// turn returns answers per second, and how long each took.
func (l *load) turn(ctx context.Context, length time.Duration) (float64, []time.Duration, error) {
	group, ctx := errgroup.WithContext(ctx)
	latencies, start := make([][]time.Duration, l.clients), time.Now()
	for c := range l.clients {
		group.Go(func() error {
			for time.Since(start) < length {
				p := l.next()
				sent := time.Now()
				if err := l.buy(ctx, p); err != nil {
					return err
				}
				latencies[c] = append(latencies[c], time.Since(sent))
			}
			return nil
		})
	}
	err := group.Wait()
	all := slices.Concat(latencies...)
	return float64(len(all)) / time.Since(start).Seconds(), all, err
}

func (l *load) next() purchase {
	if len(l.replays) > 0 {
		return l.replays[mathrand.N(len(l.replays))]
	}
	return l.newPurchase()
}
