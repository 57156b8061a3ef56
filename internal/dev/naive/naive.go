// Package naive is the obvious way to enroll, which is not safe: look up, then
// one transaction that inserts, re-reads on error 11000, charges and marks paid.
//
// It is the baseline of the benchmark, and the design that the chaos run has to
// catch. It checks no price, counts no seat and keeps no journal, which only makes it faster.
package naive

import (
	"cmp"
	"context"
	"errors"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/money"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/payment"
)

// Design enrolls under Sekali's write concern, and into its collection unless it is from Apart.
type Design struct {
	DB         *mongodb.DB
	Provider   gateway.PaymentGateway
	collection string
}

// Apart returns a Design with a collection of its own, so that it pays for no index
// but the one that it needs, and no worker of Sekali's reads what it stores.
func Apart(ctx context.Context, db *mongodb.DB, provider gateway.PaymentGateway) (Design, error) {
	d := Design{DB: db, Provider: provider, collection: "naive_enrollments"}
	_, err := db.Collection(d.collection).Indexes().CreateOne(ctx, mongo.IndexModel{
		Keys: bson.D{{Key: "learner_id", Value: 1}, {Key: "idempotency_key", Value: 1}}, Options: options.Index().SetUnique(true),
	})
	return d, err
}

// Enroll stands in for EnrollLearner.
func (d Design) Enroll(ctx context.Context, r enrollment.Request) (e *enrollment.Enrollment, replayed bool, err error) {
	enrollments := d.DB.Collection(cmp.Or(d.collection, enrollment.Collection))
	byKey := bson.M{"learner_id": r.LearnerID, "idempotency_key": r.Key}
	if err := enrollments.FindOne(ctx, byKey).Decode(&e); !errors.Is(err, mongo.ErrNoDocuments) {
		return e, true, err
	}
	session, err := d.DB.Client().StartSession()
	if err != nil {
		return e, false, err
	}
	defer session.EndSession(ctx)
	_, err = session.WithTransaction(ctx, func(ctx context.Context) (any, error) {
		order := gateway.Payment{
			LearnerID: r.LearnerID, Key: r.Key, Method: r.Method, Amount: money.Money{Cents: r.AmountCents, Currency: money.IDR},
			CreatedAt: time.Now(), ExpiresAt: time.Now().Add(time.Hour),
		}
		e = &enrollment.Enrollment{Entitlement: enrollment.Entitlement{CourseID: r.CourseID}}
		e.Payment = payment.Payment{
			ID: mongodb.NewID(), LearnerID: r.LearnerID, Key: r.Key, Amount: order.Amount, Status: payment.Pending, CreatedAt: order.CreatedAt,
			Charge: payment.Charge{Gateway: d.Provider.Name(), Reference: order.Reference(), Method: gateway.Method{Type: r.Method.Type}},
		}
		if _, err := enrollments.InsertOne(ctx, e); mongo.IsDuplicateKeyError(err) {
			return nil, enrollments.FindOne(ctx, byKey).Decode(&e)
		} else if err != nil {
			return nil, err
		}
		report, err := d.Provider.Charge(ctx, order)
		if err != nil || len(report.Receipts) == 0 {
			return nil, err
		}
		e.Status, e.Access, e.PaidAt = payment.Paid, true, time.Now()
		id := report.Receipts[0].ID
		// The mark keeps the journal's worker from doing, at its expense, what this design leaves out.
		e.Movements = []payment.Movement{{Kind: payment.KindPayment, ID: id, ReceiptID: id, Amount: e.Amount, At: e.PaidAt, Journaled: true}}
		return enrollments.UpdateOne(ctx, bson.M{"_id": e.ID}, bson.M{"$set": bson.M{
			"payment_status": e.Status, "access": true, "paid_at": e.PaidAt, "movements": e.Movements,
		}})
	})
	return e, false, err
}
