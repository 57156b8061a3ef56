package report

import (
	"context"
	"fmt"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
)

const (
	// TotalsPause is how often the stored totals move on, however many instances keep them.
	TotalsPause = 30 * time.Second
	// settleTime is how long after its recorded_at a row may still appear: a transaction's
	// time, and what the instances' clocks differ by. A closed month relies on the same.
	settleTime = time.Minute
	// recountAge is when a day is added up afresh, which finds a row that came later still.
	recountAge = time.Hour
	// keepTimeout bounds a pass. Only the first reads a whole month.
	keepTimeout = 10 * time.Minute
)

// KeepTotals is a worker's pass that stores what Recent would otherwise add up each time.
// It always returns zero, since it leaves no backlog.
func (r *Reports) KeepTotals(ctx context.Context) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, keepTimeout)
	defer cancel()
	now := r.now()
	before := now.Add(-settleTime).Truncate(TotalsPause)
	days, err := r.loadTotals(ctx)
	if err != nil {
		return 0, err
	}
	first := days[0].From
	days = slices.DeleteFunc(days, func(d dayTotals) bool { return !d.RecordedBefore.Before(before) })
	if len(days) == 0 {
		return 0, nil
	}
	startRecount(days, now)
	if err := r.extend(ctx, days, before); err != nil {
		return 0, err
	}
	writes := []mongo.WriteModel{}
	for _, day := range days {
		if day.blank() {
			day.CountedAt = now
		}
		day.RecordedBefore = before
		// Unlike a replacement, $set puts in the oplog only what has changed.
		writes = append(writes, mongo.NewUpdateOneModel().SetFilter(bson.M{"_id": day.From}).SetUpdate(bson.M{"$set": day}).SetUpsert(true))
	}
	writes = append(writes, mongo.NewDeleteManyModel().SetFilter(bson.M{"_id": bson.M{"$lt": first}}))
	if _, err := r.totals.BulkWrite(ctx, writes); err != nil {
		return 0, fmt.Errorf("store the days' totals: %w", err)
	}
	return 0, nil
}

// startRecount blanks the day that was counted longest ago, if that is due. One day a
// pass spreads the work. A day that is blank already has never been counted, and so goes
// first, which spares reading all that lies between two blank days.
func startRecount(days []dayTotals, now time.Time) {
	oldest := &days[0]
	for i := range days {
		if days[i].CountedAt.Before(oldest.CountedAt) {
			oldest = &days[i]
		}
	}
	if now.Sub(oldest.CountedAt) >= recountAge {
		*oldest = dayTotals{From: oldest.From, Until: oldest.Until}
	}
}
