package audit

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/mongodb"
)

// maxShares bounds the passes over a collection for one check.
const maxShares = 256

// grouping adds up, by key, what its stages give, and then hands judge the tallies
// that pass the further stages.
type grouping struct {
	collection   string
	stages, then bson.A
	// within may merge documents of one key first. It sees one share at a time.
	within bson.A
	// key is ordered because the order of its fields changes its hash.
	key   bson.D
	sums  bson.M
	judge func(tally)
}

// share is the keys whose hash leaves that remainder.
type share struct{ remainder, of int }

func (a *auditor) addUp(ctx context.Context, g grouping) error {
	return a.addUpShare(ctx, g, share{0, 1})
}

// addUpShare halves a share that the server cannot hold in memory. All of a key is
// in one share, so shares need not have the same snapshot time.
func (a *auditor) addUpShare(ctx context.Context, g grouping, s share) error {
	var inShare bson.A
	if s.of > 1 {
		inShare = where(bson.M{"$expr": op("$eq", op("$abs", op("$mod", bson.M{"$toHashedIndexKey": g.key}, s.of)), s.remainder)})
	}
	group := bson.M{"_id": g.key}
	maps.Copy(group, g.sums)
	err := stream(ctx, a, a.snapshot(g.collection), slices.Concat(g.stages, inShare, g.within, bson.A{bson.M{"$group": group}}, g.then), func(t tally) error {
		g.judge(t)
		return nil
	})
	switch {
	case !mongodb.IsOutOfMemory(err):
		return err
	case s.of == maxShares:
		return fmt.Errorf("the server cannot add up one part in %d in memory: set its allowDiskUseByDefault, or audit a backup on one that has it: %w", maxShares, err)
	}
	if err := a.addUpShare(ctx, g, share{s.remainder, 2 * s.of}); err != nil {
		return err
	}
	return a.addUpShare(ctx, g, share{s.remainder + s.of, 2 * s.of})
}
