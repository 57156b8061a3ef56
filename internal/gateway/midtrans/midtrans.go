// Package midtrans collects payments through Midtrans: the Core API when the
// learner names a method, and a Snap page when they do not.
//
// The order id is the payment's reference. Midtrans forgets an Idempotency-Key in
// five minutes, so none is sent and nothing depends on one. An order can hold
// several transactions, since its id is free again once one has ended unpaid;
// each transaction that collected money is a receipt under its own id.
//
// Some of Snap's channels cannot be found by the order id, only by a transaction id
// that a notification gives and its signature does not cover. See owns.
//
// Report.ProviderID is the transaction id on the Core API. On Snap it is the
// page's token, which only the report that made the page carries.
//
// Where Midtrans's documents are silent, the adapter assumes that:
//   - A status can lag a charge, so "not found" is no failure before the deadline.
//   - Money can follow expire or failure, and a card may ignore its expiry. The seat is
//     held until the status shows an end.
//   - Two simultaneous charges of one order id might both be accepted. Only one set of
//     instructions is handed out, and any second sum is flagged.
//   - deny with a settlement_time is a payment and its reversal.
//   - A partial chargeback is the newest entry in refunds, or else the unrecorded part
//     of refund_amount, which can include an unseen dashboard refund.
//   - A promotion gives its original amount in gross_amount_info, as a fee does.
//     Otherwise the payment is an amount_mismatch.
package midtrans

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/gateway/rest"
)

const (
	// Name is the gateway's name in settings, records and the webhook's path.
	Name = "midtrans"
	// DefaultAPIURL is the production Core API.
	DefaultAPIURL = "https://api.midtrans.com"
	// DefaultSnapURL is the production Snap API.
	DefaultSnapURL = "https://app.midtrans.com"
)

// Config is a merchant's account. Only ServerKey is required.
type Config struct {
	ServerKey, APIURL, SnapURL string
	// ReturnURL is where a Snap page or a wallet app sends the payer afterwards.
	ReturnURL string
	// WebhookURL is where each order's notifications go, in place of the dashboard's URL.
	WebhookURL string
	Now        func() time.Time
}

// Gateway is a gateway.PaymentGateway, a gateway.Notifier and a gateway.Examiner.
type Gateway struct {
	cfg    Config
	client *rest.Client
	// ordering makes orders, and snapSourced reaches the transactions of Snap's
	// newer channels.
	ordering, snapSourced *rest.Client
}

// New returns a Gateway. It makes no network call.
func New(cfg Config) *Gateway {
	cfg.APIURL = strings.TrimRight(cmp.Or(cfg.APIURL, DefaultAPIURL), "/")
	cfg.SnapURL = strings.TrimRight(cmp.Or(cfg.SnapURL, DefaultSnapURL), "/")
	if cfg.Now == nil {
		cfg.Now = time.Now
	}
	credentials := base64.StdEncoding.EncodeToString([]byte(cfg.ServerKey + ":"))
	client := rest.New(http.Header{"Authorization": {"Basic " + credentials}})
	g := &Gateway{cfg: cfg, client: client, ordering: client, snapSourced: client.With("Transaction-Source", "SNAP_API")}
	if cfg.WebhookURL != "" {
		g.ordering = client.With("X-Override-Notification", cfg.WebhookURL)
	}
	return g
}

// Name implements gateway.PaymentGateway.
func (*Gateway) Name() string { return Name }

// object is a JSON object in a request.
type object = map[string]any

// call makes one request, and turns the HTTP statuses that say nothing of the
// outcome into errors. HTTP 202 is one: it means "still working on it".
func call(ctx context.Context, client *rest.Client, method, address string, body, reply any) (int, error) {
	status, err := client.Call(ctx, method, address, body, reply)
	if withURL := new(url.Error); errors.As(err, &withURL) {
		// The URL can hold a Snap token.
		err = withURL.Err
	}
	switch {
	case err != nil:
		return 0, fmt.Errorf("midtrans: %w", err)
	case status == http.StatusAccepted, status == http.StatusTooManyRequests, status >= 500:
		return 0, fmt.Errorf("midtrans: HTTP status %d", status)
	case setupFaults[strconv.Itoa(status)] != nil:
		return 0, fmt.Errorf("midtrans: %w", setupFaults[strconv.Itoa(status)])
	}
	return status, nil
}

// core calls the Core API, whose verdict is the status_code in the body.
func (g *Gateway) core(ctx context.Context, client *rest.Client, method, path string, body any) (reply transaction, err error) {
	_, err = call(ctx, client, method, g.cfg.APIURL+"/v2/"+path, body, &reply)
	reply.via, reply.Status = client, strings.ToLower(reply.Status)
	switch {
	case err != nil, reply.exists():
	case reply.Code == codeThrottled:
		gateway.MeterOf(ctx).Throttled(0)
		err = errors.New("midtrans: the rate limit is exceeded")
	case setupFaults[reply.Code] != nil:
		err = fmt.Errorf("midtrans: %w", setupFaults[reply.Code])
	}
	return reply, err
}

// act asks for a change to one transaction.
func (g *Gateway) act(ctx context.Context, t transaction, action string, body any) (transaction, error) {
	return g.core(ctx, t.via, http.MethodPost, url.PathEscape(t.ID)+"/"+action, body)
}
