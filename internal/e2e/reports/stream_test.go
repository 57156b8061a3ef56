package reports

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
	"github.com/sekali-dev/sekali/internal/journal"
	"github.com/sekali-dev/sekali/internal/report"
)

// severalBatches is enough rows that an export has to go back to MongoDB.
const severalBatches = 2 * journal.BatchRows

// fill stores that many rows of the past, in no order of time.
func fill(t testing.TB, w *testkit.World, count int) {
	const prime = 7919
	store(t, w, count, func(i int, row *journal.Row) {
		row.At = w.Clock.Now().Add(-time.Duration(1+i*prime%count) * time.Second)
		row.RecordedAt = row.At
	})
}

// tap stands between the report and its connection.
type tap struct {
	http.ResponseWriter
	// beforeWrite, if set, is called ahead of each piece of the body.
	beforeWrite func()
	// hurry, if set, divides the time left until each write deadline.
	hurry time.Duration
}

func (w tap) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w tap) Write(piece []byte) (int, error) {
	if w.beforeWrite != nil {
		w.beforeWrite()
	}
	return w.ResponseWriter.Write(piece)
}

func (w tap) SetWriteDeadline(deadline time.Time) error {
	return http.NewResponseController(w.ResponseWriter).SetWriteDeadline(time.Now().Add(time.Until(deadline) / max(w.hurry, 1)))
}

// stream asks for the whole report and leaves its body unread, which testkit's
// users never do. The channel is closed when the server is done with the request.
// That server's WriteTimeout is over at once, so every use shows it is outlived.
func stream(t testing.TB, api *testkit.Instance, through tap) (io.ReadCloser, <-chan struct{}) {
	t.Helper()
	return streamFrom(t, api, reportPath, through)
}

func streamFrom(t testing.TB, api *testkit.Instance, path string, through tap) (io.ReadCloser, <-chan struct{}) {
	t.Helper()
	done := make(chan struct{})
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer close(done)
		through.ResponseWriter = w
		api.App.Handler.ServeHTTP(through, r)
	}))
	server.Config.WriteTimeout = time.Nanosecond
	server.Config.ConnContext = func(ctx context.Context, conn net.Conn) context.Context {
		// The kernel would otherwise take megabytes on behalf of a client that reads nothing.
		assert.NoError(t, conn.(*net.TCPConn).SetWriteBuffer(64<<10))
		return ctx
	}
	server.Start()
	t.Cleanup(server.Close)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL+path, nil)
	require.NoError(t, err)
	require.NoError(t, api.As("finance-1", "finance").RequestEditors[0](t.Context(), request))
	response, err := server.Client().Do(request)
	require.NoError(t, err)
	t.Cleanup(func() { _ = response.Body.Close() })
	require.Equal(t, http.StatusOK, response.StatusCode)
	return response.Body, done
}

// holdAfterFirstPiece returns a tap that keeps one export open until release.
func holdAfterFirstPiece(s *shop.Shop) (held tap, release func()) {
	released, first := make(chan struct{}), true
	return tap{beforeWrite: func() {
		if !first {
			select {
			case <-released:
			case <-s.T.Context().Done():
			}
		}
		first = false
	}}, sync.OnceFunc(func() { close(released) })
}

func TestReportThatFailsNeverLooksWhole(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		fill(t, s.World, severalBatches)
		exceededTimeLimit := bson.M{"errorCode": 50}

		s.API.FailCommand("find", 1, exceededTimeLimit, func() {
			reply := s.Finance.Send(http.MethodGet, reportPath, "")
			reply.Refused(t, http.StatusServiceUnavailable, "unavailable")
			assert.Empty(t, reply.Header.Get("Content-Disposition"))
		})
		s.API.FailCommand("getMore", 1, exceededTimeLimit, func() {
			body, _ := stream(t, s.API, tap{})
			file, err := io.ReadAll(body)
			require.ErrorIs(t, err, io.ErrUnexpectedEOF)
			lines := strings.Split(strings.TrimSpace(string(file)), "\n")
			require.Len(t, lines, 1+journal.BatchRows+1)
			assert.Equal(t, report.Incomplete, lines[len(lines)-1])
		})

		assert.Contains(t, s.Log(), `"level":"ERROR","msg":"report cut short"`)
		assert.Len(t, readReport(s, ""), severalBatches)
	})
}

func TestChangesDuringAnExportNeitherDoubleNorLoseARow(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		early := s.Buy()
		fill(t, s.World, severalBatches)
		late := s.Buy()
		before := readReport(s, "")
		held, release := holdAfterFirstPiece(s)
		body, _ := stream(t, s.API, held)

		s.Refund(early, shop.Everything)
		s.Refund(late, shop.Amount(shop.Part))
		release()

		file, err := io.ReadAll(body)
		require.NoError(t, err)
		ids := column(parseReport(s, file, ','), "movement_id")
		require.Len(t, before, severalBatches+2)
		// The refunds come last, if the export had yet to read that far.
		assert.Equal(t, column(before, "movement_id"), ids[:len(before)])
		assert.Len(t, slices.Compact(slices.Sorted(slices.Values(ids))), len(ids))
	})
}

func TestExportsBeyondTheLimitAreRefusedUntilOneEnds(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		fill(t, s.World, severalBatches)
		for range report.MaxExports - 1 {
			held, _ := holdAfterFirstPiece(s)
			stream(t, s.API, held)
		}
		held, release := holdAfterFirstPiece(s)
		body, done := stream(t, s.API, held)

		reply := s.Finance.Send(http.MethodGet, reportPath, "")
		reply.Refused(t, http.StatusServiceUnavailable, "unavailable")
		assert.Equal(t, "10", reply.Header.Get("Retry-After"))

		require.NoError(t, body.Close())
		release()
		testkit.Await(t, done)
		assert.Len(t, readReport(s, ""), severalBatches)
	})
}

func TestAStalledReaderIsCutOff(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		fill(t, s.World, 2*severalBatches)

		body, done := stream(t, s.API, tap{hurry: 30})
		testkit.Await(t, done)

		_, err := io.Copy(io.Discard, body)
		require.Error(t, err)
		assert.Contains(t, s.Log(), `"level":"WARN","msg":"report cut short"`)
	})
}
