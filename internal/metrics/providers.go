package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// AddProvider starts a payment provider's series.
func (m *Metrics) AddProvider(name string, sendsWebhooks bool) {
	startAtZero(m.payments, name, paymentOutcomes)
	m.setupFaults.WithLabelValues(name)
	if sendsWebhooks {
		m.notifiers[name] = true
		startAtZero(m.webhooks, name, webhookOutcomes)
	}
}

// CallTimer times one operation of one provider.
type CallTimer struct {
	seconds prometheus.Observer
	errors  prometheus.Counter
}

// AddCall starts an operation's series.
func (m *Metrics) AddCall(provider, operation string) CallTimer {
	return CallTimer{m.providerSeconds.WithLabelValues(provider, operation), m.providerErrors.WithLabelValues(provider, operation)}
}

// Stop counts a call. It is meant to be deferred.
func (t CallTimer) Stop(start time.Time, err *error) {
	t.seconds.Observe(time.Since(start).Seconds())
	if *err != nil {
		t.errors.Inc()
	}
}
