// Package imports tests bringing in the purchases of a former system.
package imports

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
)

func TestMain(m *testing.M) { testkit.Main(m) }

const header = "order_id,learner_id,course_id,amount,paid_at\n"

type mover struct {
	*shop.Shop
	admin testkit.User
}

func moving(t *testing.T, test func(*testing.T, *mover)) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		test(t, &mover{s, s.API.As("admin-1", "admin")})
		s.RequireCleanAudit()
	})
}

// purchases is a file in which each order is another learner's.
func purchases(prefix string, n int, courses ...string) string {
	file := new(strings.Builder)
	file.WriteString(header)
	for i := range n {
		fmt.Fprintf(file, "%s-%d,%[1]s-learner-%[2]d,%s,250000,2025-04-30 09:30\n", prefix, i, courses[i%len(courses)])
	}
	return file.String()
}

func soldOnce() sekali.CourseRequest {
	terms := testkit.TermsWithSeats(shop.Seats)
	terms.Repurchase = new(sekali.CourseRequestRepurchaseOnce)
	return terms
}

func (m *mover) post(query, file string) testkit.Reply {
	return m.admin.Send(http.MethodPost, "/api/imports"+query, file, testkit.Header("Content-Type", "text/csv"))
}

func (m *mover) start(query, file string) sekali.Import {
	m.T.Helper()
	reply := m.post(query, file)
	job := testkit.Expect[sekali.Import](m.T, reply, http.StatusAccepted)
	require.Equal(m.T, "/api/imports/"+job.ID, reply.Header.Get("Location"))
	return job
}

func (m *mover) read(job sekali.Import) sekali.Import {
	m.T.Helper()
	return testkit.OK[sekali.Import](m.T, m.admin.Send(http.MethodGet, "/api/imports/"+job.ID, ""))
}

func (m *mover) end(job sekali.Import) sekali.Import {
	m.T.Helper()
	for range 100 {
		_, err := m.API.App.Imports.Jobs.RunOnce(m.T.Context())
		require.NoError(m.T, err)
		if job = m.read(job); job.Status != sekali.JobStatusRunning {
			return job
		}
		m.Clock.Advance(time.Second)
	}
	require.FailNow(m.T, "the import never ended", "%+v", job)
	return job
}

func (m *mover) expect(job sekali.Import, created, unchanged int64) {
	m.T.Helper()
	require.Equal(m.T, sekali.JobStatusDone, job.Status, "%+v", job)
	require.Equal(m.T, []int64{created + unchanged, created, unchanged, 0}, []int64{job.Rows, job.Created, job.Unchanged, job.ErrorCount})
	require.Equal(m.T, job.Rows, job.Progress.Done)
}

func (m *mover) imports(query, file string, created, unchanged int64) {
	m.T.Helper()
	m.expect(m.end(m.start(query, file)), created, unchanged)
}

// fails returns each error as "row column: message", and requires that nothing was stored.
func (m *mover) fails(query, file string) (errs []string) {
	m.T.Helper()
	before := len(m.Records())
	job := m.end(m.start(query, file))
	require.Equal(m.T, sekali.JobStatusFailed, job.Status, "%+v", job)
	require.Zero(m.T, job.Created)
	require.Len(m.T, m.Records(), before)
	for _, e := range job.Errors {
		errs = append(errs, fmt.Sprintf("%d %s: %s", e.Row, e.Column, e.Message))
	}
	return errs
}

func (m *mover) requireErrors(errs []string, starts ...string) {
	m.T.Helper()
	require.Len(m.T, errs, len(starts))
	for i, start := range starts {
		require.True(m.T, strings.HasPrefix(errs[i], start), "%q does not start with %q", errs[i], start)
	}
}

// order finds an imported purchase as support would.
func (m *mover) order(id string) sekali.Enrollment {
	m.T.Helper()
	found := testkit.OK[sekali.EnrollmentList](m.T, m.admin.Send(http.MethodGet, "/api/enrollments?provider_reference="+url.QueryEscape(id), "")).Data
	require.Len(m.T, found, 1)
	return found[0]
}
