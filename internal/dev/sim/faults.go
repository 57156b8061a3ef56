package sim

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

// Op is a kind of API call, whatever the provider calls it.
type Op string

// The kinds of call. OpCharge is the one that can collect money or make an order
// payable; OpPrepare is a step before it that can do neither. OpStatement reads
// one page of the whole account's statement.
const (
	OpPrepare   Op = "prepare"
	OpCharge    Op = "charge"
	OpLookup    Op = "lookup"
	OpCancel    Op = "cancel"
	OpRefund    Op = "refund"
	OpStatement Op = "statement"
)

// Fault is what goes wrong with one call. The zero value is nothing.
type Fault struct {
	// Before runs when the call arrives, and After once it has had its effect.
	// Either may block, to hold the call.
	Before, After func()
	// DropRequest closes the connection before the call has any effect.
	DropRequest bool
	// LoseReply closes the connection after the call has had its effect.
	LoseReply bool
	// ServerError answers 500 after the call has had its effect.
	ServerError bool
	// Lag repeats the reply to the call before, as a status that is not yet current.
	Lag bool
	// Throttle answers 429 with this Retry-After, before the call has any effect.
	Throttle time.Duration
}

// Faults disturbs a simulator's calls and counts them.
type Faults struct {
	// SlowRefunds leaves new refunds pending until FinishRefunds.
	SlowRefunds atomic.Bool
	// KeyRevoked refuses every call as the provider refuses a wrong key.
	KeyRevoked atomic.Bool
	// MethodsOff refuses new orders as the provider does until it has activated
	// the account's methods.
	MethodsOff atomic.Bool
	// DisputesForbidden refuses the list of disputes, where there is one, as the
	// provider refuses a key that lacks the permission.
	DisputesForbidden atomic.Bool
	// StatementForbidden does the same to the statement.
	StatementForbidden atomic.Bool
	// Throttled, if set, writes the provider's own form of a 429.
	Throttled func(w http.ResponseWriter, waitSeconds string)

	mu     sync.Mutex
	queued map[Op][]Fault
	always func(Op) Fault
	calls  map[Op]int
}

// Next queues a fault for one coming call of the kind.
func (f *Faults) Next(op Op, fault Fault) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.queued == nil {
		f.queued = map[Op][]Fault{}
	}
	f.queued[op] = append(f.queued[op], fault)
}

// Always has choose pick the fault of each call that has none queued. Nil stops it.
func (f *Faults) Always(choose func(Op) Fault) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.always = choose
}

// Calls is how many requests of the kind have arrived.
func (f *Faults) Calls(op Op) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.calls[op]
}

func (f *Faults) take(op Op) (fault Fault) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.calls == nil {
		f.calls = map[Op]int{}
	}
	f.calls[op]++
	if queue := f.queued[op]; len(queue) > 0 {
		fault, f.queued[op] = queue[0], queue[1:]
	} else if f.always != nil {
		fault = f.always(op)
	}
	return fault
}

func (f *Faults) throttle(w http.ResponseWriter, wait time.Duration) {
	seconds := strconv.Itoa(int(wait.Seconds()))
	if f.Throttled != nil {
		f.Throttled(w, seconds)
		return
	}
	w.Header().Set("Retry-After", seconds)
	http.Error(w, "{}", http.StatusTooManyRequests)
}

// Handle wraps one of a simulator's routes.
func (f *Faults) Handle(op Op, handler http.HandlerFunc) http.HandlerFunc {
	var last atomic.Pointer[httptest.ResponseRecorder]
	return func(w http.ResponseWriter, r *http.Request) {
		fault := f.take(op)
		if fault.Before != nil {
			fault.Before()
		}
		if fault.DropRequest {
			panic(http.ErrAbortHandler)
		}
		if fault.Throttle > 0 {
			f.throttle(w, fault.Throttle)
			return
		}
		reply := httptest.NewRecorder()
		handler(reply, r)
		if previous := last.Load(); fault.Lag && previous != nil {
			reply = previous
		}
		last.Store(reply)
		if fault.After != nil {
			fault.After()
		}
		switch {
		case fault.LoseReply:
			panic(http.ErrAbortHandler)
		case fault.ServerError:
			http.Error(w, "{}", http.StatusInternalServerError)
		default:
			maps.Copy(w.Header(), reply.Header())
			w.WriteHeader(reply.Code)
			_, _ = w.Write(reply.Body.Bytes())
		}
	}
}
