package enrollment

import (
	"context"
	"strconv"

	"go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/payment"
	"github.com/sekali-dev/sekali/internal/voucher"
)

// Request is a learner's intent to buy a course.
type Request struct {
	LearnerID string
	Email     string
	// Phone, in E.164, asks for a WhatsApp receipt.
	Phone    string
	Key      idempotency.Key
	CourseID string
	// AmountCents is the total that the learner saw and agreed to.
	AmountCents int64
	VoucherCode string
	Method      gateway.Method
	// Replaces is the id of the learner's unpaid order that this one takes the place of.
	Replaces string
	// Renews is the id of the learner's enrollment whose timed access this one extends.
	Renews string
}

// The card token is left out because an app may tokenise again when it retries.
func (r Request) fingerprint() string {
	parts := []string{r.CourseID, strconv.FormatInt(r.AmountCents, 10), r.VoucherCode, string(r.Method.Type)}
	if r.Replaces != "" {
		parts = append(parts, r.Replaces)
	}
	if r.Renews != "" {
		parts = append(parts, "renews", r.Renews)
	}
	return idempotency.Fingerprint(parts...)
}

// EnrollLearner enrolls and charges once for each learner and key, however often
// and however concurrently it is called. Replayed is true for all but one call.
func (s *Service) EnrollLearner(ctx context.Context, r Request) (e *Enrollment, replayed bool, err error) {
	r.VoucherCode = voucher.NormalizeCode(r.VoucherCode)

	// 1. Look up the key before any business rule, which may have changed since.
	existing, err := s.findByKey(ctx, r.intent())
	if err != nil {
		return nil, false, err
	}
	if existing != nil {
		return s.replay(ctx, r, existing)
	}

	slot := s.Payments.SlotFor(r.Method, r.AmountCents)
	defer slot.Close()
	// From here on a client that hangs up must not leave the work half done.
	detached := context.WithoutCancel(ctx)

	// 2. Insert it as pending, in a transaction, under the unique index.
	inserted, err := s.insert(detached, &r, slot)

	// 3. Error 11000 means that a twin won, so its enrollment is the answer. A
	// refusal may be the twin's doing too: it may have taken the last seat.
	if mongo.IsDuplicateKeyError(err) || fault.CodeOf(err) != "" {
		return s.replayWinner(ctx, r, err)
	}
	if err != nil {
		return nil, false, err
	}

	// 4. Now that the record is committed, call the PaymentGateway with the same key.
	if inserted.Status != payment.Pending {
		return inserted, false, nil
	}
	return new(s.Payments.Charge(detached, *inserted)), false, nil
}

// replayWinner reads the twin's enrollment outside the aborted transaction. With
// no twin, the cause stands.
func (s *Service) replayWinner(ctx context.Context, r Request, cause error) (*Enrollment, bool, error) {
	wait, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	for attempt := 0; ; attempt++ {
		winner, err := s.findByKey(wait, r.intent())
		switch {
		case err != nil:
			return nil, false, err
		case winner != nil:
			return s.replay(ctx, r, winner)
		case !mongo.IsDuplicateKeyError(cause):
			return nil, false, cause
		}
		// The index sees a commit a moment before a majority read does.
		if mongodb.Backoff(wait, attempt) != nil {
			return nil, false, mongodb.ErrContended
		}
	}
}

// replay answers a repeated request with its enrollment as it stands now.
func (s *Service) replay(ctx context.Context, r Request, e *Enrollment) (*Enrollment, bool, error) {
	// Stored fingerprints leave out the bank and the wallet.
	if e.Fingerprint != r.fingerprint() || e.Charge.Method.Channel() != r.Method.Channel() {
		return nil, false, fault.New(fault.IdempotencyKeyReused,
			"This key was already used for another course, amount, voucher or way to pay, or to replace or renew another order.").At("idempotency_key").About(e.ID)
	}
	return new(s.Payments.AwaitOutcome(ctx, *e)), true, nil
}
