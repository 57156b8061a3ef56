package demo

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type terminal chan string

func (t terminal) Write(text []byte) (int, error) {
	t <- string(text)
	return len(text), nil
}

// site is a running demo. A slow gateway sends on gate twice: when it begins to
// wait, and to be let go.
type site struct {
	url  string
	gate chan struct{}
}

func start(t *testing.T) site {
	t.Helper()
	assets := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(assets, "assets"), 0o700))
	for name, text := range map[string]string{checkoutFile: "checkout", transferFile: "<script>__PAGE__</script>", "assets/app.js": "code"} {
		require.NoError(t, os.WriteFile(filepath.Join(assets, name), []byte(text), 0o600))
	}
	ctx, cancel := context.WithCancel(t.Context())
	out, gate, done := make(terminal, 1), make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		options := Options{Assets: assets, Environ: map[string]string{"SEKALI_LISTEN": "127.0.0.1:0"}, Out: out, Log: io.Discard}
		assert.NoError(t, run(ctx, options, func() {
			for range 2 {
				select {
				case gate <- struct{}{}:
				case <-ctx.Done():
				}
			}
		}))
	}()
	t.Cleanup(func() { cancel(); <-done })
	var text string
	select {
	case text = <-out:
	case <-done:
	}
	s := site{gate: gate}
	_, err := fmt.Sscanf(text, "Demo: %s", &s.url)
	require.NoError(t, err)
	return s
}

type browser struct {
	t                 *testing.T
	client            *http.Client
	url, token, payee string
}

type reply struct {
	status int
	header http.Header
	body   string
}

func (s site) open(t *testing.T) *browser {
	t.Helper()
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	b := &browser{t: t, url: s.url, client: &http.Client{
		Jar: jar, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	b.token = get[map[string]string](b, "/demo/session")["token"]
	b.payee = b.props().Payee
	return b
}

func (b *browser) try(method, path, key, body string) (reply, error) {
	request, err := http.NewRequestWithContext(b.t.Context(), method, b.url+path, strings.NewReader(body))
	if err != nil {
		return reply{}, err
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer " + b.token}, inertiaHeader: {"true"}}
	if key != "" {
		request.Header.Set(keyHeader, key)
	}
	response, err := b.client.Do(request)
	if err != nil {
		return reply{}, err
	}
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	return reply{response.StatusCode, response.Header, string(text)}, err
}

func (b *browser) send(wantStatus int, method, path, key, body string) reply {
	b.t.Helper()
	r, err := b.try(method, path, key, body)
	require.NoError(b.t, err)
	require.Equal(b.t, wantStatus, r.status, r.body)
	return r
}

func get[T any](b *browser, path string) (value T) {
	b.t.Helper()
	require.NoError(b.t, json.Unmarshal([]byte(b.send(200, "GET", path, "", "").body), &value))
	return value
}

type props struct {
	Payee   string            `json:"recipient_account"`
	Balance int64             `json:"balance_cents"`
	Errors  map[string]string `json:"errors"`
}

func (b *browser) props() props { return get[struct{ Props props }](b, transferPath).Props }

func (b *browser) form(cents int64, notes string) string {
	return fmt.Sprintf(`{"recipient_account": %q, "amount_cents": %d, "notes": %q}`, b.payee, cents, notes)
}

func (b *browser) counts(requests, keys, charges, transfers int) {
	b.t.Helper()
	s := get[state](b, "/demo/state")
	require.Equal(b.t, []int{requests, keys, charges, transfers}, []int{s.Requests, s.Keys, s.Charges, int(s.Transfers)})
}

func purchase(method string) string {
	return fmt.Sprintf(`{"course_id": "go-basics", "amount_cents": 25000000, "idempotency_key": %q, "payment_method": %s}`, uuid.NewString(), method)
}

func TestMissingPagesNameTheCommandThatBuildsThem(t *testing.T) {
	require.ErrorContains(t, Run(t.Context(), Options{Assets: filepath.Join(t.TempDir(), "dist")}), "make demo")
}

func TestTheDemo(t *testing.T) {
	const replayHeader, enrollments = "X-Idempotency-Replay", "/api/enrollments"
	s := start(t)

	t.Run("a successful redirect is replayed", func(t *testing.T) {
		b, key := s.open(t), uuid.NewString()
		require.Empty(t, b.send(303, "POST", transferPath, key, b.form(100, "")).header.Get(replayHeader))
		again := b.send(303, "POST", transferPath, key, b.form(100, ""))
		require.Equal(t, "true", again.header.Get(replayHeader))
		require.Equal(t, transferPath, again.header.Get("Location"))
		require.Contains(t, b.send(422, "POST", transferPath, key, b.form(200, "")).body, "idempotency_key_reused")
		require.EqualValues(t, 100_000_000-100, b.props().Balance)
		b.counts(3, 1, 0, 1)
	})

	t.Run("a redirect with errors is not stored", func(t *testing.T) {
		b, key := s.open(t), uuid.NewString()
		for field, form := range map[string]string{"amount_cents": b.form(0, ""), "notes": b.form(100, strings.Repeat("x", 251)), "recipient_account": `{"amount_cents": 100}`} {
			b.send(303, "POST", transferPath, key, form)
			require.Contains(t, b.props().Errors, field)
			require.Equal(t, map[string]string{}, b.props().Errors)
		}
		b.send(303, "POST", transferPath, key, b.form(0, ""))
		require.Empty(t, b.send(303, "POST", transferPath, key, b.form(100, "")).header.Get(replayHeader))
		require.Empty(t, b.props().Errors)
		b.counts(5, 1, 0, 1)
	})

	t.Run("other refusals are problems", func(t *testing.T) {
		b, key := s.open(t), uuid.NewString()
		require.Contains(t, b.send(400, "POST", transferPath, "", b.form(100, "")).body, "invalid_idempotency_key")
		require.Contains(t, b.send(402, "POST", transferPath, key, b.form(200_000_000, "")).body, "new_key")
		require.Equal(t, "true", b.send(402, "POST", transferPath, key, b.form(200_000_000, "")).header.Get(replayHeader))
		b.counts(3, 1, 0, 0)
	})

	t.Run("a twin of a running transfer gets 409", func(t *testing.T) {
		b, key, first := s.open(t), uuid.NewString(), make(chan reply, 1)
		b.send(204, "PUT", "/demo/switches", "", `{"slow_gateway": true}`)
		go func() {
			r, _ := b.try("POST", transferPath, key, b.form(100, ""))
			first <- r
		}()
		select {
		case <-s.gate:
		case r := <-first:
			require.FailNow(t, "the transfer did not wait", r.body)
		}
		twin := b.send(409, "POST", transferPath, key, b.form(100, ""))
		require.Contains(t, twin.body, "request_in_progress")
		require.Equal(t, "1", twin.header.Get("Retry-After"))
		<-s.gate
		require.Equal(t, 303, (<-first).status)
		// A stored response does not reach the gateway, so this does not wait.
		b.send(303, "POST", transferPath, key, b.form(100, ""))
		b.counts(3, 1, 0, 1)
	})

	t.Run("a lost reply has its effect, for that learner alone", func(t *testing.T) {
		b, other, order := s.open(t), s.open(t), purchase(`{"type": "card", "token": "tok_ok"}`)
		b.send(204, "PUT", "/demo/switches", "", `{"lose_reply": true}`)
		_, err := b.try("POST", enrollments, "", order)
		require.ErrorContains(t, err, "Content-Length")
		b.counts(1, 1, 1, 0)
		require.Equal(t, "true", b.send(201, "POST", enrollments, "", order).header.Get(replayHeader))
		b.counts(2, 1, 1, 0)
		other.send(402, "POST", enrollments, "", purchase(`{"type": "card", "token": "tok_declined"}`))
		other.counts(1, 1, 0, 0)
	})

	t.Run("QRIS waits for the payer", func(t *testing.T) {
		b, order := s.open(t), purchase(`{"type": "qris"}`)
		abandoned := b.send(202, "POST", enrollments, "", purchase(`{"type": "qris"}`))
		b.send(200, "POST", abandoned.header.Get("Location")+"/cancel", "", "")
		require.Contains(t, b.send(202, "POST", enrollments, "", order).body, "qr_code")
		b.counts(2, 2, 0, 0)
		b.send(204, "POST", "/demo/pay", "", "")
		b.send(201, "POST", enrollments, "", order)
		b.counts(3, 2, 1, 0)
	})

	t.Run("a virtual account waits too, and a payment from the balance is a charge", func(t *testing.T) {
		b := s.open(t)
		require.Regexp(t, `"account_number": ?"\d{12}"`, b.send(202, "POST", enrollments, "", purchase(`{"type": "virtual_account", "bank": "bca"}`)).body)
		b.counts(1, 1, 0, 0)
		b.send(201, "POST", enrollments, "", purchase(`{"type": "balance"}`))
		b.counts(2, 2, 1, 0)
	})

	t.Run("an expired token is refused", func(t *testing.T) {
		b := s.open(t)
		b.token = get[map[string]string](b, "/demo/session?expired=true")["token"]
		b.send(401, "POST", enrollments, "", purchase(`{"type": "qris"}`))
	})

	t.Run("the pages are served, and a note stays text", func(t *testing.T) {
		b := s.open(t)
		require.Equal(t, "checkout", b.send(200, "GET", "/", "", "").body)
		require.Equal(t, "code", b.send(200, "GET", "/assets/app.js", "", "").body)
		b.send(303, "POST", transferPath, uuid.NewString(), b.form(100, "</script>"))
		request, err := http.NewRequestWithContext(t.Context(), "GET", s.url+transferPath, nil)
		require.NoError(t, err)
		response, err := b.client.Do(request)
		require.NoError(t, err)
		defer func() { _ = response.Body.Close() }()
		html, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		require.Contains(t, string(html), `\u003c/script\u003e`)
		require.Equal(t, 1, strings.Count(string(html), "</script>"))
	})
}
