package reconcile

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/sekali-dev/sekali/internal/calendar"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/history"
	"github.com/sekali-dev/sekali/internal/payment"
)

// maxInquiries bounds the lookups that one order's lines cause.
const maxInquiries = 8

// order is a payment, and how its lines stand against it.
type order struct {
	payment.Payment
	pairs []pair
	// recordedBefore is how many movements it had before the provider was asked.
	recordedBefore int
	// unanswered is why asking may have recorded less than there is.
	unanswered string
	// unproven are transactions that the provider shows as paid, without saying for what.
	unproven []string
}

func (st *step) window(p payment.Payment, m payment.Movement) calendar.Period {
	_, exported := st.provider.(gateway.Exporter)
	return listingWindow(p, m, exported, st.work.ByOrderDay)
}

func (st *step) pairUp(p payment.Payment, lines []gateway.Line, asked bool) []pair {
	window := func(m payment.Movement) calendar.Period { return st.window(p, m) }
	return pairing{Payment: p, period: st.work.Period, window: window, asked: asked}.pairUp(lines)
}

// repair pairs a payment's lines, and asks the provider about those that it lacks. It
// returns errMustWait if that has to be done later.
func (st *step) repair(ctx context.Context, p payment.Payment, lines []gateway.Line) (order, error) {
	o := order{Payment: p, pairs: st.pairUp(p, lines, false), recordedBefore: len(p.Movements)}
	if !slices.ContainsFunc(o.pairs, pair.lacks) {
		return o, nil
	}
	if !st.mayCall() {
		return o, errMustWait
	}
	for asked := map[gateway.Notice]bool{}; len(asked) < maxInquiries; o.pairs = st.pairUp(o.Payment, lines, false) {
		i := slices.IndexFunc(o.pairs, func(pr pair) bool { return pr.lacks() && !asked[noticeOf(pr.missing)] })
		if i < 0 {
			break
		}
		asked[noticeOf(o.pairs[i].missing)] = true
		if err := st.inquire(ctx, &o, o.pairs[i].missing); err != nil {
			return o, err
		}
	}
	o.pairs = st.pairUp(o.Payment, lines, true)
	return o, nil
}

// inquire has the provider asked about a line, and brings the order up to date.
func (st *step) inquire(ctx context.Context, o *order, line gateway.Line) error {
	e, err := st.cfg.Enrollments.Get(ctx, o.ID)
	if err != nil {
		return err
	}
	notice := noticeOf(line)
	notice.Reference = e.Charge.Reference
	// Only a signed notification leaves a lead. Its signature does not cover the id, so
	// neither it nor a file counts alone.
	if line.Kind == gateway.LinePayment && slices.Contains(e.Leads, line.SumID) {
		notice.SignedCents = line.Amount.Cents
	}
	cause := history.Stamp{Time: st.cfg.Now(), By: history.System}.Event("found_by_reconciliation", st.turn.ID)
	var unproven []string
	err = st.call(ctx, func(ctx context.Context) (err error) {
		e, unproven, err = st.cfg.Enrollments.Payments.Inquire(ctx, e, notice, cause)
		return err
	})
	o.Payment, o.unproven = e.Payment, append(o.unproven, unproven...)
	switch refusal, refused := errors.AsType[*fault.Error](err); {
	case !refused:
		return err
	case st.cfg.Enrollments.Payments.Budget(st.work.Provider).Paused():
		// Being told to slow down says nothing of the order.
		return errMustWait
	default:
		o.unanswered = refusal.Message
		return nil
	}
}

// noticeOf is the prompt that a line makes.
func noticeOf(line gateway.Line) gateway.Notice {
	notice := gateway.Notice{ProviderID: line.PaymentID, Outflow: line.Kind != gateway.LinePayment || line.Fate != ""}
	switch line.Kind {
	case gateway.LinePayment:
		notice.ProviderID = cmp.Or(line.SumID, line.PaymentID)
	case gateway.LineRefund, gateway.LineRefundReturned:
		notice.RefundID = line.SumID
	}
	return notice
}
