package enrollment

import (
	"context"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sekali-dev/sekali/internal/mongodb"
)

const accessIndex, partsIndex = "by_access", "by_part_access"

// AccessIndexes serve ListAccess, and cost a sale one entry, when it is paid.
var AccessIndexes = []mongodb.Index{
	{Collection: Collection, Name: accessIndex, Keys: []string{"course_id", "learner_id"}, Partial: bson.M{"access": true}, Hinted: true},
}

// PartIndexes do the same for a bundle's parts.
var PartIndexes = []mongodb.Index{
	{Collection: Collection, Name: partsIndex, Keys: []string{"parts.course_id", "learner_id"}, Partial: bson.M{"parts.access": true}, Hinted: true},
}

// opening is an enrollment that opens a course to a learner.
type opening struct {
	ID    string `bson:"_id"`
	Pair  `bson:",inline"`
	Until time.Time `bson:"access_until"`
	// forEver spares reading what else the learner has.
	forEver bool
}

// openings are those of one index, in the order of their pairs.
type openings struct {
	// read returns some of those that come next after a pair, and none only at the end.
	read  func(ctx context.Context, filter, after Pair, limit int) ([]opening, error)
	ahead []opening
	done  bool
}

// first returns the first opening after a pair, or nil.
func (o *openings) first(ctx context.Context, filter, after Pair, limit int) (_ *opening, err error) {
	for len(o.ahead) > 0 && o.ahead[0].compare(after) <= 0 {
		o.ahead = o.ahead[1:]
	}
	if len(o.ahead) == 0 && !o.done {
		o.ahead, err = o.read(ctx, filter, after, limit)
	}
	if o.done = len(o.ahead) == 0; o.done {
		return nil, err
	}
	return &o.ahead[0], nil
}

// walkAccess merges the courses that were bought themselves with those that are parts.
// Each round adds a row, however many enrollments a pair has.
func (s *Service) walkAccess(ctx context.Context, filter, after Pair, limit int) ([]Access, error) {
	sources := []*openings{{read: s.ownOpenings}, {read: s.partOpenings}}
	var found []opening
	for len(found) < limit {
		var next *opening
		for _, source := range sources {
			first, err := source.first(ctx, filter, after, limit)
			if err != nil {
				return nil, err
			}
			if first != nil && (next == nil || first.compare(next.Pair) < 0) {
				next = first
			}
		}
		if next == nil {
			break
		}
		found, after = append(found, *next), next.Pair
	}
	return s.dateOpenings(ctx, found)
}

// dateOpenings gives each pair the end of all that its learner has of the course.
func (s *Service) dateOpenings(ctx context.Context, found []opening) (rows []Access, err error) {
	var learners, courseIDs []string
	for _, o := range found {
		if !o.forEver {
			learners, courseIDs = append(learners, o.LearnerID), append(courseIDs, o.CourseID)
		}
	}
	var live map[string]holdings
	if learners != nil {
		live, err = s.readHoldings(ctx, liveStates(), courseIDs, learners...)
	}
	now := s.cfg.Now()
	for _, o := range found {
		row, open := live[o.LearnerID].access(o.Pair, now)
		switch {
		case o.forEver:
			row = Access{Pair: o.Pair, EnrollmentID: o.ID}
		case !open:
			// It ended between the two reads. Leaving it out could pass for the list's end.
			row = Access{Pair: o.Pair, Until: now, EnrollmentID: o.ID}
		}
		rows = append(rows, row)
	}
	return rows, err
}

// notOver matches an end that is absent or yet to come.
func (s *Service) notOver() bson.M { return bson.M{"$not": bson.M{"$lte": s.cfg.Now()}} }

// ownOpenings reads on in the last pair's course or, at its end, in the later ones.
// Each query is one range of the index, which an $or of the two need not be.
func (s *Service) ownOpenings(ctx context.Context, filter, after Pair, limit int) (found []opening, err error) {
	inOrder := options.Find().SetHint(accessIndex).SetLimit(int64(limit)).
		SetSort(bson.D{{Key: "course_id", Value: 1}, {Key: "learner_id", Value: 1}}).
		SetProjection(bson.M{"course_id": 1, "learner_id": 1, "access_until": 1})
	for _, beyond := range []bson.M{
		{"course_id": after.CourseID, "learner_id": bson.M{"$gt": after.LearnerID}},
		{"course_id": bson.M{"$gt": after.CourseID}},
	} {
		found, err = mongodb.FindAll[opening](ctx, s.enrollments, bson.M{"access": true, "access_until": s.notOver(), "$and": bson.A{filter, beyond}}, inOrder)
		if len(found) > 0 || err != nil {
			break
		}
	}
	for i := range found {
		found[i].forEver = found[i].Until.IsZero()
	}
	return found, err
}

// partOpenings reads one course at a time, since an index of a list cannot sort by it.
// The catalog knows which courses have been parts.
func (s *Service) partOpenings(ctx context.Context, filter, after Pair, limit int) (found []opening, err error) {
	inOrder := options.Find().SetHint(partsIndex).SetLimit(int64(limit)).SetSort(bson.M{"learner_id": 1}).SetProjection(bson.M{"learner_id": 1})
	if filter.CourseID > after.CourseID {
		after = Pair{CourseID: filter.CourseID}
	}
	for filter.CourseID == "" || filter.CourseID == after.CourseID {
		found, err = mongodb.FindAll[opening](ctx, s.enrollments, bson.M{
			"parts.access": true, "learner_id": bson.M{"$gt": after.LearnerID},
			"parts": bson.M{"$elemMatch": bson.M{"course_id": after.CourseID, "access": true, "access_until": s.notOver()}},
		}, inOrder)
		if len(found) > 0 || err != nil {
			break
		}
		after.LearnerID = ""
		if after.CourseID, err = s.cfg.Courses.NextPart(ctx, after.CourseID); after.CourseID == "" {
			break
		}
	}
	for i := range found {
		found[i].CourseID = after.CourseID
	}
	return found, err
}
