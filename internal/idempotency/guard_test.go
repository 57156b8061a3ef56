package idempotency

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

const (
	lockTerm  = time.Hour
	retention = 24 * time.Hour
)

var (
	learner = Caller{Owner: "learner-1", Key: "0b6f3c1e-52d4-4a8e-9c47-1f2a3b4c5d6e"}
	created = Response{
		Status: http.StatusCreated,
		Header: http.Header{"Content-Type": {"application/json"}, "Location": {"/things/1"}},
		Body:   []byte("{ \"not text\": \xff\x00 }\n"),
	}
)

type guarded struct {
	*Guard
	log *strings.Builder
}

func newGuarded(t *testing.T, store Store) guarded {
	t.Helper()
	log := &strings.Builder{}
	return guarded{NewGuard(GuardConfig{Store: store, LockTerm: lockTerm, Retention: retention, Logger: slog.New(slog.NewTextHandler(log, nil))}), log}
}

// handles requires that the handler is run, and that its response comes back.
func (g guarded) handles(t *testing.T, caller Caller, fingerprint string, handle func() Response) {
	t.Helper()
	var want Response
	got, replayed, err := g.Do(t.Context(), caller, fingerprint, func() Response {
		want = handle()
		return want
	})
	require.NoError(t, err)
	require.False(t, replayed)
	require.NotZero(t, want.Status)
	require.Equal(t, want, got)
}

func (g guarded) runs(t *testing.T, caller Caller, fingerprint string) {
	t.Helper()
	g.handles(t, caller, fingerprint, func() Response { return created })
}

func (g guarded) withoutRunning(t *testing.T, fingerprint string) (Response, bool, error) {
	return g.Do(t.Context(), learner, fingerprint, func() Response {
		t.Error("the handler ran")
		return Response{}
	})
}

func (g guarded) replays(t *testing.T, fingerprint string) {
	t.Helper()
	response, replayed, err := g.withoutRunning(t, fingerprint)
	require.NoError(t, err)
	require.True(t, replayed)
	require.Equal(t, created, response)
}

func (g guarded) refuses(t *testing.T, fingerprint string, code fault.Code) {
	t.Helper()
	_, _, err := g.withoutRunning(t, fingerprint)
	require.Equal(t, code, fault.CodeOf(err))
}

// forgetful is a real Store whose reply to Begin is lost.
type forgetful struct {
	Store
	finished chan struct{}
}

func (f forgetful) Begin(ctx context.Context, claim Claim, term time.Duration) (Standing, error) {
	_, err := f.Store.Begin(ctx, claim, term)
	return Standing{}, errors.Join(err, errors.New("the reply was lost"))
}

func (f forgetful) Finish(ctx context.Context, claim Claim, response []byte, term time.Duration) error {
	defer close(f.finished)
	return f.Store.Finish(ctx, claim, response, term)
}

func TestAResponseIsReplayedExactlyUntilItExpires(t *testing.T) {
	onEachStore(t, func(t *testing.T, store backend) {
		g := newGuarded(t, store)
		g.runs(t, learner, "a")
		store.pass(retention - time.Hour)
		g.replays(t, "a")
		g.refuses(t, "b", fault.IdempotencyKeyReused)
		store.pass(time.Hour)
		g.runs(t, learner, "a")
		g.replays(t, "a")
		require.Empty(t, g.log.String())
	})
}

func TestHeadersOfOneExchangeAreNotReplayed(t *testing.T) {
	onEachStore(t, func(t *testing.T, store backend) {
		g, first := newGuarded(t, store), created
		first.Header = created.Header.Clone()
		for _, name := range []string{"Set-Cookie", "X-Request-Id", "Access-Control-Allow-Origin", "Date"} {
			first.Header.Set(name, "once")
		}
		g.handles(t, learner, "a", func() Response { return first })
		g.replays(t, "a")
	})
}

func TestOwnersNeverShareAKey(t *testing.T) {
	onEachStore(t, func(t *testing.T, store backend) {
		g := newGuarded(t, store)
		for _, owner := range []string{"learner-1", "Learner-1", "learner-1:", "learner-1:" + string(learner.Key), "auth0|1", "$ne", "*", "a\x00b", strings.Repeat("é", 2000)} {
			g.runs(t, Caller{Owner: owner, Key: learner.Key}, "a")
		}
		require.Empty(t, g.log.String())
	})
}

func TestAHeldLockTurnsTwinsAndOtherIntentsAway(t *testing.T) {
	onEachStore(t, func(t *testing.T, store backend) {
		g := newGuarded(t, store)
		g.handles(t, learner, "ab", func() Response {
			g.refuses(t, "ab", fault.RequestInProgress)
			g.refuses(t, "a", fault.IdempotencyKeyReused)
			g.refuses(t, "ab", fault.RequestInProgress)
			g.runs(t, Caller{Owner: "learner-2", Key: learner.Key}, "ab")
			return created
		})
	})
}

func TestAFormerHolderLeavesItsSuccessorsLockAlone(t *testing.T) {
	onEachStore(t, func(t *testing.T, store backend) {
		g := newGuarded(t, store)
		g.handles(t, learner, "a", func() Response {
			store.pass(lockTerm)
			successor, _ := newClaim(learner, "a")
			standing, err := store.Begin(t.Context(), successor, lockTerm)
			require.NoError(t, err)
			require.True(t, standing.Locked)
			return Response{Status: http.StatusAccepted}
		})
		g.refuses(t, "a", fault.RequestInProgress)
	})
}

func TestAFormerHolderLeavesItsSuccessorsResponseAlone(t *testing.T) {
	onEachStore(t, func(t *testing.T, store backend) {
		g := newGuarded(t, store)
		g.handles(t, learner, "a", func() Response {
			store.pass(lockTerm)
			g.runs(t, learner, "a")
			return Response{Status: http.StatusPaymentRequired}
		})
		g.replays(t, "a")
	})
}

func TestAPanicReleasesTheLock(t *testing.T) {
	onEachStore(t, func(t *testing.T, store backend) {
		g := newGuarded(t, store)
		require.PanicsWithValue(t, "bug", func() {
			_, _, _ = g.Do(t.Context(), learner, "a", func() Response { panic("bug") })
		})
		g.runs(t, learner, "a")
	})
}

func TestAClientThatHangsUpLeavesNoLockAndGetsItsResponseLater(t *testing.T) {
	onEachStore(t, func(t *testing.T, store backend) {
		g := newGuarded(t, store)
		for _, response := range []Response{{Status: http.StatusAccepted}, created} {
			ctx, cancel := context.WithCancel(t.Context())
			_, _, err := g.Do(ctx, learner, "a", func() Response {
				cancel()
				return response
			})
			require.NoError(t, err)
		}
		g.replays(t, "a")
	})
}

// Redis looks and locks in one step.
func TestATwinThatFinishesJustBeforeTheLockIsTakenIsReplayed(t *testing.T) {
	store := mongoBackend(t).Store.(*MongoStore)
	// The clock is first read when the first look has come back.
	twin := sync.OnceFunc(func() { newGuarded(t, store).runs(t, learner, "a") })
	slow := NewMongoStore(&mongodb.DB{Database: store.values.Database()}, func() time.Time {
		twin()
		return store.now()
	})

	newGuarded(t, slow).replays(t, "a")

	held, err := store.Forget(t.Context(), nameOf(learner))
	require.NoError(t, err)
	require.False(t, held)
}

func TestOnlyAFinalResponseIsStored(t *testing.T) {
	onEachStore(t, func(t *testing.T, store backend) {
		g := newGuarded(t, store)
		for i, c := range []struct {
			status          int
			refused, stored bool
		}{
			{http.StatusCreated, false, true},
			{http.StatusPaymentRequired, true, true},
			{http.StatusSeeOther, false, true},
			{http.StatusSeeOther, true, false},
			{http.StatusAccepted, false, false},
			{http.StatusFound, false, false},
			{http.StatusConflict, true, false},
			{http.StatusUnprocessableEntity, true, false},
			{http.StatusInternalServerError, true, false},
		} {
			caller := Caller{Owner: strconv.Itoa(i), Key: learner.Key}
			handle := func() Response {
				return Response{Status: c.status, Refused: c.refused, Header: http.Header{"Location": {"/form"}, "Set-Cookie": {"flash=1"}}}
			}
			g.handles(t, caller, "a", handle)
			response, replayed, err := g.Do(t.Context(), caller, "a", handle)
			require.NoError(t, err)
			require.Equal(t, c.stored, replayed, "%+v", c)
			if c.stored {
				require.Equal(t, Response{Status: c.status, Header: http.Header{"Location": {"/form"}}}, response)
			} else {
				// The corrected request goes through with the same key.
				g.runs(t, caller, "b")
			}
		}
	})
}

func TestAnOversizeResponseIsNotStored(t *testing.T) {
	onEachStore(t, func(t *testing.T, store backend) {
		g := newGuarded(t, store)
		sized := func(size int) func() Response {
			return func() Response {
				return Response{Status: http.StatusCreated, Body: bytes.Repeat([]byte("x"), size)}
			}
		}
		g.handles(t, learner, "a", sized(MaxStoredBody+1))
		g.handles(t, learner, "b", sized(MaxStoredBody))
		response, _, err := g.withoutRunning(t, "b")
		require.NoError(t, err)
		require.Len(t, response.Body, MaxStoredBody)
	})
}

func TestAFailingStoreIsLoggedAndStopsNothing(t *testing.T) {
	onEachStore(t, func(t *testing.T, store backend) {
		g := newGuarded(t, store)
		g.handles(t, learner, "a", func() Response {
			store.cut()
			return created
		})
		g.runs(t, learner, "a")
		for _, step := range []string{"step=finish", "step=begin"} {
			require.Contains(t, g.log.String(), step)
		}
	})
}

func TestALockWhoseReplyWasLostIsStillReleased(t *testing.T) {
	onEachStore(t, func(t *testing.T, store backend) {
		lossy := forgetful{store, make(chan struct{})}
		newGuarded(t, lossy).runs(t, learner, "a")
		<-lossy.finished
		newGuarded(t, store).runs(t, learner, "a")
	})
}
