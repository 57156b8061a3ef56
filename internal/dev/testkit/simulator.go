package testkit

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"sync"

	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim"
)

// Simulator is a simulated provider on the World's clock, which instances reach
// over HTTP through the real adapter. Its webhooks are lost unless a test
// delivers them.
type Simulator struct {
	sim.Provider
	Name   string
	Faults *sim.Faults

	world *World
}

// Simulate adds a provider to the World, whose final balance check then holds
// the stored movements against the provider's journal.
func (w *World) Simulate(name string, provider sim.Provider) *Simulator {
	s := &Simulator{Provider: provider, Name: name, Faults: &provider.Shared().Faults, world: w}
	w.simulators = append(w.simulators, s)
	return s
}

// Through configures an instance for the simulators, by settings alone. New
// payments go to the first.
func Through(simulators ...*Simulator) Option {
	return func(c *config) { c.simulators = simulators }
}

// connect returns the settings that point the instance at the simulator. Each
// instance has a port of its own, so that its connection can go dead with it.
func (in *Instance) connect(s *Simulator) map[string]string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !in.step("before provider " + r.Method) {
			panic(http.ErrAbortHandler)
		}
		reply := httptest.NewRecorder()
		s.ServeHTTP(reply, r)
		if !in.step("after provider " + r.Method) {
			panic(http.ErrAbortHandler)
		}
		maps.Copy(w.Header(), reply.Header())
		w.WriteHeader(reply.Code)
		_, _ = reply.Body.WriteTo(w)
	}))
	in.world.t.Cleanup(server.Close)
	return s.Settings(server.URL)
}

// Moved lists, oldest first, the sums that the journal shows for one payment.
// Money going out is negative.
func (s *Simulator) Moved(reference string) (cents []int64) {
	for _, entry := range s.Shared().Journal.Entries() {
		if entry.Reference == reference {
			cents = append(cents, entry.Signed())
		}
	}
	return cents
}

// HoldReply keeps back the reply to the next call of the kind, which has had its
// effect by then, until release is called or the test ends.
func (s *Simulator) HoldReply(op sim.Op) (reached <-chan struct{}, release func()) {
	held, released := make(chan struct{}), make(chan struct{})
	s.Faults.Next(op, sim.Fault{After: func() {
		close(held)
		select {
		case <-released:
		case <-s.world.t.Context().Done():
		}
	}})
	return held, sync.OnceFunc(func() { close(released) })
}

// Webhooks takes the events that the provider has queued, oldest first, for the
// test to deliver in any order, any number of times.
func (s *Simulator) Webhooks() []sim.Webhook { return s.Shared().Webhooks.Take() }

// Post sends one webhook to the instance.
func (s *Simulator) Post(to *Instance, webhook sim.Webhook) Reply {
	var headers []sekali.RequestEditorFn
	for name := range webhook.Header {
		headers = append(headers, Header(name, webhook.Header.Get(name)))
	}
	return to.WithToken("").Send(http.MethodPost, "/webhooks/"+s.Name, string(webhook.Body), headers...)
}

// Deliver sends the webhooks in turn. There must be one, and each must get a 200.
func (s *Simulator) Deliver(to *Instance, webhooks []sim.Webhook) {
	t := s.world.t
	t.Helper()
	require.NotEmpty(t, webhooks, "the provider sent no webhook")
	for _, webhook := range webhooks {
		reply := s.Post(to, webhook)
		require.Equal(t, http.StatusOK, reply.Status, reply)
	}
}
