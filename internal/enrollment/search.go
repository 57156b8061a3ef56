package enrollment

import (
	"context"
	"strings"

	"github.com/google/uuid"
	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/calendar"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/payment"
	"github.com/sekali-dev/sekali/internal/voucher"
)

// IsFlagged matches the enrollments that need a person.
var IsFlagged = bson.M{"flags.reason": bson.M{"$exists": true}}

const courseIndex, statusIndex, dateIndex = "by_course", "by_status", "by_date"

// SearchIndexes serve List.
var SearchIndexes = []mongodb.Index{
	{Collection: Collection, Name: "by_email", Keys: []string{"email", "_id"}, Partial: bson.M{"email": bson.M{"$exists": true}}},
	{Collection: Collection, Name: courseIndex, Keys: []string{"course_id", "_id"}, Hinted: true},
	{Collection: Collection, Name: statusIndex, Keys: []string{"payment_status", "_id"}, Hinted: true},
	{Collection: Collection, Name: dateIndex, Keys: []string{"paid_at", "created_at"}, Hinted: true},
	{Collection: Collection, Name: "by_flag", Keys: []string{"flags.reason"}, Partial: IsFlagged},
}

// ConsoleIndexes serve WithVoucher, Flagged and the list of a crowded period. A sale that
// has no voucher and no flag is in none of them.
var ConsoleIndexes = []mongodb.Index{
	{Collection: Collection, Name: "by_voucher", Keys: []string{"voucher_code", "_id"}, Partial: bson.M{"voucher_code": bson.M{"$exists": true}}},
	{Collection: Collection, Name: "by_flag_time", Keys: []string{"flags.at", "_id"}, Partial: IsFlagged},
	{Collection: Collection, Name: "backdated", Keys: []string{"paid_at", "_id"}, Partial: isBackdated},
}

// Filter narrows a list. An empty field matches everything.
type Filter struct {
	ID, LearnerID, Email, CourseID string
	Key                            idempotency.Key
	Status                         payment.Status
	// Reference is any name that the provider has for the payment or its parts, an
	// imported order's id, an offline payment's reference, or the enrollment's own.
	Reference string
	// Period holds the time of payment or, until there is one, of creation.
	Period         calendar.Period
	NeedsAttention bool
}

// List returns enrollments, newest first.
func (s *Service) List(ctx context.Context, f Filter, page mongodb.PageRequest) (mongodb.Page[Enrollment], error) {
	filter := bson.M{}
	for field, value := range map[string]string{
		"learner_id": f.LearnerID, "email": normalizeEmail(f.Email), "course_id": f.CourseID,
		"idempotency_key": string(f.Key), "payment_status": string(f.Status),
	} {
		if value != "" {
			filter[field] = value
		}
	}
	if f.Period != (calendar.Period{}) {
		filter["$or"] = f.dated()
	}
	all := bson.A{filter}
	if f.NeedsAttention {
		all = append(all, IsFlagged)
	}
	if f.Reference != "" {
		all = append(all, knownAs(f.Reference))
	}
	if id := NormalizeID(f.ID); id != "" {
		// One record has no order, and no next page.
		found, err := mongodb.FindAll[Enrollment](ctx, s.enrollments, bson.M{"_id": id, "$and": all})
		return mongodb.Page[Enrollment]{Items: found}, err
	}
	queries := []mongodb.Query{{Filter: bson.M{"$and": all}}}
	if f.LearnerID != "" {
		// Sorting one learner's few costs less than an index that every sale would write.
		queries[0].Index = keyIndex
	}
	// Any other field narrows a list to a few by itself.
	if f.Period != (calendar.Period{}) && f == (Filter{Period: f.Period, CourseID: f.CourseID, Status: f.Status}) {
		var err error
		if queries, err = s.planPeriod(ctx, f, filter); err != nil {
			return mongodb.Page[Enrollment]{}, err
		}
	}
	return mongodb.FindPageOf(ctx, s.enrollments, queries, mongodb.NewestFirst, page, func(e Enrollment) string { return e.ID })
}

// Flagged returns up to limit enrollments that need a person, by the time of their
// oldest flag, and how many there are. The total stops at mongodb.MaxQueueCount.
func (s *Service) Flagged(ctx context.Context, limit int) (oldest []Enrollment, total int64, err error) {
	// In ascending order, a list sorts by its least element.
	return mongodb.FindHead[Enrollment](ctx, s.enrollments, IsFlagged, limit, "flags.at", "_id")
}

// WithVoucher returns the enrollments that were opened with a code, newest first. One
// that ended unpaid is among them, though it has given its use back.
func (s *Service) WithVoucher(ctx context.Context, code string, page mongodb.PageRequest) (mongodb.Page[Enrollment], error) {
	filter := bson.M{"voucher_code": voucher.NormalizeCode(code)}
	return mongodb.FindPage(ctx, s.enrollments, filter, mongodb.NewestFirst, page, func(e Enrollment) string { return e.ID })
}

// knownAs matches whichever name a learner quotes, since support cannot tell the id on
// a receipt from a provider's.
func knownAs(reference string) bson.M {
	named := bson.M{"payment.known_as": bson.M{"$in": bson.A{reference, payment.ImportedName(reference), payment.OfflineName(reference)}}}
	if id := NormalizeID(reference); uuid.Validate(id) == nil {
		return bson.M{"$or": bson.A{named, bson.M{"_id": id}}}
	}
	return named
}

// NormalizeID returns an enrollment's id as it is stored, however it was copied.
func NormalizeID(id string) string { return strings.ToLower(strings.TrimSpace(id)) }

// normalizeEmail lets support find an address however it was typed.
func normalizeEmail(email string) string { return strings.ToLower(strings.TrimSpace(email)) }
