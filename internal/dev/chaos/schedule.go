package chaos

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	// faultGap is the mean time between faults. Some last longer, and overlap.
	faultGap = 4 * time.Second
	// intentsPerFault brings the next fault sooner when the load is fast.
	intentsPerFault = 450
	gapCheck        = 50 * time.Millisecond
)

// schedule deals faults from shuffled decks that hold each kind once.
type schedule struct {
	*world
	random *rand.Rand
	turns  map[any]*sync.Mutex
	done   *tally
	// begun counts the intents so far.
	begun func() int64
}

func newSchedule(w *world, begun func() int64) *schedule {
	return &schedule{world: w, begun: begun, random: newRandom(w.seed, 0), turns: map[any]*sync.Mutex{}, done: &tally{}}
}

// run deals at least one deck, and goes on until the load is done. It then calls
// enough, and returns once every fault has healed.
func (s *schedule) run(ctx context.Context, loaded func() bool, enough func()) error {
	strikes, ctx := errgroup.WithContext(ctx)
	gap := faultGap
	if s.Duration > 0 {
		gap = min(gap, s.Duration/time.Duration(len(s.faults())+1))
	}
	var deck []fault
	for dealt := 0; s.await(ctx, dealt, s.around(gap)) && (dealt < len(s.faults()) || !loaded()); dealt++ {
		if len(deck) == 0 {
			deck = slices.Clone(s.faults())
			s.random.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
		}
		f, b := deck[0], blow{s.instances[s.random.IntN(len(s.instances))], s.cluster.Sets[s.random.IntN(len(s.cluster.Sets))], s.around(lease)}
		deck = deck[1:]
		if s.turns[f.on(b)] == nil {
			s.turns[f.on(b)] = new(sync.Mutex)
		}
		turn := s.turns[f.on(b)]
		strikes.Go(func() error {
			turn.Lock()
			defer turn.Unlock()
			if err := f.strike(s.world, ctx, b); err != nil {
				return fmt.Errorf("%s: %w", f.name, err)
			}
			s.done.add(f.name, 1)
			return nil
		})
	}
	enough()
	return strikes.Wait()
}

// await waits out the gap, unless the intents have outrun the faults that were dealt.
func (s *schedule) await(ctx context.Context, dealt int, gap time.Duration) bool {
	for end := time.Now().Add(gap); time.Now().Before(end) && s.begun() < int64(dealt+1)*intentsPerFault; {
		if !pause(ctx, gapCheck) {
			return false
		}
	}
	return ctx.Err() == nil
}

// around is from half to one and a half times d.
func (s *schedule) around(d time.Duration) time.Duration {
	return d/2 + time.Duration(s.random.Int64N(int64(d)))
}
