package idempotency

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"log/slog"
	"net/http"
	"time"

	"github.com/sekali-dev/sekali/internal/fault"
)

// MaxStoredBody is the size in bytes of the largest body that a Guard stores.
const MaxStoredBody = 64 << 10

// storedHeaders describe the result. Any other header, such as Set-Cookie or
// X-Request-Id, belongs to one exchange and must not reach a later one.
var storedHeaders = []string{"Cache-Control", "Content-Type", "Location", "Retry-After"}

// Response is an answer as it goes to the client.
type Response struct {
	Status int         `json:"status"`
	Header http.Header `json:"header"`
	Body   []byte      `json:"body"`
	// Refused says that the operation did not succeed. A status alone cannot: a
	// form's redirect looks the same whether or not it carries validation errors.
	Refused bool `json:"-"`
}

// final is the one rule of what is stored. A 202 must give way to the outcome,
// and after any refusal but a 402 the key may be sent again.
func (r Response) final() bool {
	switch r.Status {
	case http.StatusCreated, http.StatusPaymentRequired:
		return true
	case http.StatusSeeOther:
		return !r.Refused
	}
	return false
}

type storedResponse struct {
	Response
	Fingerprint string `json:"fingerprint"`
}

// GuardConfig is what a Guard needs. Every field is required.
type GuardConfig struct {
	Store Store
	// LockTerm is how long a request that died keeps its twins out.
	LockTerm time.Duration
	// Retention is how long a response is replayed from the Store.
	Retention time.Duration
	Logger    *slog.Logger
}

// Guard is a lock and a cache in front of operations that use Once. It turns
// twins away and repeats answers exactly, but it is Once that prevents a second
// effect. So when the Store fails, the Guard logs that and stands aside.
type Guard struct{ config GuardConfig }

// NewGuard returns a Guard. Guards that share a Store act as one.
func NewGuard(config GuardConfig) *Guard { return &Guard{config: config} }

// Do returns the response stored for the caller's key, or else runs handle under
// the key's lock. It stores a 201, a 402, and a 303 that is not Refused.
// Its only errors are the refusals RequestInProgress and Reused.
func (g *Guard) Do(ctx context.Context, caller Caller, fingerprint string, handle func() Response) (response Response, replayed bool, err error) {
	// A client that hangs up will retry, and must find the lock gone and the response stored.
	ctx = context.WithoutCancel(ctx)
	claim, intent := newClaim(caller, fingerprint)
	standing, err := g.config.Store.Begin(ctx, claim, g.config.LockTerm)
	if err != nil {
		g.report(ctx, "begin", err)
		// The lock may be taken though the reply was lost. The request does not wait on
		// a failing Store a second time to find out, and releasing at once could overtake it.
		defer func() { go func() { _ = g.config.Store.Finish(ctx, claim, nil, 0) }() }()
		return handle(), false, nil
	}
	var keep []byte
	if standing.Locked {
		defer func() { g.report(ctx, "finish", g.config.Store.Finish(ctx, claim, keep, g.config.Retention)) }()
	}

	switch {
	case standing.Response != nil:
		var stored storedResponse
		if err := json.Unmarshal(standing.Response, &stored); err != nil {
			g.report(ctx, "read the response", err)
			return handle(), false, nil
		}
		if stored.Fingerprint != fingerprint {
			return Response{}, false, Reused()
		}
		return stored.Response, true, nil
	case standing.Locked:
		response = handle()
		keep, err = response.toStore(fingerprint)
		g.report(ctx, "write the response", err)
		return response, false, nil
	case standing.Rival != nil && !bytes.HasPrefix(standing.Rival, intent):
		return Response{}, false, Reused()
	}
	return Response{}, false, fault.New(fault.RequestInProgress, "A request with this key is still running. Send it again shortly, with the same key.")
}

// nameOf gives any owner's text a name of fixed length that no other owner shares.
func nameOf(caller Caller) string { return Fingerprint(caller.Owner, string(caller.Key)) }

// newClaim makes the lock's value of the intent, then a random name for this attempt.
func newClaim(caller Caller, fingerprint string) (claim Claim, intent []byte) {
	digest := Fingerprint(fingerprint)
	claim = Claim{Name: nameOf(caller), Value: []byte(digest + ":" + rand.Text())}
	return claim, claim.Value[:len(digest)]
}

// toStore returns nil for a response that is not to be stored.
func (r Response) toStore(fingerprint string) ([]byte, error) {
	if !r.final() || len(r.Body) > MaxStoredBody {
		return nil, nil
	}
	header := http.Header{}
	for _, name := range storedHeaders {
		if values := r.Header.Values(name); values != nil {
			header[name] = values
		}
	}
	r.Header = header
	return json.Marshal(storedResponse{r, fingerprint})
}

func (g *Guard) report(ctx context.Context, step string, err error) {
	if err != nil {
		g.config.Logger.WarnContext(ctx, "the idempotency store failed; going on without it", "step", step, "error", err)
	}
}
