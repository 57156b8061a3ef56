package enrollment

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/google/uuid"
	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/calendar"
	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/payment"
)

// clockSlack lets a paid_at of "now" come from a clock that is a little fast.
const clockSlack = 5 * time.Minute

// OfflineRequest is finance's intent to enroll a learner for money that came by other means.
type OfflineRequest struct {
	idempotency.Caller
	Pair
	AmountCents int64
	// Reference is the bank's or the invoice's number.
	Reference string
	// PaidAt is a date or a time, or empty for now.
	PaidAt, Renews string
}

// Fingerprint tells this intent from any other under the same key.
func (r OfflineRequest) Fingerprint() string {
	return idempotency.Fingerprint("offline payment", r.LearnerID, r.CourseID, strconv.FormatInt(r.AmountCents, 10),
		r.Reference, calendar.Normalize(r.PaidAt), NormalizeID(r.Renews))
}

// RecordOffline enrolls once for each user and key, and once for each learner, course
// and reference: that makes the enrollment's own key, so the unique index keeps it.
func (s *Service) RecordOffline(ctx context.Context, r OfflineRequest) (e Enrollment, replayed bool, err error) {
	return s.enrollByHand(ctx, r.Caller, r.Fingerprint(), r.Pair, func(ctx context.Context, e *Enrollment, c course.Course, live holdings) error {
		at := s.stamp(r.Owner)
		e.Amount.Cents, e.Renews = r.AmountCents, NormalizeID(r.Renews)
		paidAt, err := s.parsePaidAt(r.PaidAt, at.Time)
		if err = cmp.Or(err, e.Amount.Check("amount_cents")); err != nil {
			return err
		}
		if e.Key, err = s.offlineKey(ctx, r); err != nil {
			return err
		}
		e.History.Note(at, "offline_payment_recorded", "")
		e.ReceiveOffline(r.Reference, paidAt, at)
		e.markBackdated()
		e.setAccess(true)
		if err := s.checkRenews(ctx, r.LearnerID, c.ID, e.Renews); err != nil {
			return err
		}
		return forStaff(s.checkRepeat(c, live, e.Renews))
	})
}

// parsePaidAt takes a date for its first second, which is in that day's reports.
func (s *Service) parsePaidAt(text string, now time.Time) (time.Time, error) {
	paidAt, _, err := calendar.ParseSpan("paid_at", calendar.Normalize(text), s.cfg.Zone)
	if err == nil && paidAt.After(now.Add(clockSlack)) {
		err = fault.Invalid("paid_at", "The payment cannot be in the future.")
	}
	return cmp.Or(paidAt, now), err
}

// offlineKey refuses a reference that has been used. It is compared without letter case,
// spaces or invisible characters, which differ each time that it is copied.
func (s *Service) offlineKey(ctx context.Context, r OfflineRequest) (idempotency.Key, error) {
	bare := strings.Join(strings.FieldsFunc(strings.ToUpper(r.Reference), func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }), "")
	if bare == "" {
		return "", fault.Invalid("reference", "reference is required.")
	}
	key := idempotency.Key(uuid.NewSHA1(uuid.Nil, []byte(payment.Offline+"/"+r.CourseID+"/"+bare)).String())
	first, used, err := mongodb.FindOne[Enrollment](ctx, s.enrollments, bson.M{"learner_id": r.LearnerID, "idempotency_key": key})
	if used {
		err = fault.New(fault.ReferenceUsed, "This reference has already been recorded for the learner and the course.").At("reference").About(first.ID)
	}
	return key, err
}

// forStaff rewords a refusal that speaks to the learner.
func forStaff(err error) error {
	refusal, ok := errors.AsType[*fault.Error](err)
	if !ok {
		return err
	}
	return fault.New(refusal.Code, "The learner has this course, or an unpaid order for it. Cancel an order first, or name timed access in renews.").About(refusal.EnrollmentID)
}
