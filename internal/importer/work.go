package importer

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/job"
	"github.com/sekali-dev/sekali/internal/sheet"
)

// MaxErrors is how many errors a job lists. It counts them all.
const MaxErrors = 100

// Import is one file's job.
type Import = job.Job[Work]

type turn = job.Turn[Work]

// Work is what a file holds, and how far its import has come.
type Work struct {
	DryRun bool `bson:"dry_run"`
	// DateOrder is as it was asked for, or as the rows settle it. It may stay empty.
	DateOrder sheet.DateOrder `bson:"date_order,omitempty"`
	Courses   []Course        `bson:"courses"`

	// Begun says that this is the import at work, Checked that every row has been
	// judged, and Storing that all passed and have their seats.
	Begun   bool `bson:"begun"`
	Checked bool `bson:"checked"`
	Storing bool `bson:"storing"`
	// Abandoned says that the seats are being given back, so no row may be stored.
	Abandoned bool `bson:"abandoned,omitempty"`
	// After is the position in the input, and Done the rows up to it.
	After string `bson:"after"`
	Done  int64  `bson:"done"`
	// Halvings is how often a step's rows have been halved.
	Halvings int `bson:"halvings,omitempty"`

	Rows int64 `bson:"rows"`
	// Created is what has been stored or, once a dry run is done, what would be.
	Created    int64      `bson:"created"`
	Unchanged  int64      `bson:"unchanged"`
	ErrorCount int64      `bson:"error_count"`
	Errors     []RowError `bson:"errors"`
}

// RowError is why one cell cannot be imported.
type RowError struct {
	Row     int    `bson:"row"`
	Column  string `bson:"column"`
	Message string `bson:"message"`
}

// Stage names what the job is doing, or did last.
func (w Work) Stage() string {
	switch {
	case w.Storing:
		return "storing"
	case w.Begun:
		return "checking"
	}
	return "waiting"
}

// refuse counts an error, and lists it if it is among the first by row.
func (w *Work) refuse(row, column int, format string, args ...any) {
	w.ErrorCount++
	at, _ := slices.BinarySearchFunc(w.Errors, row+1, func(e RowError, row int) int { return cmp.Compare(e.Row, row) })
	if at < MaxErrors {
		w.Errors = slices.Insert(w.Errors, at, RowError{row, columns[column].Name, fmt.Sprintf(format, args...)})
		w.Errors = w.Errors[:min(len(w.Errors), MaxErrors)]
	}
}

func (s *Service) step(ctx context.Context, t *turn) (job.Outcome, error) {
	switch w := &t.Work; {
	case !w.Begun:
		return begin(ctx, t)
	case !w.Checked:
		return job.More, s.check(ctx, t)
	case w.ErrorCount == 1:
		return job.Finished, fault.Invalid("file", "The file has 1 error. Nothing was stored.")
	case w.ErrorCount > 1:
		return job.Finished, fault.Invalid("file", "The file has %d errors. Nothing was stored.", w.ErrorCount)
	case w.Abandoned:
		return job.Finished, fault.Invalid("file", "It was interrupted. Send the file again to add the rest.")
	case w.DryRun:
		w.Created = w.Rows - w.Unchanged
		return job.Finished, nil
	case !w.Storing:
		return job.More, s.setSeatsAside(ctx, t)
	}
	return s.store(ctx, t)
}

// begin waits for any other import. Two of one file, side by side, would each find
// every row new, and compete for its seat.
func begin(ctx context.Context, t *turn) (job.Outcome, error) {
	err := t.Commit(ctx, func(_ context.Context, w *Work) error {
		w.Begun = true
		return nil
	})
	if mongo.IsDuplicateKeyError(err) {
		return job.Wait, nil
	}
	return job.More, err
}
