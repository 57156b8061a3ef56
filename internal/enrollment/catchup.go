package enrollment

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sekali-dev/sekali/internal/journal"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

const (
	unjournaledIndex = "unjournaled"
	// catchUpBatch is how many enrollments are journaled in one step. An interrupted
	// run repeats at most one step.
	catchUpBatch = 500
)

// unjournaled matches an enrollment that has a movement without the mark. A release
// from before the journal writes the whole list without marks, so whatever it records
// puts the enrollment here.
var unjournaled = bson.M{"movements.kind": bson.M{"$exists": true}, "movements.journaled": nil}

// errUnreadable is reported once all that can be journaled has been.
var errUnreadable = errors.New("the journal lacks the movements of an enrollment that cannot be read, which sekali audit names")

// notInRows is what no row needs, so damage there keeps no movement out.
var notInRows = bson.M{"history": 0, "flags": 0, "leads": 0, "doubts": 0, "next_action": 0, "lease": 0}

// JournalIndexes are the list of what the journal may lack. It is empty once no
// such release runs, and then costs a sale little.
var JournalIndexes = []mongodb.Index{{Collection: Collection, Name: unjournaledIndex, Keys: []string{"created_at"}, Partial: unjournaled, Hinted: true}}

// FillJournal is the migration that journals what was stored before there was a
// journal. Nobody kept when that was learned, so each row is dated by its movement.
func FillJournal(ctx context.Context, db *mongodb.DB) error {
	_, err := catchUp{db.Collection(Collection), journal.New(db), func() time.Time { return time.Time{} }}.run(ctx)
	if errors.Is(err, errUnreadable) {
		// One damaged record must not keep the server from starting. Its worker says so.
		return nil
	}
	return err
}

// CatchUpJournal journals what an earlier release has recorded since, dated now.
// It returns how many enrollments that was.
func (s *Service) CatchUpJournal(ctx context.Context) (int, error) {
	return catchUp{s.enrollments, s.cfg.Journal, s.cfg.Now}.run(ctx)
}

// catchUp needs neither a lease nor a transaction. A movement never changes or
// leaves its position, a row is stored only once, and the mark follows the row.
type catchUp struct {
	enrollments *mongo.Collection
	journal     *journal.Journal
	recordedAt  func() time.Time
}

func (c catchUp) run(ctx context.Context) (done int, err error) {
	cursor, err := c.enrollments.Find(ctx, unjournaled, options.Find().SetHint(unjournaledIndex).SetProjection(notInRows).SetBatchSize(catchUpBatch))
	if err != nil {
		return 0, fmt.Errorf("find what the journal lacks: %w", err)
	}
	// The server ends by itself a cursor that cannot be closed.
	defer func() { _ = cursor.Close(context.WithoutCancel(ctx)) }()
	var batch []Enrollment
	var unreadable error
	for cursor.Next(ctx) {
		var e Enrollment
		if err := cursor.Decode(&e); err != nil {
			unreadable = fmt.Errorf("%w: %s: %w", errUnreadable, cursor.Current.Lookup("_id"), err)
		} else {
			batch = append(batch, e)
		}
		if cursor.RemainingBatchLength() == 0 {
			if err := c.store(ctx, batch); err != nil {
				return done, err
			}
			done, batch = done+len(batch), batch[:0]
		}
	}
	if err := cursor.Err(); err != nil {
		return done, fmt.Errorf("find what the journal lacks: %w", err)
	}
	return done, unreadable
}

func (c catchUp) store(ctx context.Context, batch []Enrollment) error {
	var rows []journal.Row
	var marks []mongo.WriteModel
	for _, e := range batch {
		missing, positions := e.journalRows(0, c.recordedAt())
		set := bson.M{}
		for _, position := range positions {
			set[fmt.Sprintf("movements.%d.journaled", position)] = true
		}
		rows = append(rows, missing...)
		marks = append(marks, mongo.NewUpdateOneModel().SetFilter(e.Filter()).SetHint("_id_").SetUpdate(bson.M{"$set": set}))
	}
	if err := c.journal.AddMissing(ctx, rows); err != nil || len(marks) == 0 {
		return err
	}
	if _, err := c.enrollments.BulkWrite(ctx, marks, options.BulkWrite().SetOrdered(false)); err != nil {
		return fmt.Errorf("mark movements as journaled: %w", err)
	}
	return nil
}
