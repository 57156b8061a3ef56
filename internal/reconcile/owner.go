package reconcile

import (
	"cmp"
	"context"
	"slices"

	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/payment"
)

// owners are payments by each name that their provider has for them.
type owners map[string]*payment.Payment

// of prefers our own reference to the provider's ids. It is nil for another shop's line.
func (o owners) of(line gateway.Line) *payment.Payment {
	return cmp.Or(o[line.Reference], o[line.PaymentID], o[line.SumID])
}

// findOwners adds the payments of the lines that have none yet.
func (st *step) findOwners(ctx context.Context, known owners, lines []gateway.Line) error {
	for _, namesOf := range []func(gateway.Line) []string{
		func(l gateway.Line) []string { return []string{l.Reference} },
		func(l gateway.Line) []string { return []string{l.PaymentID, l.SumID} },
	} {
		var names []string
		for _, line := range lines {
			if known.of(line) == nil {
				names = append(names, namesOf(line)...)
			}
		}
		found, err := st.cfg.Enrollments.FindMoney(ctx, st.work.Provider, slices.DeleteFunc(names, func(name string) bool { return name == "" }))
		if err != nil {
			return err
		}
		for i := range found {
			known.add(&found[i])
		}
	}
	return nil
}

func (o owners) add(p *payment.Payment) {
	for _, name := range p.Charge.KnownAs {
		o[name] = p
	}
}

// trace gives each refund and reversal of ours its order's reference, so that it is
// matched together with the order's other lines. It returns the lines that it got to,
// which are at least one unless there is an error.
func (st *step) trace(ctx context.Context, tracer gateway.Tracer, lines []gateway.Line) ([]gateway.Line, error) {
	isPayment := func(l gateway.Line) bool { return l.Kind == gateway.LinePayment }
	known := owners{}
	if err := st.findOwners(ctx, known, slices.DeleteFunc(slices.Clone(lines), isPayment)); err != nil {
		return nil, err
	}
	for i, line := range lines {
		switch p := known.of(line); {
		case isPayment(line), p == nil && line.Fate != "":
		case p != nil:
			lines[i].Reference = p.Charge.Reference
		case i > 0 && !st.mayCall():
			return lines[:i], nil
		default:
			err := st.call(ctx, func(ctx context.Context) (err error) {
				lines[i], err = tracer.Trace(ctx, line)
				return providerFault(err)
			})
			if err != nil {
				return lines[:i], err
			}
		}
	}
	return lines, nil
}
