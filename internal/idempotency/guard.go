package idempotency

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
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
	a := newAttempt(g.config, caller, fingerprint)
	defer a.unlock(ctx)

	response, replayed, err = a.begin(ctx)
	if replayed || fault.CodeOf(err) != "" {
		return response, replayed, err
	}
	storeWorks := err == nil
	a.report(ctx, err)

	response = handle()
	if storeWorks && response.final() {
		a.report(ctx, a.save(ctx, response))
	}
	return response, false, nil
}

// attempt is one request's dealings with the Store.
type attempt struct {
	GuardConfig
	fingerprint            string
	lockName, responseName string
	// claim is the lock's value: the intent, then a random name for this attempt.
	claim, intent []byte
	mayHoldLock   bool
}

func newAttempt(config GuardConfig, caller Caller, fingerprint string) *attempt {
	// The digest gives any owner's text a name of fixed length that no other owner shares.
	name := Fingerprint(caller.Owner, string(caller.Key))
	intent := Fingerprint(fingerprint)
	return &attempt{
		GuardConfig: config, fingerprint: fingerprint,
		lockName: "lock:" + name, responseName: "response:" + name,
		intent: []byte(intent), claim: []byte(intent + ":" + rand.Text()),
	}
}

// begin finds the stored response, or takes the lock and finds that there is none.
func (a *attempt) begin(ctx context.Context) (Response, bool, error) {
	if response, found, err := a.load(ctx); found || err != nil {
		return response, found, err
	}
	if err := a.lock(ctx); err != nil {
		return Response{}, false, err
	}
	// A twin may have finished between the first look and the lock.
	return a.load(ctx)
}

func (a *attempt) load(ctx context.Context) (Response, bool, error) {
	var stored storedResponse
	value, found, err := a.Store.Get(ctx, a.responseName)
	if found {
		err = json.Unmarshal(value, &stored)
	}
	if err != nil {
		return Response{}, false, fmt.Errorf("read the response: %w", err)
	}
	if found && stored.Fingerprint != a.fingerprint {
		return Response{}, false, Reused()
	}
	return stored.Response, found, nil
}

func (a *attempt) save(ctx context.Context, response Response) error {
	if len(response.Body) > MaxStoredBody {
		return nil
	}
	header := http.Header{}
	for _, name := range storedHeaders {
		if values := response.Header.Values(name); values != nil {
			header[name] = values
		}
	}
	response.Header = header
	value, err := json.Marshal(storedResponse{response, a.fingerprint})
	if err == nil {
		// The first answer stands, so one that outlived its lock cannot replace its successor's.
		_, err = a.Store.Add(ctx, a.responseName, value, a.Retention)
	}
	if err != nil {
		return fmt.Errorf("store the response: %w", err)
	}
	return nil
}

func (a *attempt) lock(ctx context.Context) error {
	taken, err := a.Store.Add(ctx, a.lockName, a.claim, a.LockTerm)
	// The write may have landed even though its reply was lost.
	a.mayHoldLock = taken || err != nil
	if err != nil {
		return fmt.Errorf("take the lock: %w", err)
	}
	if taken {
		return nil
	}
	rival, held, err := a.Store.Get(ctx, a.lockName)
	if err != nil {
		return fmt.Errorf("read the lock: %w", err)
	}
	if held && !bytes.HasPrefix(rival, a.intent) {
		return Reused()
	}
	return fault.New(fault.RequestInProgress, "A request with this key is still running. Send it again shortly, with the same key.")
}

func (a *attempt) unlock(ctx context.Context) {
	if !a.mayHoldLock {
		return
	}
	if err := a.Store.Remove(ctx, a.lockName, a.claim); err != nil {
		a.report(ctx, fmt.Errorf("release the lock: %w", err))
	}
}

func (a *attempt) report(ctx context.Context, err error) {
	if err != nil {
		a.Logger.WarnContext(ctx, "the idempotency store failed; going on without it", "error", err)
	}
}
