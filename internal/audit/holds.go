package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/importer"
	"github.com/sekali-dev/sekali/internal/job"
	"github.com/sekali-dev/sekali/internal/payment"
	"github.com/sekali-dev/sekali/internal/voucher"
)

var (
	// A closed order keeps what it reserved for a short while if it is being replaced.
	reserves = op("$or", bson.M{"payment_status": payment.Pending}, bson.M{"kept": true})
	// A refund frees the seat but not the voucher.
	holdsVoucher = where(op("$and", bson.M{"voucher_code": bson.M{"$gt": ""}}, op("$or", reserves, bson.M{"paid_at": bson.M{"$exists": true}})))
)

// claims has a document for each course in which an enrollment holds a seat. "own" is 1 for
// a purchase of the course itself, for ever.
var claims = bson.A{
	bson.M{"$project": bson.M{"learner_id": 1, "payment_status": 1, "kept": 1, "claim": op("$concatArrays", op("$ifNull", "$parts", bson.A{}), bson.A{bson.M{
		"course_id": "$course_id", "access": "$access", "own": op("$cond", op("$or", "$access_days", "$access_until"), 0, 1),
	}})}},
	bson.M{"$unwind": "$claim"},
	bson.M{"$match": op("$or", reserves, bson.M{"claim.access": true})},
}

// talliedSeats leaves out the count of a course that is gone, which would hide its loss.
var talliedSeats = append(slices.Clip(course.TalliedSeats),
	bson.M{"$lookup": bson.M{"from": course.Collection, "localField": "course_id", "foreignField": "_id", "as": "course"}},
	bson.M{"$unwind": "$course"})

// checkSeats wants a seat for each purchase of a course itself, for ever, and one for a
// learner who has it only as a part or for a time. A running import's seats count too.
func (a *auditor) checkSeats(ctx context.Context) error {
	setAside := source{
		importer.Collection, append(where(bson.M{"status": job.Running}), bson.M{"$unwind": "$work.courses"}),
		bson.M{"claim": bson.M{"course_id": "$work.courses.id", "own": "$work.courses.set_aside"}},
	}
	tallied := source{course.TalliesCollection, talliedSeats, bson.M{"_id": "$course_id", "seats_taken": "$seats"}}
	g := comparison(
		source{enrollment.Collection, append(slices.Clip(claims), setAside.union()), bson.M{"id": "$claim.course_id", "learner": "$learner_id", "expected": "$claim.own"}},
		source{course.Collection, bson.A{tallied.union()}, bson.M{"id": "$_id", "found": "$seats_taken", "limit": "$seats"}},
		func(t tally) { a.judgeCount(t, "seats_taken", "seats_oversold", fmt.Sprintf("course=%q", t.Key.ID)) })
	g.within = bson.A{
		bson.M{"$group": bson.M{
			"_id":      bson.M{"id": "$id", "learner": "$learner"},
			"expected": bson.M{"$sum": "$expected"}, "found": bson.M{"$sum": "$found"}, "limit": bson.M{"$max": "$limit"},
		}},
		bson.M{"$set": bson.M{"id": "$_id.id", "expected": op("$max", "$expected", op("$cond", "$_id.learner", 1, 0))}},
	}
	return a.addUp(ctx, g)
}

func (a *auditor) checkVouchers(ctx context.Context) error {
	return a.compare(ctx,
		source{enrollment.Collection, holdsVoucher, bson.M{"id": "$voucher_code", "expected": 1}},
		source{voucher.Collection, nil, bson.M{"id": "$code", "found": "$uses", "limit": "$max_uses", "name": "$_id"}},
		func(t tally) { a.judgeCount(t, "voucher_uses", "voucher_overused", voucherSubject(t)) })
}

// Learners' uses are counted only for the vouchers that limit them.
func (a *auditor) checkLearnerUses(ctx context.Context) error {
	return a.compare(ctx,
		source{enrollment.Collection, holdsVoucher, bson.M{"id": "$voucher_code", "part": "$learner_id", "expected": 1}},
		source{voucher.UsesCollection, nil, bson.M{"id": "$code", "part": "$learner_id", "found": "$uses"}},
		func(t tally) {
			a.judgeCount(t, "learner_uses", "learner_overused", fmt.Sprintf("%s learner=%q", voucherSubject(t), t.Key.Part))
		},
		bson.M{"$lookup": bson.M{"from": voucher.Collection, "localField": "_id.id", "foreignField": "code", "as": "voucher"}},
		bson.M{"$set": bson.M{"limit": bson.M{"$max": "$voucher.max_uses_per_learner"}, "name": bson.M{"$max": "$voucher._id"}}},
		bson.M{"$match": bson.M{"limit": bson.M{"$ne": nil}}})
}

// voucherSubject keeps a code that could be spent out of the report.
func voucherSubject(t tally) string { return fmt.Sprintf("voucher=%q", cmp.Or(t.Name, t.Key.ID)) }

func (a *auditor) judgeCount(t tally, miscounted, overLimit, subject string) {
	if t.differs() {
		a.report(miscounted, subject, t.Expected, t.Found)
	}
	if t.overLimit() {
		a.report(overLimit, subject, fmt.Sprint("at most ", *t.Limit), t.Expected)
	}
}
