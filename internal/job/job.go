// Package job runs a long task in short steps, under a lease.
//
// Invariants:
//   - A job's progress is saved after each step, so any instance can carry it on.
//   - A step may run twice, and must then change nothing twice.
//   - A job ends: as done, or as failed with a reason that staff can read.
package job

import (
	"context"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/lease"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

const (
	// MaxRunning is how many jobs of one kind users may have waiting or at work.
	MaxRunning = 8
	busyPause  = 30 * time.Second
)

// Status is where a job stands.
type Status string

// The statuses.
const (
	Running Status = "running"
	Done    Status = "done"
	Failed  Status = "failed"
)

// Job is one task. Work is what it is about, and how far it has come.
type Job[W any] struct {
	ID     string `bson:"_id"`
	By     string `bson:"by"`
	Status Status `bson:"status"`
	Work   W      `bson:"work"`
	// Failure is why the job failed or, while it runs, why its last step did.
	Failure string `bson:"failure,omitempty"`
	// Attempts counts the turns that were begun since a step last succeeded.
	Attempts   int         `bson:"attempts,omitempty"`
	CreatedAt  time.Time   `bson:"created_at"`
	FinishedAt time.Time   `bson:"finished_at,omitempty"`
	Lease      lease.Lease `bson:"lease"`
}

// Filter implements lease.Record.
func (j Job[W]) Filter() bson.M { return bson.M{"_id": j.ID} }

// CurrentLease implements lease.Record.
func (j Job[W]) CurrentLease() lease.Lease { return j.Lease }

// Jobs stores and runs one kind of job. Its collection needs a lease.DueIndex.
type Jobs[W any] struct {
	// Undo, if set, gives back what a job holds. The job fails only once that has succeeded.
	Undo func(context.Context, *Turn[W]) error

	cfg    lease.Config
	kind   string
	step   Step[W]
	db     *mongodb.DB
	jobs   *mongo.Collection
	leases *lease.Leases[Job[W]]
}

// New returns the jobs in a collection. Kind names one of them in refusals, logs and metrics.
func New[W any](db *mongodb.DB, collection, kind string, cfg lease.Config, step Step[W]) *Jobs[W] {
	jobs := db.Collection(collection)
	return &Jobs[W]{cfg: cfg, kind: kind, step: step, db: db, jobs: jobs, leases: lease.On[Job[W]](jobs, kind, cfg)}
}

// Draft is a job that is not stored yet, so that its input can be stored first.
func (js *Jobs[W]) Draft(by string, work W) Job[W] {
	now := js.cfg.Now()
	return Job[W]{ID: mongodb.NewID(), By: by, Status: Running, Work: work, CreatedAt: now, Lease: lease.Lease{DueAt: now}}
}

// CheckRoom refuses while MaxRunning jobs are running.
func (js *Jobs[W]) CheckRoom(ctx context.Context) error {
	running, err := js.jobs.CountDocuments(ctx, lease.Scheduled, options.Count().SetLimit(MaxRunning))
	if err != nil || running < MaxRunning {
		return err
	}
	return fault.Busy(busyPause, "%d %ss are running already. Ask again when one has finished.", MaxRunning, js.kind)
}

// Start stores a draft, for a worker to take up.
func (js *Jobs[W]) Start(ctx context.Context, draft Job[W]) error {
	if _, err := js.jobs.InsertOne(ctx, draft); err != nil {
		return fmt.Errorf("start a %s: %w", js.kind, err)
	}
	return nil
}

// Get returns a job, or a NotFound refusal.
func (js *Jobs[W]) Get(ctx context.Context, id string) (Job[W], error) {
	j, found, err := mongodb.FindSurely[Job[W]](ctx, js.jobs, bson.M{"_id": id})
	if err == nil && !found {
		err = fault.New(fault.NotFound, "There is no such %s.", js.kind)
	}
	return j, err
}

// List returns the jobs, newest first.
func (js *Jobs[W]) List(ctx context.Context, page mongodb.PageRequest) (mongodb.Page[Job[W]], error) {
	return mongodb.FindPage(ctx, js.jobs, bson.M{}, mongodb.NewestFirst, page, func(j Job[W]) string { return j.ID })
}
