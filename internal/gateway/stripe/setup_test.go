package stripe_test

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/dev/sim/stripesim"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/gateway/stripe"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/money"
)

var price = money.Rupiah(250_000)

// world is the adapter and a simulator, on one clock that is far from the system's.
type world struct {
	*stripe.Gateway
	t       *testing.T
	sim     *stripesim.Simulator
	cfg     stripe.Config
	elapsed atomic.Int64
}

// newWorld shows each request to the spies before the simulator sees it.
func newWorld(t *testing.T, spies ...func(*http.Request)) *world {
	w := &world{t: t}
	w.sim = stripesim.New(w.now)
	server := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		for _, spy := range spies {
			spy(r)
		}
		w.sim.ServeHTTP(reply, r)
	}))
	t.Cleanup(server.Close)
	settings := w.sim.Settings(server.URL)
	w.cfg = stripe.Config{
		SecretKey: settings["SEKALI_STRIPE_SECRET_KEY"], WebhookSecret: settings["SEKALI_STRIPE_WEBHOOK_SECRET"],
		APIURL: settings["SEKALI_STRIPE_API_URL"], ReturnURL: settings["SEKALI_RETURN_URL"], Now: w.now,
	}
	w.Gateway = stripe.New(w.cfg)
	return w
}

func (w *world) now() time.Time {
	return time.Date(2024, time.March, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(w.elapsed.Load()))
}

func (w *world) advance(d time.Duration) { w.elapsed.Add(int64(d)) }

func (w *world) reconfigure(change func(*stripe.Config)) {
	change(&w.cfg)
	w.Gateway = stripe.New(w.cfg)
}

// payment is by card, or by the hosted page if there is no token.
func (w *world) payment(token string) gateway.Payment {
	p := gateway.Payment{
		LearnerID: "learner-1", Key: idempotency.Key(uuid.NewString()), Amount: price, Description: "Go & MongoDB",
		Method: gateway.Method{Type: gateway.Card, Token: token}, CreatedAt: w.now(), ExpiresAt: w.now().Add(time.Hour),
	}
	if token == "" {
		p.Method.Type = gateway.Hosted
	}
	return p
}

// begin makes the first Charge and records its id.
func (w *world) begin(token string) gateway.Payment {
	p := w.payment(token)
	p.ProviderID = w.charge(p).ProviderID
	return p
}

func (w *world) paid() gateway.Payment {
	p := w.begin("pm_card_visa")
	require.Equal(w.t, gateway.Paid, w.charge(p).Status)
	return p
}

func (w *world) must(report gateway.Report, err error) gateway.Report {
	w.t.Helper()
	require.NoError(w.t, err)
	return report
}

func (w *world) charge(p gateway.Payment) gateway.Report { return w.must(w.Charge(w.t.Context(), p)) }
func (w *world) lookup(p gateway.Payment) gateway.Report { return w.must(w.Lookup(w.t.Context(), p)) }
func (w *world) cancel(p gateway.Payment) gateway.Report { return w.must(w.Cancel(w.t.Context(), p)) }

func (w *world) refund(p gateway.Payment, r gateway.Refund) gateway.RefundReport {
	report, err := w.Refund(w.t.Context(), p, r)
	require.NoError(w.t, err)
	return report
}

func refundOf(receiptID string, amount money.Money) gateway.Refund {
	return gateway.Refund{Reference: uuid.NewString(), ReceiptID: receiptID, Amount: amount}
}

// notice reads the newest webhook.
func (w *world) notice() gateway.Notice {
	webhooks := w.sim.Webhooks.Take()
	require.NotEmpty(w.t, webhooks)
	last := webhooks[len(webhooks)-1]
	notice, err := w.ReadWebhook(last.Header, last.Body)
	require.NoError(w.t, err)
	return notice
}
