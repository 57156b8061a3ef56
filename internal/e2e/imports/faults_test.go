package imports

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
	"github.com/sekali-dev/sekali/internal/job"
)

func (m *mover) workOn(in *testkit.Instance) func() {
	return func() {
		for turns := 1; turns > 0; {
			turns, _ = in.App.Imports.Jobs.RunOnce(m.T.Context())
		}
	}
}

// kill begins an import on an instance that dies at a step, and lets its lease run out.
func (m *mover) kill(file string, fatal func(steps []string) bool) sekali.Import {
	return m.killNextWorker(m.start("", file), fatal)
}

func (m *mover) killNextWorker(begun sekali.Import, fatal func(steps []string) bool) sekali.Import {
	victim := m.Another(testkit.Fragile)
	var dead atomic.Bool
	victim.KillWhen(func(steps []string) bool {
		dead.Store(fatal(steps))
		return dead.Load()
	}, func() {
		// On a busy machine a step can time out, and is tried again after a pause.
		for range 100 {
			if m.workOn(victim)(); dead.Load() {
				return
			}
			m.Clock.Advance(time.Second)
		}
	})
	m.Clock.Advance(testkit.Lease)
	return m.read(begun)
}

func (m *mover) setAttempts(of sekali.Import, attempts int) {
	_, err := m.DB.Collection("imports").UpdateByID(m.T.Context(), of.ID, bson.M{"$set": bson.M{"attempts": attempts}})
	require.NoError(m.T, err)
}

// committing picks the first commit that follows a step.
func committing(step string) func([]string) bool {
	return func(steps []string) bool {
		return steps[len(steps)-1] == testkit.Committed && slices.Contains(steps, step)
	}
}

// The steps are traced, not listed, so that one added to the job is tested too.
func TestKilledAtAnyStep(t *testing.T) {
	moving(t, func(t *testing.T, m *mover) {
		m.Sell(1000)
		m.API.Sell("other", testkit.Terms())
		rehearsal, in := m.start("", purchases("rehearsal", 2, testkit.CourseID, "other")), m.Another(testkit.Fragile)
		steps, runs := in.Trace(func() { _, _ = in.App.Imports.Jobs.RunOnce(t.Context()) }), 1
		m.expect(m.end(rehearsal), 2, 0)
		require.Subset(t, steps, []string{"after update courses", "after insert imported_orders", "after insert enrollments"})

		for i, step := range steps {
			// Dying before a step, or after a read, leaves what dying after the last write does.
			if !strings.HasPrefix(step, "after") || strings.HasPrefix(step, "after find ") {
				continue
			}
			t.Log("killed ", step)
			killed := m.kill(purchases(fmt.Sprint("step", i), 2, testkit.CourseID, "other"), func(taken []string) bool { return len(taken) > i })
			if step == testkit.Committed {
				m.RequireCleanAudit()
			}
			m.expect(m.end(killed), 2, 0)
			runs++
			require.Len(t, m.Records(), 2*runs)
			require.Equal(t, 1000-runs, m.SeatsLeft())
		}
	})
}

func TestKilledHalfWayItFinishesWithEachRowOnce(t *testing.T) {
	moving(t, func(t *testing.T, m *mover) {
		const rows = 1500
		m.Sell(rows + 1)
		killed := m.kill(purchases("a", rows, testkit.CourseID), func(steps []string) bool {
			return slices.Contains(steps, "before insert imported_orders")
		})
		// Each failed attempt halves the step, so this one ends in the middle of what was read.
		m.setAttempts(killed, 2)

		killed = m.killNextWorker(killed, committing("after insert enrollments"))

		require.Equal(t, []any{sekali.JobStatusRunning, "storing", int64(job.StepItems / 4)}, []any{killed.Status, killed.Progress.Stage, killed.Created})
		m.RequireCleanAudit()
		m.Learner.Enroll(shop.Card()).Paid(t)
		m.Learner.Enroll(shop.Card()).Refused(t, http.StatusConflict, "course_full")
		m.API = m.Another()
		m.expect(m.end(killed), rows, 0)
		learners := map[string]bool{}
		for _, record := range m.Records() {
			learners[record.LearnerID] = true
		}
		assert.Len(t, m.Records(), rows+1)
		assert.Len(t, learners, rows+1)
	})
}

func TestSeatsSoldAfterTheCheckFailTheWholeImport(t *testing.T) {
	moving(t, func(t *testing.T, m *mover) {
		m.Sell(1)
		m.API.Sell("a-course", testkit.TermsWithSeats(1))
		killed := m.kill(purchases("a", 2, "a-course", testkit.CourseID), committing("after update courses"))
		m.Buy()

		failed := m.end(killed)

		require.Equal(t, sekali.JobStatusFailed, failed.Status)
		assert.Equal(t, []sekali.ImportError{{Row: 3, Column: "course_id", Message: `Course "go-101" has too few seats: the file needs 1, and it has 0 left. Raise its seats.`}}, failed.Errors)
		assert.Len(t, m.Records(), 1)
		m.imports("", purchases("a", 1, "a-course"), 1, 0)
	})
}

func TestAnImportThatCanNeverFinishGivesItsSeatsBack(t *testing.T) {
	moving(t, func(t *testing.T, m *mover) {
		file := purchases("a", 5, testkit.CourseID)
		killed := m.kill(file, committing("after update courses"))
		require.Equal(t, shop.Seats-5, m.SeatsLeft())
		m.setAttempts(killed, job.MaxAttempts)

		require.Equal(t, sekali.JobStatusFailed, m.end(killed).Status)

		assert.Equal(t, shop.Seats, m.SeatsLeft())
		m.imports("", file, 5, 0)
	})
}

func TestTwinsOnTwoInstancesImportEachRowOnce(t *testing.T) {
	moving(t, func(t *testing.T, m *mover) {
		file, instances := purchases("a", shop.Seats, testkit.CourseID), []*testkit.Instance{m.API, m.Another()}
		twins := []sekali.Import{m.start("", file), m.start("", file), m.start("", file)}

		testkit.Race(len(instances), func(i int) bool {
			m.workOn(instances[i])()
			return true
		})

		var created int64
		for _, twin := range twins {
			twin = m.end(twin)
			m.expect(twin, twin.Created, shop.Seats-twin.Created)
			created += twin.Created
		}
		assert.EqualValues(t, shop.Seats, created)
		assert.Len(t, m.Records(), shop.Seats)
	})
}

func TestBuyersRacingAnImportForTheLastSeatsLeaveItWholeOrUndone(t *testing.T) {
	moving(t, func(t *testing.T, m *mover) {
		const buyers, rows = 8, shop.Seats - 2
		begun := m.start("", purchases("a", rows, testkit.CourseID))

		sold := 0
		for _, status := range testkit.Race(buyers+1, func(i int) int {
			if i == buyers {
				m.workOn(m.API)()
				return 0
			}
			return m.API.As(testkit.Learner(i)).Enroll(shop.Card()).Status
		}) {
			if status == http.StatusCreated {
				sold++
			}
		}

		ended := m.end(begun)
		assert.Equal(t, map[sekali.JobStatus]int64{sekali.JobStatusDone: rows}[ended.Status], ended.Created)
		assert.Len(t, m.Records(), sold+int(ended.Created))
		assert.Equal(t, sold > 2, ended.Status == sekali.JobStatusFailed)
	})
}
