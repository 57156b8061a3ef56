package enrollment

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// Pair is a learner and a course. As a filter, an empty field matches everything.
type Pair struct {
	LearnerID string `bson:"learner_id,omitempty"`
	CourseID  string `bson:"course_id,omitempty"`
}

func (p Pair) compare(other Pair) int {
	return cmp.Or(strings.Compare(p.CourseID, other.CourseID), strings.Compare(p.LearnerID, other.LearnerID))
}

// Access is a course that is open to a learner.
type Access struct {
	Pair
	// Until is zero for ever.
	Until time.Time
	// EnrollmentID is one that opens it until then.
	EnrollmentID string
}

// AccessOf reports whether any of the learner's enrollments opens the course now.
func (s *Service) AccessOf(ctx context.Context, pair Pair) (access Access, open bool, err error) {
	live, err := s.readHoldings(ctx, liveStates(), []string{pair.CourseID}, pair.LearnerID)
	access, open = live[pair.LearnerID].access(pair, s.cfg.Now())
	return access, open, err
}

func (h holdings) access(pair Pair, now time.Time) (Access, bool) {
	if e, t := h.latest(pair.CourseID, now); e != nil {
		return Access{pair, t.Until, e.ID}, true
	}
	return Access{}, false
}

// ListAccess returns who has what now, by course and then by learner. That order never
// changes, so a walk meets once each pair that has access throughout.
//
// The cursor names the last pair by an enrollment and a course, since a learner's id can
// be as long as a parameter may be. No enrollment is deleted, or changes its learner.
func (s *Service) ListAccess(ctx context.Context, filter Pair, request mongodb.PageRequest) (page mongodb.Page[Access], err error) {
	last, err := s.pairAt(ctx, request.Cursor)
	if err != nil {
		return page, err
	}
	limit, read := cmp.Or(request.Limit, mongodb.DefaultPageSize), s.walkAccess
	if filter.LearnerID != "" {
		read = s.learnersAccess
	}
	if page.Items, err = read(ctx, filter, last, limit+1); len(page.Items) > limit {
		page.Items = page.Items[:limit]
		page.NextCursor = page.Items[limit-1].EnrollmentID + "." + page.Items[limit-1].CourseID
	}
	return page, err
}

func (s *Service) pairAt(ctx context.Context, cursor string) (Pair, error) {
	if cursor == "" {
		return Pair{}, nil
	}
	id, courseID, _ := strings.Cut(cursor, ".")
	e, found, err := mongodb.FindSurely[Enrollment](ctx, s.enrollments, bson.M{"_id": id})
	if err == nil && (!found || e.entitlementTo(courseID) == nil) {
		err = fault.Invalid("cursor", "The cursor must be the next_cursor of an earlier page.")
	}
	return Pair{e.LearnerID, courseID}, err
}

// learnersAccess returns all of one learner's rows after a pair.
func (s *Service) learnersAccess(ctx context.Context, filter, after Pair, _ int) (rows []Access, err error) {
	found, err := s.readHoldings(ctx, liveStates(), nil, filter.LearnerID)
	live, now := found[filter.LearnerID], s.cfg.Now()
	for courseID := range live.seats() {
		row, open := live.access(Pair{filter.LearnerID, courseID}, now)
		if open && row.compare(after) > 0 && cmp.Or(filter.CourseID, courseID) == courseID {
			rows = append(rows, row)
		}
	}
	slices.SortFunc(rows, func(a, b Access) int { return a.compare(b.Pair) })
	return rows, err
}
