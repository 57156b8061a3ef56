// Package importer brings in the purchases that a former system sold.
//
// Invariants:
//   - An order id is imported once, ever: it commits with its enrollment, under a
//     unique index.
//   - Nothing is stored until every row has passed, and every seat has been set aside.
//   - One import is at work at a time, so what its check found stays true of orders.
//   - Seats that are set aside count as taken. They are noted in the job, in the
//     transaction that takes, uses or frees them.
package importer

import (
	"context"
	"fmt"
	"io"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/job"
	"github.com/sekali-dev/sekali/internal/lease"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/sheet"
)

// The package's collections.
const (
	Collection       = "imports"
	OrdersCollection = "imported_orders"
)

// erasePause is about how long a large import takes.
const erasePause = time.Minute

// Indexes serve the jobs, and let one be at work.
var Indexes = []mongodb.Index{
	lease.DueIndex(Collection),
	{Collection: Collection, Name: "unique_at_work", Keys: []string{"status"}, Unique: true, Partial: bson.M{"status": job.Running, "work.begun": true}},
}

// Config is what a Service is made from.
type Config struct {
	DB          *mongodb.DB
	Enrollments *enrollment.Service
	Courses     *course.Catalog
	// Zone is the business's, in which a file's times are.
	Zone *time.Location
	lease.Config
}

// Service imports. Any number of them may share a database.
type Service struct {
	// Jobs are read, listed and worked on here. They begin with Start.
	Jobs *job.Jobs[Work]

	cfg    Config
	rows   *job.Input[row]
	orders *mongo.Collection
}

// New returns a Service.
func New(cfg Config) *Service {
	s := &Service{cfg: cfg, rows: job.NewInput(cfg.DB, func(r row) string { return r.OrderID }), orders: cfg.DB.Collection(OrdersCollection)}
	s.Jobs = job.New(cfg.DB, Collection, "import", cfg.Config, s.step)
	s.Jobs.Undo = s.abandon
	return s
}

// Request is an admin's wish to import a file.
type Request struct {
	By     string
	File   io.Reader
	DryRun bool
	// DateOrder is empty to let the rows settle it.
	DateOrder sheet.DateOrder
}

// Start reads the file and begins its job. It refuses only a file that is no table of
// purchases. What is wrong with a row is for the job to report.
func (s *Service) Start(ctx context.Context, r Request) (Import, error) {
	if r.File == nil {
		return Import{}, fault.Invalid("file", "Send a CSV or XLSX file as the body.")
	}
	if err := s.Jobs.CheckRoom(ctx); err != nil {
		return Import{}, err
	}
	draft := s.Jobs.Draft(r.By, Work{DryRun: r.DryRun, DateOrder: r.DateOrder})
	err := s.rows.Upload(ctx, draft.ID, func(keep func(row) error) error {
		return newFile(s.cfg, &draft.Work).read(ctx, r.File, keep)
	})
	if err != nil {
		return Import{}, err
	}
	return draft, s.Jobs.Start(ctx, draft)
}

// Erase removes a learner's email from rows that an interrupted upload left behind. It
// refuses while an import is running, which could store the email a moment later.
func (s *Service) Erase(ctx context.Context, learnerID string) error {
	switch _, running, err := mongodb.FindOne[struct{}](ctx, s.cfg.DB.Collection(Collection), lease.Scheduled); {
	case err != nil:
		return fmt.Errorf("look for a running import: %w", err)
	case running:
		return fault.Busy(erasePause, "An import is running, and may name this learner. Ask again when it has finished.")
	}
	return s.rows.Unset(ctx, "email", "learner_id", learnerID)
}
