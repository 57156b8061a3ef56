package metrics

import "time"

// What a request's key turned out to be. All but KeyNew are duplicates.
const (
	KeyNew        = "new"
	KeyReplayed   = "replayed"
	KeyInProgress = "in_progress"
	KeyMismatch   = "mismatch"
)

// Abandoned stands for the status of a request that failed after its client hung up.
const Abandoned = "abandoned"

var (
	keyOutcomes = []string{KeyNew, KeyReplayed, KeyInProgress, KeyMismatch}
	classes     = []string{"2xx", "3xx", "4xx", "5xx"}
)

type route struct{ method, pattern string }

// unmatched takes every request for a path or a method that no route has.
var unmatched = route{"other", "unmatched"}

// StatusClass is the label for an HTTP status.
func StatusClass(status int) string { return classes[min(max(status/100, 2), 5)-2] }

// AddRoute gives a route series of its own.
func (m *Metrics) AddRoute(method, pattern string) {
	m.routes[route{method, pattern}] = true
	m.requestSeconds.WithLabelValues(method, pattern)
	m.requests.WithLabelValues(method, pattern, Abandoned)
	for _, class := range classes {
		m.requests.WithLabelValues(method, pattern, class)
	}
}

// Request counts an answer, whose status is a StatusClass or Abandoned.
func (m *Metrics) Request(method, pattern, status string, took time.Duration) {
	r := route{method, pattern}
	if !m.routes[r] {
		r = unmatched
	}
	m.requests.WithLabelValues(r.method, r.pattern, status).Inc()
	m.requestSeconds.WithLabelValues(r.method, r.pattern).Observe(took.Seconds())
}

// AddKeyedRoute starts the series of a route that may take a key.
func (m *Metrics) AddKeyedRoute(pattern string) { startAtZero(m.keys, pattern, keyOutcomes) }

// Key counts a request that was checked against its key.
func (m *Metrics) Key(pattern, outcome string) { m.keys.WithLabelValues(pattern, outcome).Inc() }
