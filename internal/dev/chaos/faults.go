package chaos

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/sekali-dev/sekali/internal/dev/launch"
	"github.com/sekali-dev/sekali/internal/dev/sim"
)

const (
	// restartAttempts allows for an instance that starts during an election, and exits.
	restartAttempts = 10
	mongoDelay      = 300 * time.Millisecond
)

// blow is one fault's seeded particulars.
type blow struct {
	target *instance
	set    *launch.ReplicaSet
	lasts  time.Duration
}

// fault is one kind of thing that goes wrong. Its strike returns once it has healed.
type fault struct {
	name   string
	strike func(*world, context.Context, blow) error
	// on names what the fault takes hold of. Two faults on one thing take turns.
	on func(blow) any
}

func theProcess(b blow) any       { return b.target }
func theLink(b blow) any          { return b.target.link }
func theSet(b blow) any           { return b.set }
func the(s string) func(blow) any { return func(blow) any { return s } }

var (
	killInstance = fault{"kill instance", (*world).killInstance, theProcess}
	killPrimary  = fault{"kill primary and fail over", (*world).killPrimary, theSet}
	crashPrimary = fault{"kill primary and recover it", (*world).crashPrimary, theSet}
	killRouter   = fault{"kill router", (*world).killRouter, the("router")}
	cutProviders = fault{"cut providers", (*world).cutProviders, the("providers")}

	commonFaults = []fault{
		killInstance,
		{"freeze instance", (*world).freezeInstance, theProcess},
		{"cut MongoDB", (*world).cutMongoDB, theLink},
		{"delay MongoDB", (*world).delayMongoDB, theLink},
		cutProviders,
		{"delay providers", (*world).delayProviders, the("providers")},
		{"throttle providers", (*world).throttleProviders, the("providers")},
		{"revoke keys", (*world).revokeKeys, the("keys")},
		{"forbid disputes", (*world).forbidDisputes, the("disputes")},
		{"flush Redis", func(w *world, ctx context.Context, _ blow) error { return w.flushRedis(ctx) }, the("Redis")},
		{"drop webhooks", func(w *world, ctx context.Context, b blow) error { return b.hold(ctx, &w.courier.drop) }, the("webhooks")},
		{"repeat webhooks", func(w *world, ctx context.Context, b blow) error { return b.hold(ctx, &w.courier.repeat) }, the("webhooks")},
		{"reorder webhooks", func(w *world, ctx context.Context, b blow) error { return b.hold(ctx, &w.courier.reorder) }, the("webhooks")},
	}
)

// faults are the kinds that the run must try. Two are enough for the naive design.
func (w *world) faults() []fault {
	if w.Naive {
		return []fault{killInstance, cutProviders}
	}
	return slices.Concat(commonFaults, map[launch.Topology][]fault{
		launch.ThreeMembers: {killPrimary}, launch.OneMember: {crashPrimary}, launch.TwoShards: {crashPrimary, killRouter},
	}[w.Topology])
}

func (w *world) killInstance(ctx context.Context, b blow) (err error) {
	// A restart would hide that it had crashed by itself.
	if err := b.target.Exited(); err != nil {
		return err
	}
	b.target.Kill()
	for range restartAttempts {
		if !pause(ctx, b.lasts/2) {
			return ctx.Err()
		}
		if err = b.target.Restart(ctx); err == nil {
			break
		}
	}
	return err
}

func (*world) freezeInstance(ctx context.Context, b blow) error {
	if err := b.target.Freeze(); err != nil {
		return err
	}
	pause(ctx, lease+b.lasts)
	return b.target.Thaw()
}

func (*world) killPrimary(ctx context.Context, b blow) error {
	primary, err := b.set.Primary(ctx)
	if err != nil {
		return err
	}
	primary.Kill()
	// It comes back only after its successor is elected, and may have to roll back.
	if _, err := b.set.Primary(ctx); err != nil {
		return err
	}
	return primary.Restart(ctx)
}

// crashPrimary is for a set of one, which has nobody to fail over to.
func (*world) crashPrimary(ctx context.Context, b blow) error {
	if err := crash(ctx, b.set.Members[0]); err != nil {
		return err
	}
	_, err := b.set.Primary(ctx)
	return err
}

func (w *world) killRouter(ctx context.Context, _ blow) error { return crash(ctx, w.cluster.Router) }

func crash(ctx context.Context, server *launch.Node) error {
	if err := server.Exited(); err != nil {
		return err
	}
	server.Kill()
	return server.Restart(ctx)
}

func (w *world) cutMongoDB(ctx context.Context, b blow) error {
	w.effects.add("MongoDB connections cut", b.target.link.cut())
	pause(ctx, b.lasts)
	b.target.link.mend()
	return nil
}

func (w *world) delayMongoDB(ctx context.Context, b blow) error {
	b.target.link.delay.Store(int64(mongoDelay))
	pause(ctx, b.lasts)
	b.target.link.delay.Store(0)
	w.effects.add("MongoDB messages delayed", int(b.target.link.delayed.Swap(0)))
	return nil
}

func (w *world) cutProviders(ctx context.Context, b blow) error {
	return w.disturbCalls(ctx, b, "provider calls cut", []sim.Fault{{DropRequest: true}, {LoseReply: true}, {ServerError: true}})
}

// delayProviders holds calls past the lease, some before they have had their effect.
func (w *world) delayProviders(ctx context.Context, b blow) error {
	wait := func() { pause(ctx, lease+b.lasts/2) }
	return w.disturbCalls(ctx, b, "provider calls delayed", []sim.Fault{{Before: wait}, {After: wait}})
}

func (w *world) throttleProviders(ctx context.Context, b blow) error {
	return w.disturbCalls(ctx, b, "provider calls throttled", []sim.Fault{{Throttle: time.Second}})
}

func (w *world) revokeKeys(ctx context.Context, b blow) error {
	return w.holdAtProviders(ctx, b, func(f *sim.Faults) *atomic.Bool { return &f.KeyRevoked })
}

func (w *world) forbidDisputes(ctx context.Context, b blow) error {
	return w.holdAtProviders(ctx, b, func(f *sim.Faults) *atomic.Bool { return &f.DisputesForbidden })
}

func (w *world) holdAtProviders(ctx context.Context, b blow, which func(*sim.Faults) *atomic.Bool) error {
	var switches []*atomic.Bool
	for _, provider := range w.providers {
		switches = append(switches, which(&provider.Shared().Faults))
	}
	return b.hold(ctx, switches...)
}

// disturbCalls gives each call to a provider, WhatsApp or the platform one of the choices.
func (w *world) disturbCalls(ctx context.Context, b blow, effect string, choices []sim.Fault) error {
	all := []*sim.Faults{&w.whatsApp.Faults, &w.platform.faults}
	for _, provider := range w.providers {
		all = append(all, &provider.Shared().Faults)
	}
	for _, faults := range all {
		faults.Always(func(sim.Op) sim.Fault {
			w.effects.add(effect, 1)
			return choices[rand.IntN(len(choices))]
		})
		defer faults.Always(nil)
	}
	pause(ctx, b.lasts)
	return nil
}

func (w *world) flushRedis(ctx context.Context) error {
	options, err := redis.ParseURL(w.redisURL)
	if err != nil {
		return err
	}
	client := redis.NewClient(options)
	defer func() { _ = client.Close() }()
	return client.FlushAll(ctx).Err()
}

// hold keeps switches on for the length of the blow.
func (b blow) hold(ctx context.Context, switches ...*atomic.Bool) error {
	for _, on := range switches {
		on.Store(true)
		defer on.Store(false)
	}
	pause(ctx, b.lasts)
	return nil
}
