package metrics

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

var reconciliationAge = prometheus.NewDesc("sekali_reconciliation_age_seconds",
	"Time since a provider's latest good reconciliation ended or, with none, since its first began or this instance started.", []string{"provider"}, nil)

// Since reads when something last happened, which is zero if it never has.
type Since func(context.Context) (time.Time, error)

// AddReconciliations has every scrape ask when each provider was last reconciled.
func (m *Metrics) AddReconciliations(now func() time.Time, logger *slog.Logger, providers map[string]Since) {
	m.registry.MustRegister(&reconciliations{providers, now(), now, logger})
}

type reconciliations struct {
	providers map[string]Since
	started   time.Time
	now       func() time.Time
	logger    *slog.Logger
}

func (*reconciliations) Describe(out chan<- *prometheus.Desc) { out <- reconciliationAge }

func (c *reconciliations) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), backlogTimeout)
	defer cancel()
	for provider, since := range c.providers {
		if at, err := since(ctx); err != nil {
			c.logger.Warn("the last reconciliation could not be read", "provider", provider, "error", err)
		} else {
			out <- prometheus.MustNewConstMetric(reconciliationAge, prometheus.GaugeValue, c.now().Sub(cmp.Or(at, c.started)).Seconds(), provider)
		}
	}
}
