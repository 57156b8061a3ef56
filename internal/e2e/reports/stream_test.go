package reports

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"runtime"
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
	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/money"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/payment"
	"github.com/sekali-dev/sekali/internal/report"
)

var reportRows = flag.Int("report-rows", 20_000, "how many rows the report's memory test exports")

// severalBatches is enough rows that an export has to go back to MongoDB.
const severalBatches = 2 * report.BatchRows

// fill stores that many past movements, ten to an enrollment and interleaved in
// time. No provider saw them, so they go before the final balance check.
func fill(s *shop.Shop, rows int) {
	const each, learner = 10, "filler"
	enrollments, count := s.DB.Collection(enrollment.Collection), rows/each
	s.T.Cleanup(func() {
		_, err := enrollments.DeleteMany(context.Background(), bson.M{"learner_id": learner})
		require.NoError(s.T, err)
	})
	var batch []bson.M
	for i := range count {
		movements := make([]payment.Movement, each)
		for j := range movements {
			at := s.Clock.Now().Add(-time.Duration(1+j*count+i) * time.Second)
			movements[j] = payment.Movement{Kind: payment.KindPayment, ID: testkit.NewKey(), Amount: money.Rupiah(250_000), At: at}
		}
		batch = append(batch, bson.M{
			"_id": mongodb.NewID(), "learner_id": learner, "idempotency_key": testkit.NewKey(), "movements": movements,
			"course_id": testkit.CourseID, "course_title": "Go from scratch",
			"payment": bson.M{"gateway": shop.Midtrans, "reference": testkit.NewKey(), "method": bson.M{"type": "qris"}},
		})
		if len(batch) == 1000 || i == count-1 {
			_, err := enrollments.InsertMany(s.T.Context(), batch)
			require.NoError(s.T, err)
			batch = nil
		}
	}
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
func stream(s *shop.Shop, through tap) (io.ReadCloser, <-chan struct{}) {
	s.T.Helper()
	done := make(chan struct{})
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer close(done)
		through.ResponseWriter = w
		s.API.App.Handler.ServeHTTP(through, r)
	}))
	server.Config.WriteTimeout = time.Nanosecond
	server.Config.ConnContext = func(ctx context.Context, conn net.Conn) context.Context {
		// The kernel would otherwise take megabytes on behalf of a client that reads nothing.
		assert.NoError(s.T, conn.(*net.TCPConn).SetWriteBuffer(64<<10))
		return ctx
	}
	server.Start()
	s.T.Cleanup(server.Close)
	request, err := http.NewRequestWithContext(s.T.Context(), http.MethodGet, server.URL+reportPath, nil)
	require.NoError(s.T, err)
	require.NoError(s.T, s.Finance.RequestEditors[0](s.T.Context(), request))
	response, err := server.Client().Do(request)
	require.NoError(s.T, err)
	s.T.Cleanup(func() { _ = response.Body.Close() })
	require.Equal(s.T, http.StatusOK, response.StatusCode)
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
		fill(s, severalBatches)
		exceededTimeLimit := bson.M{"errorCode": 50}

		s.API.FailCommand("aggregate", 1, exceededTimeLimit, func() {
			reply := s.Finance.Send(http.MethodGet, reportPath, "")
			reply.Refused(t, http.StatusServiceUnavailable, "unavailable")
			assert.Empty(t, reply.Header.Get("Content-Disposition"))
		})
		s.API.FailCommand("getMore", 1, exceededTimeLimit, func() {
			body, _ := stream(s, tap{})
			file, err := io.ReadAll(body)
			require.ErrorIs(t, err, io.ErrUnexpectedEOF)
			lines := strings.Split(strings.TrimSpace(string(file)), "\n")
			require.Len(t, lines, 1+report.BatchRows+1)
			assert.Equal(t, report.Incomplete, lines[len(lines)-1])
		})

		assert.Contains(t, s.Log(), `"level":"ERROR","msg":"report cut short"`)
		assert.Len(t, readReport(s, ""), severalBatches)
	})
}

func TestChangesDuringAnExportNeitherDoubleNorLoseARow(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		early := s.Buy()
		fill(s, severalBatches)
		late := s.Buy()
		before := readReport(s, "")
		held, release := holdAfterFirstPiece(s)
		body, _ := stream(s, held)

		s.Refund(early, shop.Everything)
		s.Refund(late, shop.Amount(shop.Part))
		release()

		file, err := io.ReadAll(body)
		require.NoError(t, err)
		ids := column(parseReport(s, file, ','), "movement_id")
		assert.Equal(t, column(before, "movement_id"), ids)
		assert.Len(t, slices.Compact(slices.Sorted(slices.Values(ids))), severalBatches+2)
	})
}

func TestExportsBeyondTheLimitAreRefusedUntilOneEnds(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		fill(s, severalBatches)
		for range report.MaxExports - 1 {
			held, _ := holdAfterFirstPiece(s)
			stream(s, held)
		}
		held, release := holdAfterFirstPiece(s)
		body, done := stream(s, held)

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
		fill(s, 2*severalBatches)

		body, done := stream(s, tap{hurry: 30})
		testkit.Await(t, done)

		_, err := io.Copy(io.Discard, body)
		require.Error(t, err)
		assert.Contains(t, s.Log(), `"level":"WARN","msg":"report cut short"`)
	})
}

// It is not parallel, because it weighs the whole process's heap.
func TestReportKeepsMemoryFlat(t *testing.T) {
	// The file of even the default size is more than twice as large.
	const allowedGrowthBytes = 1_500_000
	s := &shop.Shop{World: testkit.New(t), T: t}
	s.API = s.Start()
	s.Finance = s.API.As("finance-1", "finance")
	fill(s, *reportRows)
	liveHeap := func() int64 {
		var stats runtime.MemStats
		// The second collection frees what pools kept through the first.
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	var pieces, rows, size int
	before, start := liveHeap(), time.Now()
	peak := before

	body, done := stream(s, tap{beforeWrite: func() {
		if pieces%(1+*reportRows/3000) == 0 {
			peak = max(peak, liveHeap())
		}
		pieces++
	}})
	firstByte := time.Since(start)
	lines := bufio.NewScanner(body)
	for rows = -1; lines.Scan(); rows++ {
		size += len(lines.Bytes()) + 1
	}
	testkit.Await(t, done)

	require.NoError(t, lines.Err())
	assert.Equal(t, *reportRows, rows)
	assert.Less(t, peak-before, int64(allowedGrowthBytes))
	megabytes := func(bytes int64) string { return fmt.Sprintf("%.2f MB", float64(bytes)/1e6) }
	t.Logf("%d rows, %s: first byte after %s, last after %s; the live heap grew by %s",
		rows, megabytes(int64(size)), firstByte, time.Since(start), megabytes(peak-before))
}
