package metrics

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

const (
	// MaxBacklog is how many records of one kind a scrape reads.
	MaxBacklog = 10_000
	// backlogTimeout is well inside the 10 s that Prometheus gives a scrape.
	backlogTimeout = 4 * time.Second
)

var (
	backlogSize     = backlogGauge("sekali_backlog_size", "Records that are unresolved, across all instances.")
	backlogAge      = backlogGauge("sekali_backlog_oldest_age_seconds", "How long the oldest has been unresolved, or 0 with none.")
	backlogCapped   = backlogGauge("sekali_backlog_capped", "1 if the read stopped at its limit, so that size and age are lower bounds.")
	backlogReadable = backlogGauge("sekali_backlog_readable", "0 if the database gave no answer, so that size and age are left out.")
)

func backlogGauge(name, help string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, []string{"kind"}, nil)
}

// Backlog is how much of one kind of record is unresolved.
type Backlog struct {
	Size   int64
	Oldest time.Duration
	// Capped says that the read stopped at MaxBacklog.
	Capped bool
}

// Measure reads a backlog as it is at the given time.
type Measure func(ctx context.Context, now time.Time) (Backlog, error)

// AddBacklogs has every scrape measure each kind.
func (m *Metrics) AddBacklogs(now func() time.Time, logger *slog.Logger, kinds map[string]Measure) {
	m.registry.MustRegister(&backlogs{kinds, now, logger})
}

type backlogs struct {
	kinds  map[string]Measure
	now    func() time.Time
	logger *slog.Logger
}

func (*backlogs) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{backlogSize, backlogAge, backlogCapped, backlogReadable} {
		out <- desc
	}
}

// Collect reads the kinds side by side, so that a slow one costs no other its time.
func (c *backlogs) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), backlogTimeout)
	defer cancel()
	var reading sync.WaitGroup
	for kind, measure := range c.kinds {
		gauge := func(desc *prometheus.Desc, value float64) {
			out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, kind)
		}
		reading.Go(func() {
			found, err := measure(ctx, c.now())
			gauge(backlogReadable, oneIf(err == nil))
			if err != nil {
				c.logger.Warn("a backlog could not be read", "kind", kind, "error", err)
				return
			}
			gauge(backlogSize, float64(found.Size))
			gauge(backlogAge, found.Oldest.Seconds())
			gauge(backlogCapped, oneIf(found.Capped))
		})
	}
	reading.Wait()
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
