package metrics

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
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

// Backlog describes one kind of unresolved record.
type Backlog struct {
	Kind       string
	Collection *mongo.Collection
	// Match finds the records by an index.
	Match bson.M
	// OrderedBy, if set, names an index that gives the matches in _id order, so that
	// a read that is cut short has still seen the oldest.
	OrderedBy string
	// Since is an expression for when a match became unresolved. A match for which
	// that is null or still to come is not counted.
	Since any
}

// AddBacklogs has every scrape measure them.
func (m *Metrics) AddBacklogs(now func() time.Time, logger *slog.Logger, all []Backlog) {
	m.registry.MustRegister(&backlogs{all, now, logger})
}

type backlogs struct {
	all    []Backlog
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
	for _, b := range c.all {
		gauge := func(desc *prometheus.Desc, value float64) {
			out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, b.Kind)
		}
		reading.Go(func() {
			now := c.now()
			found, err := b.measure(ctx, now)
			gauge(backlogReadable, oneIf(err == nil))
			if err != nil {
				c.logger.Warn("a backlog could not be read", "kind", b.Kind, "error", err)
				return
			}
			gauge(backlogSize, float64(found.Size))
			gauge(backlogAge, float64(found.OldestMillis)/1000)
			gauge(backlogCapped, oneIf(found.Read == MaxBacklog))
		})
	}
	reading.Wait()
}

type measurement struct {
	Read         int64 `bson:"read"`
	Size         int64 `bson:"size"`
	OldestMillis int64 `bson:"oldest"`
}

func (b Backlog) measure(ctx context.Context, now time.Time) (measurement, error) {
	pipeline, opts := []bson.M{{"$match": b.Match}}, options.Aggregate()
	if b.OrderedBy != "" {
		pipeline = append(pipeline, bson.M{"$sort": bson.M{"_id": 1}})
		opts.SetHint(b.OrderedBy)
	}
	// Null sorts below every number, so a match with no Since adds to neither figure.
	pipeline = append(pipeline,
		bson.M{"$limit": MaxBacklog},
		bson.M{"$project": bson.M{"_id": 0, "age": bson.M{"$subtract": bson.A{now, b.Since}}}},
		bson.M{"$group": bson.M{
			"_id":    nil,
			"read":   bson.M{"$sum": 1},
			"size":   bson.M{"$sum": bson.M{"$toInt": bson.M{"$gte": bson.A{"$age", 0}}}},
			"oldest": bson.M{"$max": bson.M{"$max": bson.A{"$age", 0}}},
		}})
	cursor, err := b.Collection.Aggregate(ctx, pipeline, opts)
	if err != nil {
		return measurement{}, err
	}
	var groups []measurement
	if err := cursor.All(ctx, &groups); err != nil || len(groups) == 0 {
		return measurement{}, err
	}
	return groups[0], nil
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
