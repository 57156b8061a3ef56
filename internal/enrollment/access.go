package enrollment

import (
	"cmp"
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

const accessIndex = "by_access"

// AccessIndexes serve ListAccess, and cost a sale one entry, when it is paid. The
// course comes first so that one index serves both filters: a learner's rows take one
// seek for each course, whereas a course's would take one for each learner.
var AccessIndexes = []mongodb.Index{
	{Collection: Collection, Name: accessIndex, Keys: []string{"course_id", "learner_id"}, Partial: bson.M{"access": true}, Hinted: true},
}

// Pair is a learner and a course. As a filter, an empty field matches everything.
type Pair struct {
	LearnerID string `bson:"learner_id,omitempty"`
	CourseID  string `bson:"course_id,omitempty"`
}

// opening is an enrollment that opens a course to a learner, or may yet.
type opening struct {
	ID   string `bson:"_id"`
	Pair `bson:",inline"`
}

// ListAccess returns who has what now, by course and then by learner. That order never
// changes, so a walk meets once each pair that has access throughout.
//
// The cursor is the id of an enrollment of the last pair, since the pair itself can
// be longer than a parameter may be. No enrollment is deleted, or changes its pair.
func (s *Service) ListAccess(ctx context.Context, filter Pair, request mongodb.PageRequest) (page mongodb.Page[Pair], err error) {
	last, err := s.openingAt(ctx, request.Cursor)
	if err != nil {
		return page, err
	}
	limit := cmp.Or(request.Limit, mongodb.DefaultPageSize)
	// Each round adds a row or ends the page, however many enrollments a pair has.
	for {
		openings, err := s.openingsAfter(ctx, filter, last.Pair, limit+1)
		if len(openings) == 0 {
			return page, err
		}
		for _, next := range openings {
			if next.Pair == last.Pair {
				continue
			}
			if len(page.Items) == limit {
				page.NextCursor = last.ID
				return page, nil
			}
			page.Items, last = append(page.Items, next.Pair), next
		}
	}
}

func (s *Service) openingAt(ctx context.Context, cursor string) (opening, error) {
	if cursor == "" {
		return opening{}, nil
	}
	last, found, err := mongodb.FindSurely[opening](ctx, s.enrollments, bson.M{"_id": cursor})
	if err == nil && !found {
		err = fault.Invalid("cursor", "The cursor must be the next_cursor of an earlier page.")
	}
	return last, err
}

// openingsAfter reads on in the last pair's course or, at its end, in the later ones.
// Each query is one range of the index, which an $or of the two need not be.
func (s *Service) openingsAfter(ctx context.Context, filter, last Pair, limit int) (found []opening, err error) {
	inOrder := options.Find().SetHint(accessIndex).SetLimit(int64(limit)).
		SetSort(bson.D{{Key: "course_id", Value: 1}, {Key: "learner_id", Value: 1}}).
		SetProjection(bson.M{"course_id": 1, "learner_id": 1})
	for _, beyond := range []bson.M{
		{"course_id": last.CourseID, "learner_id": bson.M{"$gt": last.LearnerID}},
		{"course_id": bson.M{"$gt": last.CourseID}},
	} {
		found, err = mongodb.FindAll[opening](ctx, s.enrollments, bson.M{"access": true, "$and": bson.A{filter, beyond}}, inOrder)
		if len(found) > 0 || err != nil {
			break
		}
	}
	return found, err
}
