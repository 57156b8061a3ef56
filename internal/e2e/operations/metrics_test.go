package operations

import (
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.yaml.in/yaml/v3"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/sim/midtranssim"
	"github.com/sekali-dev/sekali/internal/dev/sim/providers"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/gateway/sandbox"
	"github.com/sekali-dev/sekali/internal/metrics"
)

// samples is a scrape, by each series' name and labels as they are written.
type samples map[string]float64

func scrape(t *testing.T, api *testkit.Instance) samples {
	t.Helper()
	reply := httptest.NewRecorder()
	api.App.Metrics.Handler().ServeHTTP(reply, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/metrics", nil))
	require.Equal(t, http.StatusOK, reply.Code, reply.Body)
	all := samples{}
	for line := range strings.Lines(reply.Body.String()) {
		if strings.HasPrefix(line, "sekali_") {
			series, text, _ := strings.Cut(strings.TrimSpace(line), " ")
			value, err := strconv.ParseFloat(text, 64)
			require.NoError(t, err, line)
			all[series] = value
		}
	}
	return all
}

var labelValue = regexp.MustCompile(`"([^"]*)"`)

// nonZero returns one metric's series that are not 0, by their label values.
func (s samples) nonZero(name string) samples {
	found := samples{}
	for series, value := range s {
		if strings.HasPrefix(series, name+"{") && value != 0 {
			found[strings.ReplaceAll(strings.Join(labelValue.FindAllString(series, -1), " "), `"`, "")] = value
		}
	}
	return found
}

const keyedRequests = "sekali_idempotency_requests_total"

func TestMetricsCountEachRetryOfAStorm(t *testing.T) {
	t.Parallel()
	const retries = 20
	w, api := testkit.StartSelling(t)
	idle := w.Start()
	user, order, key := api.As(testkit.Learner(1)), testkit.Order(), uuid.NewString()
	account := func(u testkit.User) string {
		return testkit.OK[sekali.Wallet](t, testkit.Read(u.GetWallet(t.Context()))).Account
	}
	credit := testkit.Read(api.As("finance-1", "finance").CreditWallet(t.Context(), account(user),
		&sekali.CreditWalletParams{IdempotencyKey: key}, sekali.CreditRequest{AmountCents: testkit.Price, Reason: "Top-up"}))
	require.Equal(t, http.StatusCreated, credit.Status, credit)
	recipient := account(api.As(testkit.Learner(2)))
	transfer := func(cents int64) testkit.Reply {
		return testkit.Read(user.CreateTransfer(t.Context(), &sekali.CreateTransferParams{IdempotencyKey: key},
			sekali.TransferRequest{RecipientAccount: recipient, AmountCents: cents}))
	}

	want := samples{"new /api/wallets/:account/credits": 1}
	for route, send := range map[string]func(cents int64) testkit.Reply{
		"/api/transfers": transfer,
		"/api/enrollments": func(cents int64) testkit.Reply {
			changed := order
			changed.AmountCents = cents
			return user.Enroll(changed)
		},
	} {
		for _, reply := range testkit.Race(1+retries, func(int) testkit.Reply { return send(testkit.Price) }) {
			if reply.Status == http.StatusConflict || reply.Status == http.StatusAccepted {
				want["in_progress "+route]++
			}
		}
		require.True(t, send(testkit.Price).Replayed())
		send(testkit.Price*2).Refused(t, http.StatusUnprocessableEntity, "idempotency_key_reused")
		want["new "+route], want["mismatch "+route] = 1, 1
		want["replayed "+route] = retries + 1 - want["in_progress "+route]
	}

	got := scrape(t, api)
	assert.Equal(t, want, got.nonZero(keyedRequests))
	assert.Equal(t, samples{"paid sandbox": 1}, got.nonZero("sekali_payments_total"))
	assert.Equal(t, samples{"charge sandbox": 1}, got.nonZero("sekali_provider_call_duration_seconds_count"))
	assert.Empty(t, scrape(t, idle).nonZero(keyedRequests))
}

func TestMetricsHaveEverySeriesFromTheStart(t *testing.T) {
	t.Parallel()
	api := testkit.New(t).Start()
	before := scrape(t, api)

	api.Sell(testkit.CourseID, testkit.Terms())
	user := api.As(testkit.Learner(1))
	user.Enroll(testkit.CardOrder(sandbox.TokenDeclined)).Refused(t, http.StatusPaymentRequired, "payment_declined")
	user.Enrollment(user.Enroll(testkit.Order()).Paid(t).ID)
	for _, line := range []string{
		"GET /metrics", "GET /api/enrollments/1/2/3", "BREW /healthz", "DELETE /api/courses/x", "HEAD /healthz", "POST /webhooks/nobody",
		"GET /console/sign-in", "GET /console/purchases/1", "GET /console/1/2/3", "POST /console/new/grant", "DELETE /console/keys",
	} {
		method, path, _ := strings.Cut(line, " ")
		api.App.Handler.ServeHTTP(httptest.NewRecorder(), httptest.NewRequestWithContext(t.Context(), method, path, nil))
	}

	after := scrape(t, api)
	assert.Equal(t, slices.Sorted(maps.Keys(before)), slices.Sorted(maps.Keys(after)))
	assert.Equal(t, samples{"failed sandbox": 1, "paid sandbox": 1}, after.nonZero("sekali_payments_total"))
	assert.Equal(t, samples{
		"PUT /api/courses/:id 2xx": 1, "POST /api/enrollments 4xx": 1, "POST /api/enrollments 2xx": 1, "GET /api/enrollments/:id 2xx": 1,
		"GET /healthz 2xx": 1, "POST /webhooks/:provider 4xx": 1, "other unmatched 4xx": 4,
		"GET /console/* 2xx": 1, "GET /console/* 3xx": 2, "POST /console/* 3xx": 1, "other unmatched 3xx": 1,
	}, after.nonZero("sekali_http_requests_total"))
}

func TestMetricsFollowAPaymentFromSilenceToRecovery(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	api.As(testkit.Learner(1)).Enroll(testkit.QRISOrder()).Pending(t)
	w.Clock.Advance(time.Minute)
	w.Provider.LoseNext(testkit.AfterCharge)
	api.As(testkit.Learner(2)).Enroll(testkit.Order()).Pending(t)
	w.Clock.Advance(time.Minute)

	got := scrape(t, api)
	assert.Equal(t, samples{"payments": 2, "unanswered_payments": 1}, got.nonZero("sekali_backlog_size"))
	assert.Equal(t, samples{"payments": 120, "unanswered_payments": 60}, got.nonZero("sekali_backlog_oldest_age_seconds"))
	assert.Equal(t, samples{"charge sandbox": 1}, got.nonZero("sekali_provider_errors_total"))

	api.Work()
	w.Clock.Advance(time.Hour)
	got = scrape(t, api)
	assert.Equal(t, samples{"settled worker": 1, "unchanged worker": 1}, got.nonZero("sekali_recoveries_total"))
	assert.Equal(t, samples{"payments": 3720, "unanswered_payments": 120}, got.nonZero("sekali_backlog_oldest_age_seconds"))

	api.Work()
	got = scrape(t, api)
	assert.Empty(t, got.nonZero("sekali_backlog_size"))
	assert.Equal(t, samples{"paid sandbox": 1, "expired sandbox": 1}, got.nonZero("sekali_payments_total"))
}

func simulatedShop(t *testing.T, options ...testkit.Option) (*testkit.World, *testkit.Simulator, *testkit.Instance) {
	t.Helper()
	w := testkit.New(t)
	simulated, err := providers.New("xendit", w.Clock.Now)
	require.NoError(t, err)
	provider := w.Simulate("xendit", simulated)
	api := w.Start(append(options, testkit.Through(provider))...)
	api.Sell(testkit.CourseID, testkit.Terms())
	return w, provider, api
}

func TestMetricsFollowWebhooksRefundsFlagsAndTheOutbox(t *testing.T) {
	t.Parallel()
	// No worker runs, so the events stay queued.
	w, provider, api := simulatedShop(t,
		testkit.Setting("SEKALI_EVENTS_URL", "http://"+testkit.Listen(t).Addr().String()),
		testkit.Setting("SEKALI_EVENTS_SECRET", "whsec_"+strings.Repeat("A", 32)))
	id := api.As(testkit.Learner(1)).Enroll(testkit.QRISOrder()).Pending(t).ID
	reference := provider.Open()[0]
	provider.Webhooks()
	require.NoError(t, provider.Pay(reference, sim.Payment{}))
	paid := provider.Webhooks()
	require.Len(t, paid, 1)
	provider.Deliver(api, slices.Repeat(paid, 3))
	require.GreaterOrEqual(t, provider.Post(api, sim.Webhook{Body: []byte("{}")}).Status, http.StatusBadRequest)

	got := scrape(t, api)
	assert.Equal(t, samples{"new xendit": 1, "duplicate xendit": 2, "rejected xendit": 1}, got.nonZero("sekali_webhooks_total"))
	assert.Equal(t, samples{"paid xendit": 1}, got.nonZero("sekali_payments_total"))

	w.Clock.Advance(time.Minute)
	provider.Faults.SlowRefunds.Store(true)
	api.As("finance-1", "finance").Refund(id, uuid.NewString(), sekali.RefundRequest{}).RefundPending(t)
	w.Clock.Advance(time.Minute)
	assert.Equal(t, samples{"refunds": 60, "outbox": 120}, scrape(t, api).nonZero("sekali_backlog_oldest_age_seconds"))

	require.NoError(t, provider.FinishRefunds(reference, false))
	api.As(testkit.Learner(1)).Recheck(id)
	api.As(testkit.Learner(2)).Enroll(testkit.QRISOrder()).Pending(t)
	provider.Webhooks()
	require.NoError(t, provider.Pay(provider.Open()[0], sim.Payment{}))
	paid = provider.Webhooks()
	provider.Faults.Next(sim.OpLookup, sim.Fault{ServerError: true})
	provider.Deliver(api, paid)
	w.Clock.Advance(time.Minute)
	assert.Equal(t, samples{"flagged_enrollments": 60, "webhooks": 60, "payments": 60, "outbox": 180},
		scrape(t, api).nonZero("sekali_backlog_oldest_age_seconds"))

	provider.Deliver(api, paid)
	assert.Equal(t, samples{"paid xendit": 2}, scrape(t, api).nonZero("sekali_payments_total"))
}

func TestMetricsSayWhenABacklogIsCutShortOrUnreadable(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	messages, failed := w.DB.Collection("outbox"), make([]bson.M, metrics.MaxBacklog+1)
	for i := range failed {
		failed[i] = bson.M{"_id": i, "needs_attention": true, "created_at": w.Clock.Now().Add(time.Duration(i-len(failed)) * time.Second)}
	}
	_, err := messages.InsertMany(t.Context(), failed)
	require.NoError(t, err)

	got := scrape(t, api)
	assert.Equal(t, samples{"flagged_notifications": metrics.MaxBacklog}, got.nonZero("sekali_backlog_size"))
	assert.Equal(t, samples{"flagged_notifications": metrics.MaxBacklog + 1}, got.nonZero("sekali_backlog_oldest_age_seconds"))
	assert.Equal(t, samples{"flagged_notifications": 1}, got.nonZero("sekali_backlog_capped"))
	_, err = messages.DeleteMany(t.Context(), bson.M{})
	require.NoError(t, err)

	const badValue = 2
	kinds := len(got.nonZero("sekali_backlog_readable"))
	api.FailCommand("aggregate", 1, bson.M{"errorCode": badValue}, func() { got = scrape(t, api) })
	readable := got.nonZero("sekali_backlog_readable")
	assert.Len(t, readable, kinds-1)
	for series := range got {
		if strings.HasPrefix(series, "sekali_backlog_") && !strings.HasPrefix(series, "sekali_backlog_readable") {
			assert.Contains(t, readable, labelValue.FindStringSubmatch(series)[1], "%s was not read", series)
		}
	}
	assert.NotEmpty(t, got.nonZero("sekali_http_requests_total"))
}

func TestMetricsHaveAPortOfTheirOwnWhileTheInstanceServes(t *testing.T) {
	t.Parallel()
	w := testkit.New(t)
	api := w.Start(testkit.Setting("SEKALI_METRICS_LISTEN", "127.0.0.1:0"))
	stop, stopped := api.Serve(t)
	api.Sell(testkit.CourseID, testkit.Terms())
	logged := regexp.MustCompile(`"metrics_address":"([^"]+)"`).FindStringSubmatch(w.Log())
	require.NotNil(t, logged)
	address := logged[1]
	get := func(url string) testkit.Reply { return testkit.Read(http.Get(url)) }

	assert.Contains(t, string(get("http://"+address+"/metrics").Body), keyedRequests)
	assert.Equal(t, http.StatusNotFound, get("http://"+address+"/healthz").Status)
	assert.Equal(t, http.StatusNotFound, get(api.URL+"/metrics").Status)

	rival, listener := w.Start(testkit.Setting("SEKALI_METRICS_LISTEN", address)), testkit.Listen(t)
	require.ErrorContains(t, rival.App.Serve(t.Context(), listener), "SEKALI_METRICS_LISTEN")
	assert.ErrorIs(t, listener.Close(), net.ErrClosed)

	// Once stopped the port may be anybody's, so a connection made before is watched.
	held, err := net.Dial("tcp", address)
	require.NoError(t, err)
	defer func() { _ = held.Close() }()
	stop()
	require.NoError(t, testkit.Await(t, stopped))
	require.NoError(t, held.SetDeadline(time.Now().Add(time.Minute)))
	_, err = held.Read(make([]byte, 1))
	require.Error(t, err)
	assert.NotErrorIs(t, err, os.ErrDeadlineExceeded)
}

var (
	selector     = regexp.MustCompile(`\b([a-z]+_\w+)(\{[^}]*\}|\()?`)
	matcher      = regexp.MustCompile(`(\w+)(?:=|!=|=~|!~)"([^"]*)"`)
	grouping     = regexp.MustCompile(`(?:by|without|on) \(([^)]*)\)`)
	quotedLabels = regexp.MustCompile(`\{\{ ?(?:\$labels\.)?(\w+) ?\}\}`)
)

// checkQuery holds a query, and the text shown with its result, against a scrape.
func checkQuery(t *testing.T, exported samples, query, text string) {
	t.Helper()
	used := quotedLabels.FindAllStringSubmatch(text, -1)
	groups := grouping.FindAllStringSubmatch(query, -1)
	selectors := slices.DeleteFunc(selector.FindAllStringSubmatch(query, -1), func(s []string) bool { return s[2] == "(" })
	require.NotEmpty(t, selectors, query)
	for _, s := range selectors {
		// Prometheus adds the job, and the dashboard fills in its variable.
		labels := `job="$job"`
		for series := range exported {
			if rest, ok := strings.CutPrefix(series, s[1]+"{"); ok {
				labels += "," + rest
			}
		}
		require.Contains(t, labels, ",", "%s is not exported", s[1])
		has := func(start string) {
			assert.True(t, strings.Contains(","+labels, ","+start), "%s has no %s in %s", s[1], start, query)
		}
		for _, m := range matcher.FindAllStringSubmatch(s[2], -1) {
			for value := range strings.SplitSeq(m[2], "|") {
				has(m[1] + `="` + value + `"`)
			}
		}
		for _, list := range slices.Concat(groups, used) {
			for name := range strings.SplitSeq(list[1], ", ") {
				has(name + "=")
			}
		}
	}
}

func TestMetricsInTheRulesAndTheDashboardAreExported(t *testing.T) {
	t.Parallel()
	w, xendit, _ := simulatedShop(t)
	// An alert names Midtrans.
	exported := scrape(t, w.Start(testkit.Through(xendit, w.Simulate("midtrans", midtranssim.New(w.Clock.Now)))))
	var shipped struct {
		Groups []struct {
			Rules []struct {
				Expr        string
				Annotations struct{ Summary string }
			}
		}
		Templating struct {
			List []struct{ Type, Query string }
		}
		Panels []struct {
			Targets []struct {
				Expr   string
				Legend string `yaml:"legendFormat"`
			}
		}
	}
	for _, name := range []string{"alerts.yml", "dashboard.json"} {
		text, err := os.ReadFile("../../../scripts/monitoring/" + name)
		require.NoError(t, err)
		require.NoError(t, yaml.Unmarshal(text, &shipped))
	}
	require.NotEmpty(t, shipped.Groups)
	require.NotEmpty(t, shipped.Panels)

	for _, group := range shipped.Groups {
		for _, rule := range group.Rules {
			checkQuery(t, exported, rule.Expr, rule.Annotations.Summary)
		}
	}
	for _, variable := range shipped.Templating.List {
		if variable.Type == "query" {
			checkQuery(t, exported, variable.Query, "")
		}
	}
	for _, panel := range shipped.Panels {
		require.NotEmpty(t, panel.Targets)
		for _, target := range panel.Targets {
			checkQuery(t, exported, target.Expr, target.Legend)
		}
	}
}
