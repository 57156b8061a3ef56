package reconcile

import (
	"context"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/sekali-dev/sekali/internal/mongodb"
)

// EraseIndexes find an enrollment's differences.
var EraseIndexes = []mongodb.Index{{Collection: DifferencesCollection, Name: "by_enrollment", Keys: []string{"enrollment_id"}}}

func ofEnrollments(ids []string) bson.M { return bson.M{"enrollment_id": bson.M{"$in": ids}} }

// OfEnrollments returns the differences of a page of enrollments.
func (s *Service) OfEnrollments(ctx context.Context, ids []string) ([]Difference, error) {
	return mongodb.FindAll[Difference](ctx, s.differences, ofEnrollments(ids))
}

// Erase removes finance's reasons from the differences of a page of enrollments, and
// returns those differences.
func (s *Service) Erase(ctx context.Context, enrollmentIDs []string) ([]Difference, error) {
	reasons := mongodb.EraseDetails(ofEnrollments(enrollmentIDs), "closed", "link_confirmed")
	if _, err := s.differences.BulkWrite(ctx, []mongo.WriteModel{reasons}); err != nil {
		return nil, fmt.Errorf("erase reasons from differences: %w", err)
	}
	return s.OfEnrollments(ctx, enrollmentIDs)
}
