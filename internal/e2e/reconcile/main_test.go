// Package reconcile tests that a provider's statement proves the records, mends what
// asking can mend, and shows the rest.
package reconcile

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/calendar"
	"github.com/sekali-dev/sekali/internal/dev/sim/midtranssim"
	"github.com/sekali-dev/sekali/internal/dev/sim/xenditsim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
)

func TestMain(m *testing.M) { testkit.Main(m) }

const day = 24 * time.Hour

var wib = time.FixedZone("WIB", 7*60*60)

// listing providers have a list that Sekali reads by itself.
var listing = []string{shop.Xendit, shop.Stripe}

// books is a shop whose clock starts at noon, and its finance.
type books struct {
	*shop.Shop
	// first is the midnight before the shop's first sale.
	first time.Time
}

func on(t *testing.T, providers []string, test func(*testing.T, *books)) {
	t.Helper()
	shop.On(t, providers, func(t *testing.T, s *shop.Shop) {
		b := &books{Shop: s}
		b.at(12 * time.Hour)
		b.first = b.today()
		test(t, b)
	})
}

func (b *books) today() time.Time { return calendar.DayBefore(b.Clock.Now(), wib).Until }

// at lets time pass until the clock next shows so long after midnight.
func (b *books) at(sinceMidnight time.Duration) {
	b.Clock.Advance((b.today().Add(sinceMidnight).Sub(b.Clock.Now()) + day) % day)
}

func (b *books) midtrans() *midtranssim.Simulator {
	return b.Simulator.Provider.(*midtranssim.Simulator)
}

// statement is what finance would upload for the days, or nothing if Sekali reads a list.
func (b *books) statement(from, to time.Time) string {
	if b.Simulator.Name != shop.Midtrans {
		return ""
	}
	return string(b.midtrans().Export(from, to.Add(day)))
}

func (b *books) path(from, to time.Time) string {
	return fmt.Sprintf("/api/reconciliations?provider=%s&from=%s&to=%s", b.Simulator.Name, from.In(wib).Format(time.DateOnly), to.In(wib).Format(time.DateOnly))
}

func (b *books) post(path, file string) testkit.Reply {
	return b.Finance.Send(http.MethodPost, path, file, testkit.Header("Content-Type", "text/csv"))
}

func (b *books) start(path, file string) sekali.Reconciliation {
	b.T.Helper()
	reply := b.post(path, file)
	run := testkit.Expect[sekali.Reconciliation](b.T, reply, http.StatusAccepted)
	require.Equal(b.T, "/api/reconciliations/"+run.ID, reply.Header.Get("Location"))
	require.Equal(b.T, sekali.JobStatusRunning, run.Status)
	return run
}

func (b *books) read(run sekali.Reconciliation) sekali.Reconciliation {
	b.T.Helper()
	return testkit.OK[sekali.Reconciliation](b.T, b.Finance.Send(http.MethodGet, "/api/reconciliations/"+run.ID, ""))
}

// work gives the run one turn. No other worker runs, so what is mended is its doing.
func (b *books) work(run sekali.Reconciliation) sekali.Reconciliation {
	b.T.Helper()
	_, err := b.API.App.Reconciliations.Runs.RunOnce(b.T.Context())
	require.NoError(b.T, err)
	return b.read(run)
}

// end works on the run, with a pause before each further turn, until it is over.
func (b *books) end(run sekali.Reconciliation, pause time.Duration) sekali.Reconciliation {
	b.T.Helper()
	for range 100 {
		if run = b.work(run); run.Status != sekali.JobStatusRunning {
			return run
		}
		b.Clock.Advance(pause)
	}
	require.FailNow(b.T, "the reconciliation never ended", "%+v", run)
	return run
}

func (b *books) finish(run sekali.Reconciliation) sekali.Reconciliation {
	b.T.Helper()
	run = b.end(run, time.Second)
	require.Equal(b.T, sekali.JobStatusDone, run.Status, "%+v", run)
	return run
}

func (b *books) reconcileDays(from, to time.Time) sekali.Reconciliation {
	b.T.Helper()
	b.Clock.Advance(xenditsim.ListLag)
	return b.finish(b.start(b.path(from, to), b.statement(from, to)))
}

// reconcile covers every day so far.
func (b *books) reconcile() sekali.Reconciliation {
	b.T.Helper()
	return b.reconcileDays(b.first, b.today())
}

// upload reconciles every day so far against this file.
func (b *books) upload(file string) sekali.Reconciliation {
	b.T.Helper()
	return b.finish(b.start(b.path(b.first, b.today()), file))
}

type counts struct{ matched, repaired, differences, foreign, deferred int64 }

func (b *books) expect(run sekali.Reconciliation, want counts) {
	b.T.Helper()
	require.Equal(b.T, want, counts{run.Matched, run.Repaired, run.Differences, run.Foreign, run.Deferred}, "differences: %+v", b.found(run))
}

func (b *books) list(path string) []sekali.Difference {
	b.T.Helper()
	return testkit.OK[sekali.DifferenceList](b.T, b.Finance.Send(http.MethodGet, path, "")).Data
}

func (b *books) found(run sekali.Reconciliation) []sekali.Difference {
	b.T.Helper()
	return b.list("/api/reconciliations/" + run.ID + "/differences?limit=100")
}

func (b *books) open() []sekali.Difference {
	b.T.Helper()
	return b.list("/api/differences?status=open&limit=100")
}

// decide closes or links a difference.
func decide(user testkit.User, verb string, d sekali.Difference, key string) testkit.Reply {
	return user.Send(http.MethodPost, "/api/differences/"+d.ID+"/"+verb, `{"reason":"Checked in the dashboard"}`, testkit.Header("Idempotency-Key", key))
}

// sell makes card sales, and lets the days pass in which they settle.
func (b *books) sell(n int) (sales []sekali.Enrollment) {
	b.T.Helper()
	for range n {
		sales = append(sales, b.Learner.Enroll(shop.Card()).Paid(b.T))
	}
	b.Clock.Advance(2 * day)
	b.Simulator.Webhooks()
	return sales
}

// chargeBack has the bank take a sale back, and its webhooks arrive.
func (b *books) chargeBack(e sekali.Enrollment) {
	b.T.Helper()
	require.NoError(b.T, b.Simulator.Reverse(testkit.Reference(e)))
	b.Notify()
}
