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
	"github.com/sekali-dev/sekali/internal/journal"
	"github.com/sekali-dev/sekali/internal/payment"
)

// maxInquiries bounds the lookups that one order's lines cause.
const maxInquiries = 8

func (pr pair) lacks() bool { return pr.verdict == lacking }

func (st *step) window(p payment.Payment, m payment.Movement) calendar.Period {
	_, exported := st.provider.(gateway.Exporter)
	return listingWindow(p, m, exported, st.work.ByOrderDay)
}

func (st *step) pairUp(p payment.Payment, lines []gateway.Line, asked bool) []pair {
	window := func(m payment.Movement) calendar.Period { return st.window(p, m) }
	return pairing{Payment: p, period: st.work.Period, window: window, asked: asked}.pairUp(lines)
}

// repair asks the provider about the lines that a payment lacks, and notes how each
// line came out.
func (st *step) repair(ctx context.Context, p *payment.Payment, lines []gateway.Line, pairs []pair) error {
	recordedBefore, unanswered := len(p.Movements), ""
	var asked []gateway.Line
	for len(asked) < maxInquiries {
		i := slices.IndexFunc(pairs, func(pr pair) bool {
			return pr.lacks() && !slices.ContainsFunc(asked, func(l gateway.Line) bool { return noticeOf(l) == noticeOf(pr.missing) })
		})
		if i < 0 {
			break
		}
		var err error
		asked = append(asked, pairs[i].missing)
		if unanswered, err = st.inquire(ctx, p, pairs[i].missing); err != nil {
			return err
		}
		pairs = st.pairUp(*p, lines, false)
	}
	if len(asked) > 0 {
		pairs = st.pairUp(*p, lines, true)
	}
	seen := map[string]int{}
	for _, pr := range pairs {
		st.list(*p, pr)
		switch {
		case pr.verdict == idle:
			continue
		case pr.verdict != agreed:
			d := st.differenceOf(*p, pr, unanswered)
			// Lines that are alike in every way are still different sums.
			d.Key, seen[d.Key] = keyOf(d.Key, seen[d.Key]), seen[d.Key]+1
			st.found = append(st.found, d)
		case slices.ContainsFunc(pr.movements, func(at int) bool { return at >= recordedBefore }):
			st.work.Repaired++
		default:
			st.work.Matched++
		}
		st.work.addToTotals(pr.line)
	}
	return nil
}

// list notes the movements that a line accounts for. Its fee goes to the first.
func (st *step) list(p payment.Payment, pr pair) {
	for i, at := range pr.movements {
		listed := journal.Listed{RowID: journal.RowID(p.ID, at)}
		if i == 0 && pr.line.Settlement != nil {
			listed.Fee = &pr.line.Settlement.Fee
		}
		st.listed = append(st.listed, listed)
	}
}

// inquire has the provider asked about a line, and brings p up to date. Unanswered is
// why that may have recorded less than there is.
func (st *step) inquire(ctx context.Context, p *payment.Payment, line gateway.Line) (unanswered string, err error) {
	e, err := st.cfg.Enrollments.Get(ctx, p.ID)
	if err != nil {
		return "", err
	}
	notice := noticeOf(line)
	notice.Reference = e.Charge.Reference
	// Only a signed notification leaves a lead.
	if line.Kind == gateway.LinePayment && slices.Contains(e.Leads, line.SumID) {
		notice.SignedCents = line.Amount.Cents
	}
	cause := history.Stamp{Time: st.cfg.Now(), By: history.System}.Event("found_by_reconciliation", st.turn.ID)
	err = st.call(ctx, func(ctx context.Context) (err error) {
		e, err = st.cfg.Enrollments.Payments.Inquire(ctx, e, notice, cause)
		return err
	})
	*p = e.Payment
	refusal, refused := errors.AsType[*fault.Error](err)
	// Being told to slow down says nothing of the order, so the step is done again.
	if !refused || st.cfg.Enrollments.Payments.Budget(st.work.Provider).Paused() {
		return "", err
	}
	return refusal.Message, nil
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
