package console

import (
	"context"
	"flag"
	"fmt"
	"html"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/wallet"
)

const (
	millionBar   = time.Second
	millionTries = 3
	// millionCacheBytes holds a million enrollments and their indexes, as production would.
	millionCacheBytes = 4 << 30
)

var (
	millionCount = flag.Int("enrollments", 1_000_000, "how many enrollments the benchmark stores")
	nextPageLink = regexp.MustCompile(`href="(/console/[^"]*cursor=[^"]*)"`)
)

// timedPage is a page to time, and some text that shows it found what it was asked for.
type timedPage struct{ name, path, shows string }

func BenchmarkMillionEnrollmentsInTheConsole(b *testing.B) {
	w := testkit.Unmigrated(b)
	enlargeCache(b, w)
	// The records have no provider's word behind them, so they go before the final check.
	b.Cleanup(func() { require.NoError(b, w.DB.Drop(context.Background())) })
	busy, err := wallet.NewLedger(&mongodb.DB{Database: w.DB}, wallet.Config{Now: w.Clock.Now}).Get(b.Context(), "learner-1")
	require.NoError(b, err)
	f := newFiller(b, w.DB, busy.Account)
	f.fill(*millionCount, w.Clock.Now())
	// Building the indexes afterwards takes less time than keeping them up.
	first := w.Start()
	for i := range fillCourses {
		first.Sell(fillCourse(i), testkit.Terms())
	}
	first.Work()
	// Otherwise the first pages would pay for writing all this to disk.
	require.NoError(b, w.DB.Client().Database("admin").RunCommand(b.Context(), bson.M{"fsync": 1}).Err())

	// The instance that answers is a new one, whose workers have never run.
	get := signInToTime(b, w, w.Start())
	pages := millionPages(f, w.Clock.Now())
	for _, page := range pages {
		b.Run(page.name, func(b *testing.B) { timePage(b, get, page) })
	}
	for _, page := range []timedPage{{"purchases", "/console/purchases", ""}, {"purchases/first-half", "/console/purchases?" + daysBefore(w.Clock.Now(), 29, 15), ""}} {
		b.Run(page.name+"/tenth-page", func(b *testing.B) {
			for range 9 {
				link := nextPageLink.FindStringSubmatch(get(b, page.path))
				require.NotNil(b, link, "%s has no next page", page.path)
				page.path = html.UnescapeString(link[1])
			}
			timePage(b, get, page)
		})
	}
}

func timePage(b *testing.B, get func(testing.TB, string) string, page timedPage) {
	var slowest time.Duration
	for b.Loop() {
		for range millionTries {
			start := time.Now()
			body := get(b, page.path)
			slowest = max(slowest, time.Since(start))
			require.Contains(b, body, page.shows)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(slowest.Milliseconds()), "ms-slowest")
	assert.LessOrEqual(b, slowest, millionBar, page.path)
}

func daysBefore(now time.Time, from, to int) string {
	date := func(daysAgo int) string {
		return now.In(time.FixedZone("WIB", 7*60*60)).AddDate(0, 0, -daysAgo).Format(time.DateOnly)
	}
	return "from=" + date(from) + "&to=" + date(to)
}

func millionPages(f *filler, now time.Time) []timedPage {
	const purchase, message = "/console/purchases/", "/console/messages/"
	e, best, rare := f.sample, fillCourse(0), fillCourse(fillCourses-1)
	pages := []timedPage{
		{"home", "/console", purchase},
		{"queue", "/console/queue", message},
		{"queue/last-page", "/console/queue?cursor=49", ""},
		{"search/email", "/console/search?q=" + url.QueryEscape(e.Email), e.ID},
		{"search/learner", "/console/search?q=" + e.LearnerID, e.ID},
		{"search/enrollment", "/console/search?q=" + e.ID, e.ID},
		{"search/reference", "/console/search?q=" + e.Charge.Reference, e.ID},
		{"search/voucher", "/console/search?q=" + e.VoucherCode, "/console/vouchers/" + e.VoucherCode},
		{"search/wallet", "/console/search?q=" + f.account, "/console/wallets/" + f.account},
		{"search/unknown", "/console/search?q=nobody", ""},
		{"learner", "/console/learner?id=" + e.LearnerID, e.ID},
		{"purchase", purchase + e.ID, e.Charge.Reference},
		{"wallet", "/console/wallets/" + f.account, f.account},
		{"access", "/console/access", best},
		{"access/course", "/console/access?course=" + rare, "learner-"},
		{"messages", "/console/messages", message},
		{"messages/channel", "/console/messages?channel=whatsapp", message},
		{"messages/status", "/console/messages?status=failed", message},
		{"messages/whatsapp-delivered", "/console/messages?channel=whatsapp&status=delivered", ""},
		{"messages/event-read", "/console/messages?channel=event&status=read", ""},
		{"courses", "/console/courses", best},
		{"vouchers", "/console/vouchers", sharedCode},
		{"vouchers/shared", "/console/vouchers/" + sharedCode, purchase},
		{"vouchers/single", "/console/vouchers/" + e.VoucherCode, e.ID},
		{"differences", "/console/differences", "/console/differences/"},
		{"differences/open", "/console/differences?status=open", "/console/differences/"},
		{"statements", "/console/statements", ""},
		{"imports", "/console/imports", ""},
		{"keys", "/console/keys", ""},
	}
	periods := [][2]string{
		{"ever", ""}, {"day", daysBefore(now, 15, 15)}, {"month", daysBefore(now, 29, 0)},
		{"first-week", daysBefore(now, 29, 23)}, {"first-half", daysBefore(now, 29, 15)}, {"former-years", daysBefore(now, 800, 40)},
	}
	for _, period := range periods {
		for _, narrowed := range []timedPage{
			{"all", "", purchase}, {"paid", "status=paid", purchase}, {"pending", "status=pending", ""}, {"reversed", "status=reversed", ""},
			{"best-seller", "course=" + best, purchase}, {"rare-course", "course=" + rare, ""}, {"best-seller-refunded", "course=" + best + "&status=refunded", ""},
		} {
			pages = append(pages, timedPage{"purchases/" + period[0] + "/" + narrowed.name, "/console/purchases?" + period[1] + "&" + narrowed.path, narrowed.shows})
		}
	}
	return pages
}

// signInToTime returns what fetches a page as an admin.
func signInToTime(b *testing.B, w *testkit.World, api *testkit.Instance) func(testing.TB, string) string {
	jar, err := cookiejar.New(nil)
	require.NoError(b, err)
	// Signing in leads to Home, whose first load is to be timed too.
	client := &http.Client{Jar: jar, Timeout: time.Minute, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	b.Cleanup(client.CloseIdleConnections)
	reply := testkit.Read(client.PostForm(api.URL+"/console/sign-in", url.Values{"secret": {testkit.Tokens.Mint("admin-1", w.Clock.Now().Add(time.Hour), "admin")}}))
	require.Equal(b, http.StatusSeeOther, reply.Status, reply)
	return func(t testing.TB, path string) string {
		reply := testkit.Read(client.Get(api.URL + path))
		require.NoError(t, reply.Err)
		require.Equal(t, http.StatusOK, reply.Status, path)
		return string(reply.Body)
	}
}

// enlargeCache changes the whole server until the benchmark ends. A test's has half a gigabyte.
func enlargeCache(b *testing.B, w *testkit.World) {
	admin := w.DB.Client().Database("admin")
	status, err := admin.RunCommand(b.Context(), bson.M{"serverStatus": 1}).Raw()
	require.NoError(b, err)
	resize := func(bytes int64) {
		command := bson.D{{Key: "setParameter", Value: 1}, {Key: "wiredTigerEngineRuntimeConfig", Value: fmt.Sprint("cache_size=", bytes)}}
		require.NoError(b, admin.RunCommand(context.Background(), command).Err())
	}
	was := status.Lookup("wiredTiger", "cache", "maximum bytes configured").AsInt64()
	resize(max(was, millionCacheBytes))
	b.Cleanup(func() { resize(was) })
}
