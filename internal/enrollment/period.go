package enrollment

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/payment"
)

// MaxSifted is how many enrollments a list may read to find its page. MongoDB takes
// about a third of a second over them.
const MaxSifted = 50_000

// dated is one match for those that are paid in the period, and one for the unpaid.
func (f Filter) dated() []bson.M {
	within := mongodb.Within(f.Period)
	return []bson.M{{"paid_at": within}, {"paid_at": nil, "created_at": within}}
}

// planPeriod says how to read a list of a period. No index has both dates and ids, so by
// itself MongoDB reads all of the period, or all that is newer, and tries both at once.
func (s *Service) planPeriod(ctx context.Context, f Filter, filter bson.M) ([]mongodb.Query, error) {
	whole := []mongodb.Query{{Filter: filter}}
	var err error
	if whole[0].Index, err = s.narrowIndex(ctx, f); err != nil || whole[0].Index != "" || f.Period.Until.IsZero() {
		return whole, err
	}
	// The period is crowded. Of what was made after it, only the backdated can be in it.
	bound := mongodb.FirstIDAt(f.Period.Until.Add(dateSlack))
	later, earlier := bson.M{"_id": bson.M{"$gte": bound}}, bson.M{"_id": bson.M{"$lt": bound}}
	next, err := mongodb.FindAll[Enrollment](ctx, s.enrollments, later, options.Find().SetSort(bson.M{"_id": 1}).SetLimit(1))
	if err != nil || len(next) == 0 {
		return whole, err
	}
	if e := next[0]; e.Charge.Gateway != payment.Imported && e.CreatedAt.Before(f.Period.Until) {
		// These records were made on another clock than their ids, as samples are.
		return whole, nil
	}
	return []mongodb.Query{{Filter: bson.M{"$and": bson.A{filter, later, isBackdated}}}, {Filter: bson.M{"$and": bson.A{filter, earlier}}}}, nil
}

// narrowIndex names the index that has the fewest entries for the filter, if they are
// under MaxSifted. Counting an entry costs a seventh of reading its enrollment.
func (s *Service) narrowIndex(ctx context.Context, f Filter) (narrowest string, err error) {
	type choice struct {
		index   string
		matches []bson.M
	}
	var choices []choice
	if f.CourseID != "" {
		choices = append(choices, choice{courseIndex, []bson.M{{"course_id": f.CourseID}}})
	}
	if f.Status != "" {
		choices = append(choices, choice{statusIndex, []bson.M{{"payment_status": f.Status}}})
	}
	fewest := int64(MaxSifted)
	for _, c := range append(choices, choice{dateIndex, f.dated()}) {
		var entries int64
		for i := 0; i < len(c.matches) && entries < fewest; i++ {
			count, err := mongodb.Count(ctx, s.enrollments, c.matches[i], options.Count().SetHint(c.index).SetLimit(fewest-entries))
			if err != nil {
				return "", err
			}
			entries += count
		}
		if entries < fewest {
			narrowest, fewest = c.index, entries
		}
	}
	return narrowest, nil
}
