package bench

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/sekali-dev/sekali/internal/dev/launch"
)

// side is one of the two things that a scenario compares.
type side struct {
	label string
	// At most one of these stands in for Sekali.
	naive, fiber bool
	// seats limits each course, if not zero.
	seats int
	// stored is how many enrollments are there beforehand.
	stored int
	// once sells each course once to a learner.
	once bool
	// oneWallet receives every transfer.
	oneWallet bool
}

type scenario struct {
	name, title string
	// The ratio is subject over baseline.
	subject, baseline side
	clients, courses  int
	gatewayDelay      time.Duration
	replay            bool
	// transfers are sent instead of purchases, and redis holds their locks and responses.
	transfers, redis bool
	// bar is zero for a scenario that is only reported.
	bar float64
}

func (r *run) scenarios() []scenario {
	sekali, naive := side{label: "Sekali"}, side{label: "naive", naive: true}
	return []scenario{
		{name: "new", title: "New enrollments, 256 clients", subject: sekali, baseline: naive, clients: 256, courses: 1, bar: 3},
		{name: "slow", title: "The same, 50 ms gateway", subject: sekali, baseline: naive, clients: 256, courses: 1, gatewayDelay: 50 * time.Millisecond, bar: 2.5},
		{name: "spread", title: "The same, instant, over 50 courses", subject: sekali, baseline: naive, clients: 256, courses: 50, bar: 3},
		{name: "sole", title: "The same, each sold once to a learner", subject: side{label: "Sekali", once: true}, baseline: naive, clients: 256, courses: 50},
		{name: "one", title: "One client", subject: sekali, baseline: naive, clients: 1, courses: 1, bar: 0.5},
		{name: "replay", title: "Replays, 256 clients", subject: sekali, baseline: naive, clients: 256, courses: 1, replay: true, bar: 3},
		{
			name: "seats", title: "64 buyers of one course", clients: 64, courses: 1, bar: 0.7,
			subject: side{label: "seat-limited", seats: 10_000_000}, baseline: side{label: "unlimited"},
		},
		{
			name: "transfers", title: "Transfers, 64 clients", clients: 64, transfers: true, redis: true, bar: 1.5,
			subject: sekali, baseline: side{label: "Fiber", fiber: true},
		},
		{
			name: "wallet", title: "256 senders", clients: 256, transfers: true, bar: 0.7,
			subject: side{label: "to one wallet", oneWallet: true}, baseline: side{label: "separate pairs"},
		},
		{
			name: "size", title: "A large collection, 256 clients", clients: 256, courses: 1, bar: 0.8,
			subject:  side{label: fmt.Sprint(r.Stored, " stored"), stored: r.Stored},
			baseline: side{label: fmt.Sprint(r.Stored/10, " stored"), stored: r.Stored / 10},
		},
	}
}

// measured is one side's turns.
type measured struct {
	side
	rates     []float64
	latencies []time.Duration
	peakBytes int64
	cpu       usage
}

type comparison struct {
	scenario
	// sides are the subject, then the baseline.
	sides [2]measured
}

func (c comparison) ratio() float64 {
	return quantile(c.sides[0].rates, 0.5) / quantile(c.sides[1].rates, 0.5)
}

func (r *run) compare(ctx context.Context, s scenario) (comparison, error) {
	result := comparison{scenario: s, sides: [2]measured{{side: s.subject}, {side: s.baseline}}}
	settings := map[string]string{}
	if s.transfers {
		// So few senders would reach the default. The limiter still does its work.
		settings["SEKALI_RATE_LIMIT"] = "1000000"
	}
	if s.redis {
		cache, err := launch.Redis(ctx, launch.Options{Progress: r.Progress})
		if err != nil {
			return result, err
		}
		defer cache.Stop()
		settings["SEKALI_REDIS_URL"] = cache.URI
	}
	var loads [2]*load
	for i, m := range result.sides {
		srv, err := r.start(ctx, fmt.Sprint(s.name, "_", i), serverSpec{Naive: m.naive, GatewayDelay: s.gatewayDelay, fiber: m.fiber}, settings)
		if err != nil {
			return result, err
		}
		defer srv.stop()
		loads[i] = r.newLoad(srv, s.clients, s.courses)
		if s.transfers {
			err = loads[i].prepareTransfers(ctx, m.side)
		} else {
			err = loads[i].prepare(ctx, m.side, s.replay)
		}
		if err != nil {
			return result, err
		}
	}
	// Round 0 warms up. Who goes first alternates, so that drift favours neither.
	for round := range r.Rounds + 1 {
		for _, i := range []int{round % 2, 1 - round%2} {
			before := loads[i].server.usage()
			rate, latencies, err := loads[i].turn(ctx, r.Turn)
			if err != nil {
				return result, fmt.Errorf("%s: %w", result.sides[i].label, err)
			}
			if m := &result.sides[i]; round > 0 {
				m.rates, m.latencies = append(m.rates, rate), append(m.latencies, latencies...)
				m.cpu.add(before, loads[i].server.usage())
				m.peakBytes = loads[i].server.peakBytes()
			}
		}
	}
	return result, nil
}

func quantile[T time.Duration | float64](values []T, q float64) T {
	slices.Sort(values)
	return values[int(q*float64(len(values)-1)+0.5)]
}
