// Package reconcile holds the records against a provider's own list of transactions.
//
// Invariants:
//   - A statement never moves money or gives access. It only has the provider asked,
//     and what the provider then reports is settled as any report is.
//   - One disagreement is one Difference, however many runs find it.
//   - A recorded sum is called missing only once statements have been read for all the
//     time in which its provider could have listed it.
package reconcile

import (
	"context"
	"io"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/sekali-dev/sekali/internal/calendar"
	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/job"
	"github.com/sekali-dev/sekali/internal/journal"
	"github.com/sekali-dev/sekali/internal/lease"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// The package's collections.
const (
	RunsCollection        = "reconciliations"
	DifferencesCollection = "differences"
)

// MaxDays is the longest period of one run.
const MaxDays = 366

// Indexes serve the runs and their differences.
var Indexes = []mongodb.Index{
	lease.DueIndex(RunsCollection),
	{Collection: RunsCollection, Name: "by_provider", Keys: []string{"work.provider", "status", "_id"}},
	{Collection: RunsCollection, Name: "unique_day", Keys: []string{"work.provider", "work.day"}, Unique: true, Partial: isDaily},
	{Collection: DifferencesCollection, Name: "unique_key", Keys: []string{"key"}, Unique: true},
	{Collection: DifferencesCollection, Name: "by_run", Keys: []string{"runs", "_id"}},
	{Collection: DifferencesCollection, Name: statusIndex, Keys: []string{"status", "_id"}, Hinted: true},
}

var isDaily = bson.M{"work.day": bson.M{"$exists": true}}

// Config is what a Service is made from.
type Config struct {
	DB          *mongodb.DB
	Enrollments *enrollment.Service
	Journal     *journal.Journal
	Gateways    []gateway.PaymentGateway
	// Zone is the business's, whose days the daily runs follow.
	Zone *time.Location
	lease.Config
}

// Service reconciles. Any number of them may share a database.
type Service struct {
	// Runs are read, listed and worked on here. They begin with Start.
	Runs *job.Jobs[Work]

	cfg               Config
	lines             *job.Input[gateway.Line]
	runs, differences *mongo.Collection
}

// New returns a Service.
func New(cfg Config) *Service {
	s := &Service{
		cfg: cfg, lines: job.NewInput(cfg.DB, groupOf),
		runs: cfg.DB.Collection(RunsCollection), differences: cfg.DB.Collection(DifferencesCollection),
	}
	s.Runs = job.New(cfg.DB, RunsCollection, "reconciliation", cfg.Config, s.step)
	return s
}

// gateway returns a provider that has statements, or a NotConfigured refusal.
func (s *Service) gateway(name string) (gateway.PaymentGateway, error) {
	if i := slices.IndexFunc(s.cfg.Gateways, func(g gateway.PaymentGateway) bool { return g.Name() == name && hasStatements(g) }); i >= 0 {
		return s.cfg.Gateways[i], nil
	}
	return nil, fault.New(fault.NotConfigured, "This server has no key for %s.", name)
}

func hasStatements(g gateway.PaymentGateway) bool {
	_, lists := g.(gateway.Lister)
	_, exports := g.(gateway.Exporter)
	return lists || exports
}

// Request is finance's wish to reconcile one provider's period.
type Request struct {
	By, Provider string
	Period       calendar.Period
	// File is the provider's export. It is nil for a provider that has a list.
	File    io.Reader
	Headers gateway.Headers
}

// Start begins a run. A file is read in full first, and its refusal stores nothing.
func (s *Service) Start(ctx context.Context, r Request) (Run, error) {
	g, err := s.gateway(r.Provider)
	exporter, exports := g.(gateway.Exporter)
	switch {
	case err != nil:
		return Run{}, err
	case r.Period.From.IsZero():
		return Run{}, fault.Invalid("from", "from is required: the statement's first day.")
	case r.Period.Until.IsZero():
		return Run{}, fault.Invalid("to", "to is required: the statement's last day.")
	case r.Period.Until.After(r.Period.From.AddDate(0, 0, MaxDays).Add(time.Hour)):
		return Run{}, fault.Invalid("to", "One reconciliation covers at most %d days.", MaxDays)
	case exports && r.File == nil:
		return Run{}, fault.Invalid("file", "%s has no list of transactions. Send its dashboard's export, CSV or XLSX, as the body.", r.Provider)
	case !exports && (r.File != nil || r.Headers != gateway.Headers{}):
		return Run{}, fault.Invalid("file", "Sekali reads the list of %s itself. Send no body, and name no columns.", r.Provider)
	}
	if err := s.Runs.CheckRoom(ctx); err != nil {
		return Run{}, err
	}
	run := s.draft(r.By, r.Provider, r.Period)
	if exports {
		if err := s.upload(ctx, &run, exporter, r); err != nil {
			return Run{}, err
		}
	}
	return run, s.Runs.Start(ctx, run)
}

func (s *Service) draft(by, provider string, period calendar.Period) Run {
	return s.Runs.Draft(by, Work{Provider: provider, Period: period, Stage: Reading})
}

func (s *Service) upload(ctx context.Context, run *Run, exporter gateway.Exporter, r Request) error {
	w := &run.Work
	w.Stage, w.ByOrderDay = Matching, true
	return s.lines.Upload(ctx, run.ID, func(keep func(gateway.Line) error) error {
		return exporter.ReadExport(r.File, r.Headers, r.Period, func(line gateway.Line) error {
			w.Rows, w.ByOrderDay = w.Rows+1, w.ByOrderDay && line.Kind == gateway.LinePayment
			return keep(line)
		})
	})
}
