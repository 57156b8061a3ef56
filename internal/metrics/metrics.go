// Package metrics is what one instance tells Prometheus.
//
// Invariants:
//   - No label value comes from a caller, so the series are fixed at the start.
//   - Every series starts at zero, because rate() misses the event that creates one.
//   - What cannot be read is left out, and never reported as zero.
//   - It knows no feature and no database: each tells it what to count.
package metrics

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// maxScrapes bounds the scrapes in flight, since each one queries the database.
const maxScrapes = 4

// latencyBuckets, in seconds, reach past the default time limit of three calls to a provider.
var latencyBuckets = []float64{.005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 40}

// Metrics has a registry of its own, so instances in one process count apart.
type Metrics struct {
	registry *prometheus.Registry

	requests, keys, providerErrors, setupFaults, payments, recoveries, webhooks, panics *prometheus.CounterVec
	requestSeconds, providerSeconds                                                     *prometheus.HistogramVec

	// These are filled while the instance is wired, and only read afterwards.
	routes    map[route]bool
	notifiers map[string]bool
}

// New returns Metrics that know no route, provider or backlog yet.
func New() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return promauto.With(registry).NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	latency := func(name, help string, labels ...string) *prometheus.HistogramVec {
		return promauto.With(registry).NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: latencyBuckets}, labels)
	}
	m := &Metrics{
		registry: registry, routes: map[route]bool{}, notifiers: map[string]bool{},

		keys:            counter("sekali_idempotency_requests_total", "Requests with a key, by what the key turned out to be.", "route", "outcome"),
		requests:        counter("sekali_http_requests_total", "Requests answered, by class of status.", "method", "route", "status"),
		requestSeconds:  latency("sekali_http_request_duration_seconds", "Time to answer a request.", "method", "route"),
		providerSeconds: latency("sekali_provider_call_duration_seconds", "Time that a call to a payment provider took.", "provider", "operation"),
		providerErrors:  counter("sekali_provider_errors_total", "Calls to a payment provider whose outcome is unknown.", "provider", "operation"),
		setupFaults:     counter("sekali_provider_setup_faults_total", "Calls that a payment provider refused for how the account is set up.", "provider"),
		payments:        counter("sekali_payments_total", "Payments whose outcome was saved.", "provider", "outcome"),
		recoveries:      counter("sekali_recoveries_total", "Times that a provider was asked what became of a payment or a refund.", "trigger", "outcome"),
		webhooks:        counter("sekali_webhooks_total", "Webhooks from payment providers.", "provider", "outcome"),
		panics:          counter("sekali_job_panics_total", "Jobs that panicked and were put off.", "kind"),
	}
	m.AddRoute(unmatched.method, unmatched.pattern)
	startAtZero(m.recoveries, ByWorker, recoveryOutcomes)
	startAtZero(m.recoveries, ByRequest, recoveryOutcomes)
	return m
}

func startAtZero(counters *prometheus.CounterVec, subject string, outcomes []string) {
	for _, outcome := range outcomes {
		counters.WithLabelValues(subject, outcome)
	}
}

// Handler answers GET /metrics and nothing else.
func (m *Metrics) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{MaxRequestsInFlight: maxScrapes}))
	return mux
}
