package enrollment

import (
	"context"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/money"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/payment"
)

// Past is a purchase that a former system sold.
type Past struct {
	Pair
	OrderID, Email, CourseTitle string
	Amount                      money.Money
	PaidAt                      time.Time
}

// Import stores past purchases, and announces none. It runs in the transaction of a
// caller that has taken their seats, and that keeps an order from coming twice.
func (s *Service) Import(ctx context.Context, purchases []Past, by, importID string) error {
	enrollments := make([]Enrollment, len(purchases))
	for i, past := range purchases {
		id, e := mongodb.NewID(), &enrollments[i]
		*e = Enrollment{Fingerprint: payment.Imported, CourseID: past.CourseID, CourseTitle: past.CourseTitle, Access: true}
		e.Payment = payment.Payment{ID: id, LearnerID: past.LearnerID, Key: idempotency.Key(id), Email: normalizeEmail(past.Email), Amount: past.Amount}
		e.Charge.KnownAs = []string{e.intent().reference()}
		e.Import(past.OrderID, past.PaidAt)
		e.History.Note(s.stamp(by), "imported", importID)
		// This gives no row, only the mark that none is missing.
		e.journalRows(0, past.PaidAt)
	}
	if _, err := s.enrollments.InsertMany(ctx, enrollments); err != nil {
		return fmt.Errorf("insert imported enrollments: %w", err)
	}
	return nil
}

// FindLive returns the id of an enrollment for each of the pairs that has access, or an
// order that may yet be paid.
func (s *Service) FindLive(ctx context.Context, pairs []Pair) (map[Pair]string, error) {
	if len(pairs) == 0 {
		return nil, nil
	}
	var learners, courses []string
	for _, pair := range pairs {
		learners, courses = append(learners, pair.LearnerID), append(courses, pair.CourseID)
	}
	found, err := mongodb.FindAll[opening](ctx, s.enrollments, bson.M{
		"learner_id": bson.M{"$in": learners}, "course_id": bson.M{"$in": courses},
		"$or": bson.A{bson.M{"access": true}, bson.M{"payment_status": payment.Pending}},
	}, options.Find().SetHint(keyIndex).SetProjection(bson.M{"learner_id": 1, "course_id": 1}))
	ids := make(map[Pair]string, len(found))
	for _, e := range found {
		ids[e.Pair] = e.ID
	}
	return ids, err
}
