package job

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"golang.org/x/sync/semaphore"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// InputCollection holds what running jobs have yet to work through.
const InputCollection = "job_input"

// StepItems is how many items Read gathers before it stops at the end of a shelf.
const StepItems = 1000

const (
	// inputLife is for input whose job was never stored, or ended without dropping it.
	inputLife = 7 * 24 * time.Hour
	// bufferedItems is the most that a Writer holds.
	bufferedItems = 20_000
	// partsPerBatch is small, since a part may be a whole step's items.
	partsPerBatch = 4
	// maxShelfItems bounds a step's memory. Only very many items with one key reach it.
	maxShelfItems = 30_000

	// maxUploads bounds the files of one kind that an instance reads at once, and so their memory.
	maxUploads  = 1
	uploadPause = 10 * time.Second

	// shelfDigits of a position name its shelf.
	shelfDigits = 4
	// pastShelf sorts after all that can follow a shelf's name.
	pastShelf = "~"
)

// InputIndexes tend InputCollection.
var InputIndexes = []mongodb.Index{{Collection: InputCollection, Name: "retention", Keys: []string{"delete_at"}, Expires: true}}

// Input stores the items of jobs, and gives back together those that share a key.
// Each key has its shelf, so nothing ever holds them all.
type Input[T any] struct {
	db      *mongodb.DB
	parts   *mongo.Collection
	key     func(T) string
	uploads *semaphore.Weighted
}

// part is what one flush put on one shelf.
type part[T any] struct {
	// ID is the job's, the shelf and an id that keeps the flushes in order.
	ID       string    `bson:"_id"`
	Shelf    string    `bson:"shelf"`
	Items    []T       `bson:"items"`
	DeleteAt time.Time `bson:"delete_at"`
}

// NewInput returns the store for items of one type.
func NewInput[T any](db *mongodb.DB, key func(T) string) *Input[T] {
	return &Input[T]{db, db.Collection(InputCollection), key, semaphore.NewWeighted(maxUploads)}
}

// digest stands for a key.
type digest [12]byte

func (in *Input[T]) digest(item T) digest {
	hash := sha256.Sum256([]byte(in.key(item)))
	return digest(hash[:len(digest{})])
}

// Writer adds to one job's input.
type Writer[T any] struct {
	input    *Input[T]
	jobID    string
	shelfOf  func(digest) uint16
	shelves  map[uint16][]T
	buffered int
}

// Writer returns one of any number of writers, which agree on a key's shelf by its hash.
func (in *Input[T]) Writer(jobID string) *Writer[T] {
	return &Writer[T]{input: in, jobID: jobID, shelfOf: func(key digest) uint16 { return uint16(key[0]) }, shelves: map[uint16][]T{}}
}

// Upload stores all of a job's input as read hands it over, or none of it. It fills the
// shelves in turn. Neighbours in a file are then worked on together, and their records,
// which were made at about one time, share the database's pages.
func (in *Input[T]) Upload(ctx context.Context, jobID string, read func(keep func(T) error) error) error {
	if !in.uploads.TryAcquire(1) {
		return fault.Busy(uploadPause, "Another file is being read. Send this one again shortly.")
	}
	defer in.uploads.Release(1)
	w, shelves := in.Writer(jobID), map[digest]uint16{}
	w.shelfOf = func(key digest) uint16 {
		if _, seen := shelves[key]; !seen {
			shelves[key] = uint16(len(shelves) / StepItems)
		}
		return shelves[key]
	}
	err := read(func(item T) error { return w.Add(ctx, item) })
	if err == nil {
		err = w.Flush(ctx)
	}
	if err != nil {
		// What cannot be dropped now expires by itself.
		_ = dropInput(context.WithoutCancel(ctx), in.db, jobID)
	}
	return err
}

// Add keeps an item, which is stored by the next Flush at the latest.
func (w *Writer[T]) Add(ctx context.Context, item T) error {
	shelf := w.shelfOf(w.input.digest(item))
	w.shelves[shelf] = append(w.shelves[shelf], item)
	if w.buffered++; w.buffered < bufferedItems {
		return nil
	}
	return w.Flush(ctx)
}

// Flush stores what was added.
func (w *Writer[T]) Flush(ctx context.Context) error {
	if w.buffered == 0 {
		return nil
	}
	var parts []part[T]
	// The server deletes by its own clock.
	flush, deleteAt := mongodb.NewID(), time.Now().Add(inputLife)
	for number, items := range w.shelves {
		shelf := fmt.Sprintf("%0*x", shelfDigits, number)
		parts = append(parts, part[T]{w.jobID + ":" + shelf + ":" + flush, shelf, items, deleteAt})
	}
	clear(w.shelves)
	w.buffered = 0
	if _, err := w.input.parts.InsertMany(ctx, parts); err != nil {
		return fmt.Errorf("store a job's input: %w", err)
	}
	return nil
}

// Group is the items that share a key, in the order that they were added.
type Group[T any] struct {
	// Position is what Read takes to go on after this group.
	Position string
	Items    []T
}

// Read returns a step's worth of the groups after a position, or none at the end.
// The empty position is the start.
func (in *Input[T]) Read(ctx context.Context, jobID, after string) ([]Group[T], error) {
	from := after
	if len(after) > shelfDigits+len(pastShelf) {
		from = after[:shelfDigits]
	}
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	cursor, err := in.parts.Find(ctx, partsOf(jobID, from), options.Find().SetSort(bson.M{"_id": 1}).SetBatchSize(partsPerBatch))
	if err != nil {
		return nil, fmt.Errorf("read a job's input: %w", err)
	}
	// The server ends by itself a cursor that cannot be closed.
	defer func() { _ = cursor.Close(ctx) }()
	byPosition, shelf, read := map[string][]T{}, "", 0
	for cursor.Next(ctx) && (read < StepItems || cursor.Current.Lookup("shelf").StringValue() == shelf) {
		var p part[T]
		if err := cursor.Decode(&p); err != nil {
			return nil, fmt.Errorf("read a job's input: %w", err)
		}
		shelf = p.Shelf
		for _, item := range p.Items {
			key := in.digest(item)
			if position := shelf + hex.EncodeToString(key[:]); position > after {
				byPosition[position], read = append(byPosition[position], item), read+1
			}
		}
		if read > maxShelfItems {
			return nil, fault.New(fault.ValidationFailed, "Tens of thousands of rows have one id. Check that the right column was read.")
		}
	}
	if err := cursor.Err(); err != nil || read == 0 {
		return nil, err
	}
	var groups []Group[T]
	for _, position := range slices.Sorted(maps.Keys(byPosition)) {
		groups = append(groups, Group[T]{position, byPosition[position]})
	}
	// This spares the next step reading the shelf again to find that it is done.
	groups[len(groups)-1].Position = shelf + pastShelf
	return groups, nil
}

// Unset removes a field from the items, of any job, in which another field has a value.
func (in *Input[T]) Unset(ctx context.Context, field, where, value string) error {
	_, err := in.parts.UpdateMany(ctx, bson.M{"items." + where: value}, bson.M{"$unset": bson.M{"items.$[item]." + field: ""}},
		options.UpdateMany().SetHint("_id_").SetArrayFilters([]any{bson.M{"item." + where: value}}))
	if err != nil {
		return fmt.Errorf("remove %s from jobs' input: %w", field, err)
	}
	return nil
}

func dropInput(ctx context.Context, db *mongodb.DB, jobID string) error {
	if _, err := db.Collection(InputCollection).DeleteMany(ctx, partsOf(jobID, "")); err != nil {
		return fmt.Errorf("drop a job's input: %w", err)
	}
	return nil
}

func partsOf(jobID, from string) bson.M {
	return bson.M{"_id": bson.M{"$gt": jobID + ":" + from, "$lt": jobID + ":" + pastShelf}}
}
