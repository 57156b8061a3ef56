package xendit_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/gateway/xendit"
	"github.com/sekali-dev/sekali/internal/money"
)

const secretKey, cardToken = "xnd_development_secret", "pt-secret-card"

var (
	start   = time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)
	genuine = http.Header{"X-Callback-Token": {"token"}}
	price   = money.Rupiah(150_000)
	hosted  = gateway.Method{Type: gateway.Hosted}
	card    = gateway.Method{Type: gateway.Card, Token: cardToken}
	qris    = gateway.Method{Type: gateway.QRIS}
	account = gateway.Method{Type: gateway.VirtualAccount, Bank: "bca"}
	wallet  = gateway.Method{Type: gateway.EWallet, Wallet: "dana"}
)

func paymentBy(method gateway.Method) gateway.Payment {
	return gateway.Payment{
		LearnerID: "learner-1", Key: "0b9f6c1e-6a55-4d0e-8d0c-3f6f1d1f7a10", Amount: price, Method: method,
		CreatedAt: start, ExpiresAt: start.Add(time.Hour).In(time.FixedZone("WIB", 7*60*60)),
	}
}

func serving(t *testing.T, handler http.HandlerFunc) *xendit.Gateway {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return xendit.New(xendit.Config{SecretKey: secretKey, CallbackToken: "token", APIURL: server.URL + "/", ReturnURL: "https://shop.example/return"})
}

func answering(t *testing.T, status int, body string) *xendit.Gateway {
	return serving(t, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	})
}

func TestCheckNamesTheFieldAtFault(t *testing.T) {
	g := xendit.New(xendit.Config{ReturnURL: "https://shop.example/return"})
	for _, c := range []struct {
		method gateway.Method
		amount money.Money
		field  string
	}{
		{qris, money.Rupiah(10_000_001), "amount_cents"},
		{wallet, money.Rupiah(99), "amount_cents"},
		{account, money.Rupiah(9_999), "amount_cents"},
		{account, money.Rupiah(50_000_001), "amount_cents"},
		{card, money.Rupiah(4_999), "amount_cents"},
		{card, money.Rupiah(200_000_001), "amount_cents"},
		{card, money.Money{Cents: 15_000_050, Currency: money.IDR}, "amount_cents"},
		{hosted, money.Money{Cents: 1900, Currency: "USD"}, "amount_cents"},
		{gateway.Method{Type: gateway.VirtualAccount, Bank: "other"}, price, "payment_method.bank"},
		{gateway.Method{Type: gateway.EWallet, Wallet: "ovo"}, price, "payment_method.wallet"},
		{gateway.Method{Type: "cash"}, price, "payment_method.type"},
	} {
		var refusal *fault.Error
		require.ErrorAs(t, g.Check(c.method, c.amount), &refusal, c)
		assert.Contains(t, refusal.Fields, c.field, c)
	}
	assert.NoError(t, g.Check(qris, money.Rupiah(10_000_000)))
}

func TestOnlyCardsAndWalletsNeedAReturnURL(t *testing.T) {
	g := xendit.New(xendit.Config{})
	for _, method := range []gateway.Method{card, wallet} {
		var refusal *fault.Error
		require.ErrorAs(t, g.Check(method, price), &refusal)
		assert.Contains(t, fmt.Sprint(refusal.Fields), "SEKALI_RETURN_URL")
	}
	for _, method := range []gateway.Method{hosted, qris, account} {
		assert.NoError(t, g.Check(method, price))
	}
}

func TestAChargeSendsWholeRupiahAndTheDeadlineButNoKey(t *testing.T) {
	g := serving(t, func(w http.ResponseWriter, r *http.Request) {
		var sent struct {
			Amount     json.Number       `json:"request_amount"`
			Properties map[string]string `json:"channel_properties"`
		}
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&sent))
		assert.EqualValues(t, "150000", sent.Amount)
		assert.Equal(t, "2026-03-01T10:00:00Z", sent.Properties["expires_at"])
		assert.Empty(t, r.Header.Get("Idempotency-Key"))
		_, _ = io.WriteString(w, `{"payment_request_id":"pr-1","status":"REQUIRES_ACTION","actions":[{"descriptor":"VIRTUAL_ACCOUNT_NUMBER","value":"0088"}]}`)
	})
	report, err := g.Charge(t.Context(), paymentBy(account))
	require.NoError(t, err)
	assert.Equal(t, &gateway.NextAction{Type: gateway.BankTransfer, Bank: "bca", AccountNumber: "0088"}, report.NextAction)
}

func TestTheStatusInsideA201Decides(t *testing.T) {
	for status, want := range map[string]gateway.Status{
		"FAILED": gateway.Declined, "EXPIRED": gateway.Closed, "CANCELED": gateway.Closed,
		"AUTHORIZED": gateway.Pending, "SOMETHING_NEW": gateway.Pending,
		// No payment can be read here, so no sum is known.
		"SUCCEEDED": gateway.Pending,
	} {
		g := answering(t, 201, `{"payment_request_id":"pr-1","failure_code":"INSUFFICIENT_BALANCE","status":"`+status+`"}`)
		report, err := g.Charge(t.Context(), paymentBy(card))
		require.NoError(t, err, status)
		assert.Equal(t, want, report.Status, status)
		assert.Equal(t, "pr-1", report.ProviderID)
		assert.Equal(t, status == "FAILED", report.InsufficientFunds)
	}
}

func TestOnlyACertainRefusalDeclinesAndNoErrorQuotesASecret(t *testing.T) {
	for _, c := range []struct {
		status  int
		code    string
		refused bool
	}{
		{400, "API_VALIDATION_ERROR", true}, {404, "DATA_NOT_FOUND", true}, {403, "ACCOUNT_ACCESS_BLOCKED", true},
		{409, "DATA_NOT_FOUND", false}, {400, "PAYMENT_REQUEST_RATE_LIMITED", false}, {400, cardToken, false},
		{401, "", false}, {429, "RATE_LIMIT_EXCEEDED", true}, {429, "", false}, {503, "CHANNEL_UNAVAILABLE", false},
		{201, "", false},
	} {
		g := answering(t, c.status, fmt.Sprintf(`{"error_code":%q,"message":"%s %s"}`, c.code, cardToken, secretKey))
		charge, chargeErr := g.Charge(t.Context(), paymentBy(card))
		refund, refundErr := g.Refund(t.Context(), paymentBy(card), gateway.Refund{ReceiptID: "py-1", Amount: price})
		assert.Equal(t, c.refused, chargeErr == nil && charge.Status == gateway.Declined, c)
		assert.Equal(t, c.refused, refundErr == nil && refund.Status == gateway.RefundFailed, c)
		assert.Equal(t, c.refused, chargeErr == nil || refundErr == nil, c)
		assert.NotContains(t, fmt.Sprint(charge, chargeErr, refund, refundErr), "secret", c)
	}
}

func TestAReceiptIsWhatWasCapturedNotWhatWasAsked(t *testing.T) {
	p := paymentBy(qris)
	p.Notice.ProviderID = "py-1"
	lookUp := func(captures string) (gateway.Report, error) {
		return answering(t, 200, fmt.Sprintf(`{"payment_id":"py-1","reference_id":%q,"status":"SUCCEEDED",
			"currency":"IDR","request_amount":150000,"captures":[%s]}`, p.Reference(), captures)).Lookup(t.Context(), p)
	}
	for number, cents := range map[string]int64{"140000": 14_000_000, "140000.29": 14_000_029, "1.4e5": 14_000_000} {
		report, err := lookUp(`{"capture_amount":` + number + `}`)
		require.NoError(t, err)
		assert.Equal(t, []gateway.Receipt{{ID: "py-1", Amount: money.Money{Cents: cents, Currency: money.IDR}}}, report.Receipts)
	}
	for _, captures := range []string{``, `{}`, `{"capture_amount":-1}`, `{"capture_amount":1e30}`} {
		_, err := lookUp(captures)
		assert.Error(t, err, captures)
	}
}

func TestAWebhookNeedsTheTokenAndYieldsOnlyIDs(t *testing.T) {
	g := answering(t, 503, `{}`)
	for _, token := range []string{"", "toke", "Token", "token2"} {
		_, err := g.ReadWebhook(http.Header{"X-Callback-Token": {token}}, []byte(`{}`))
		assert.Equal(t, fault.InvalidSignature, fault.CodeOf(err), token)
	}
	_, err := xendit.New(xendit.Config{}).ReadWebhook(http.Header{}, []byte(`{}`))
	assert.Equal(t, fault.InvalidSignature, fault.CodeOf(err), "an unset token matches nothing")
	_, err = g.ReadWebhook(genuine, []byte(`{"event":`))
	assert.Equal(t, fault.MalformedRequest, fault.CodeOf(err))

	for body, want := range map[string]gateway.Notice{
		`{"event":"payment.capture","new":1,"data":{"reference_id":"ours_x1","payment_id":"py-1","payment_request_id":"pr-1"}}`: {
			EventID: "payment.capture py-1", Reference: "ours", ProviderID: "py-1",
		},
		`{"event":"payout.succeeded","data":[1]}`: {},
		`{"event":"refund.failed"}`:               {EventID: "refund.failed "},
	} {
		notice, err := g.ReadWebhook(genuine, []byte(body))
		require.NoError(t, err, body)
		assert.Equal(t, want, notice)
	}
}

func TestARefundWebhookGetsItsPaymentsReferenceNotTheRefunds(t *testing.T) {
	for _, data := range []string{
		`{"reference_id":"the-refunds","payment_id":"py-1","refund_id":"rfd-1"}`,
		`{"data":{"reference_id":"the-refunds","payment_id":"py-1","id":"rfd-1"}}`,
	} {
		body := []byte(`{"event":"refund.succeeded","data":` + data + `}`)
		notice, err := answering(t, 200, `{"reference_id":"ours"}`).ReadWebhook(genuine, body)
		require.NoError(t, err)
		want := gateway.Notice{
			EventID: "refund.succeeded rfd-1", Reference: "ours", ProviderID: "py-1", RefundID: "rfd-1",
			Announces: gateway.Announcement{Direction: gateway.Out, ID: "rfd-1"},
		}
		assert.Equal(t, want, notice)

		notice, err = answering(t, 503, `{}`).ReadWebhook(genuine, body)
		require.NoError(t, err)
		want.Reference = ""
		assert.Equal(t, want, notice)
	}
}
