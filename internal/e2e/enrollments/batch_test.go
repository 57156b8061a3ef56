package enrollments

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime/pprof"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/payment/processor"
)

// neighbours is how many ordinary buyers stand on each side of an odd request.
const neighbours = 3

// lock makes a write in a transaction, which stays open until unlock aborts it.
func lock(t *testing.T, w *testkit.World, write func(context.Context) error) (unlock func()) {
	t.Helper()
	session, err := w.DB.Client().StartSession()
	require.NoError(t, err)
	unlock = func() { session.EndSession(context.Background()) }
	t.Cleanup(unlock)
	require.NoError(t, session.StartTransaction())
	require.NoError(t, write(mongo.NewSessionContext(t.Context(), session)))
	return unlock
}

// queue lines requests up behind a batch that is held up, so that they share the next
// one. Its tests run alone, because it counts the process's goroutines.
type queue struct {
	*testkit.World
	t      *testing.T
	api    *testkit.Instance
	unlock func()
	length int
	buyers []<-chan testkit.Reply
}

func newQueue(t *testing.T) *queue {
	t.Helper()
	w, api := testkit.StartSelling(t, testkit.Fragile)
	_, resume := api.PauseAt("before find courses", 0)
	return &queue{World: w, t: t, api: api, unlock: resume}
}

// join sends a request and returns once it waits to be inserted. The first to join
// is a batch by itself.
func (q *queue) join(send func() testkit.Reply) <-chan testkit.Reply {
	q.t.Helper()
	reply := testkit.Go(send)
	q.length++
	require.Eventually(q.t, func() bool {
		var stacks strings.Builder
		return pprof.Lookup("goroutine").WriteTo(&stacks, 2) == nil &&
			strings.Count(stacks.String(), "enrollment.(*Service).insert(") == q.length
	}, time.Minute, 5*time.Millisecond)
	return reply
}

func (q *queue) enroll(id string, order sekali.EnrollmentRequest) <-chan testkit.Reply {
	q.t.Helper()
	return q.join(func() testkit.Reply { return q.api.As(id).Enroll(order) })
}

func (q *queue) addNeighbours() {
	q.t.Helper()
	for range neighbours {
		q.buyers = append(q.buyers, q.enroll(testkit.Learner(len(q.buyers)), testkit.Order()))
	}
}

// serve lets the first batch go on, and requires that every neighbour gets a seat.
func (q *queue) serve() {
	q.t.Helper()
	q.unlock()
	for _, buyer := range q.buyers {
		testkit.Await(q.t, buyer).Paid(q.t)
	}
}

func TestBuyersOfAnyCourseWhoWaitTogetherShareATransaction(t *testing.T) {
	q, other := newQueue(t), testkit.Order()
	other.CourseID = "go-201"
	q.Start().Sell(other.CourseID, testkit.TermsWithSeats(1))
	q.addNeighbours()
	q.buyers = append(q.buyers, q.enroll("elsewhere", other))
	q.addNeighbours()

	steps := q.api.Trace(q.serve)

	inserts := slices.DeleteFunc(slices.Clone(steps), func(step string) bool { return step != "before insert enrollments" })
	assert.Len(t, inserts, 2, "one for the first buyer and one for the rest, in %q", steps)
}

func TestLockedKeyStallsNoNeighbour(t *testing.T) {
	q, order := newQueue(t), testkit.Order()
	unlockKey := lock(t, q.World, func(ctx context.Context) error {
		_, err := q.DB.Collection("enrollments").InsertOne(ctx, bson.M{"learner_id": "locked", "idempotency_key": order.IdempotencyKey})
		return err
	})
	q.addNeighbours()
	locked := q.enroll("locked", order)
	q.addNeighbours()

	q.serve()
	q.api.As("latecomer").Enroll(testkit.Order()).Paid(t)

	require.Empty(t, locked, "the neighbours were served only once it had given up")
	unlockKey()
	testkit.Await(t, locked).Paid(t)
	assert.Equal(t, 2*neighbours+2, q.Provider.Charges())
}

func TestRefusalFailsNoNeighbour(t *testing.T) {
	q, order := newQueue(t), testkit.Order()
	order.AmountCents -= 100
	q.addNeighbours()
	refused := q.enroll("haggler", order)
	q.addNeighbours()

	q.serve()

	testkit.Await(t, refused).Refused(t, http.StatusUnprocessableEntity, "price_mismatch")
	assert.Len(t, q.Records(), 2*neighbours)
}

func TestDuplicatesFailNoNeighbour(t *testing.T) {
	q, order := newQueue(t), testkit.Order()
	// The index catches the twin of the first batch, and the batch itself the other pair.
	first := q.enroll("early", order)
	q.addNeighbours()
	pairs := [][2]<-chan testkit.Reply{
		{first, q.enroll("early", order)},
		{q.enroll("late", order), q.enroll("late", order)},
	}
	q.addNeighbours()

	q.serve()

	for _, pair := range pairs {
		testkit.RequireOneEnrollment(t, []testkit.Reply{testkit.Await(t, pair[0]), testkit.Await(t, pair[1])})
	}
	assert.Equal(t, 2*neighbours+len(pairs), q.Provider.Charges())
}

func TestClientsThatHangUpFailNoNeighbour(t *testing.T) {
	q, order := newQueue(t), testkit.Order()
	ctx, disconnect := context.WithCancel(t.Context())
	defer disconnect()
	// One heads the queue and one is in the middle of it.
	calls := map[string]<-chan testkit.Reply{}
	for _, id := range []string{"first", "middle"} {
		calls[id] = q.join(func() testkit.Reply { return testkit.Read(q.api.As(id).EnrollLearner(ctx, nil, order)) })
		q.addNeighbours()
	}
	disconnect()
	for _, call := range calls {
		require.ErrorIs(t, testkit.Await(t, call).Err, context.Canceled)
	}

	q.serve()

	for id := range calls {
		retry := q.api.As(id).Enroll(order)
		retry.Paid(t)
		assert.True(t, retry.Replayed())
	}
	assert.Equal(t, 2*neighbours+len(calls), q.Provider.Charges())
}

func TestABatchOfSavesLosesNoChange(t *testing.T) {
	t.Parallel()
	const editors = 12
	w, api := testkit.StartSelling(t)
	services := []*enrollment.Service{api.App.Enrollments, w.Start().App.Enrollments}
	var stored []enrollment.Enrollment
	for i := range 3 {
		e, err := services[0].Get(t.Context(), api.As(testkit.Learner(i)).Enroll(testkit.Order()).Paid(t).ID)
		require.NoError(t, err)
		stored = append(stored, e)
	}

	// Each starts from the same version, so all but one of an enrollment's are stale at first.
	require.NoError(t, errors.Join(testkit.Race(editors*len(stored), func(i int) error {
		return services[i%2].UpdatePayment(t.Context(), new(stored[i%len(stored)]), func(r *processor.Record) {
			if lead := fmt.Sprint(i); !slices.Contains(r.Leads, lead) {
				r.Leads = append(r.Leads, lead)
			}
		})
	})...))

	for _, e := range stored {
		latest, err := services[0].Get(t.Context(), e.ID)
		require.NoError(t, err)
		assert.Len(t, latest.Leads, editors)
		assert.Equal(t, e.Version+editors, latest.Version)
	}
}
