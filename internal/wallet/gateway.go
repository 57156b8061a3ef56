package wallet

import (
	"context"
	"slices"
	"time"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/money"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// GatewayName is stored with each payment made from a balance.
const GatewayName = "balance"

// Gateway presents the ledger as a payment provider, so that paying by balance is
// committed, charged, recorded and recovered by the same steps as any payment.
func (l *Ledger) Gateway() gateway.PaymentGateway { return balanceGateway{l} }

type balanceGateway struct{ ledger *Ledger }

func (balanceGateway) Name() string { return GatewayName }

func (balanceGateway) Check(method gateway.Method, amount money.Money) error {
	switch {
	case method.Type != gateway.Balance:
		return fault.Invalid("payment_method.type", "A wallet pays only by balance.")
	case amount.Currency != money.IDR:
		return fault.Invalid("payment_method.type", "A balance is in IDR and cannot pay a price in %s.", amount.Currency)
	}
	return nil
}

func (balanceGateway) CheckRefund(gateway.Payment, gateway.Refund) error { return nil }

// A reference has one posting for ever, by a unique index.
func (balanceGateway) Deduplicates(gateway.Payment) bool     { return true }
func (balanceGateway) DeduplicatesRefund(time.Duration) bool { return true }

func (g balanceGateway) Charge(ctx context.Context, payment gateway.Payment) (gateway.Report, error) {
	return g.decide(ctx, payment, func(b *batch, before gateway.Report) (err error) {
		if before.Status == gateway.NotFound {
			_, err = b.post(postingFor(payment, Purchase, payment.Reference(), payment.Amount), b.open(payment.LearnerID), nil)
		}
		return err
	})
}

// Cancel takes the purchase's place, so that a charge still on its way moves nothing.
func (g balanceGateway) Cancel(ctx context.Context, payment gateway.Payment) (gateway.Report, error) {
	return g.decide(ctx, payment, func(b *batch, before gateway.Report) error {
		if before.Status == gateway.NotFound {
			p := postingFor(payment, Purchase, payment.Reference(), payment.Amount)
			p.Refused = refusedAsCancelled
			b.append(p)
		}
		return nil
	})
}

// Refund keeps a purchase's refunds within its amount. They all write the same
// wallet, so two cannot both count on what is left.
func (g balanceGateway) Refund(ctx context.Context, payment gateway.Payment, refund gateway.Refund) (gateway.RefundReport, error) {
	isThis := func(r gateway.RefundReport) bool { return r.Reference == refund.Reference }
	after, err := g.decide(ctx, payment, func(b *batch, before gateway.Report) (err error) {
		if !slices.ContainsFunc(before.Refunds, isThis) && refund.Amount.Cents <= unrefunded(before) {
			_, err = b.post(postingFor(payment, Refund, refund.Reference, refund.Amount), nil, b.open(payment.LearnerID))
		}
		return err
	})
	if err != nil {
		return gateway.RefundReport{}, err
	}
	if i := slices.IndexFunc(after.Refunds, isThis); i >= 0 {
		return after.Refunds[i], nil
	}
	return gateway.RefundReport{Status: gateway.RefundFailed, Reference: refund.Reference, Reason: "exceeds_payment"}, nil
}

// decide lets post add to a payment's postings, and reports on them as they then are.
func (g balanceGateway) decide(ctx context.Context, payment gateway.Payment, post func(b *batch, before gateway.Report) error) (gateway.Report, error) {
	caller := callerOf(payment)
	result, err := g.ledger.place(ctx, order{Caller: caller, owners: []string{caller.Owner}, decide: func(b *batch) outcome {
		if err := post(b, reportOf(b.postings[caller])); err != nil {
			return outcome{err: err}
		}
		return outcome{report: reportOf(b.postings[caller])}
	}})
	return result.report, err
}

func (g balanceGateway) Lookup(ctx context.Context, payment gateway.Payment) (gateway.Report, error) {
	postings, err := mongodb.FindAll[Posting](ctx, g.ledger.postings, callerOf(payment))
	if err != nil {
		return gateway.Report{}, err
	}
	return reportOf(postings), nil
}

func callerOf(payment gateway.Payment) idempotency.Caller {
	return idempotency.Caller{Owner: payment.LearnerID, Key: payment.Key}
}

func postingFor(payment gateway.Payment, kind Kind, reference string, amount money.Money) Posting {
	return Posting{Caller: callerOf(payment), Reference: reference, Kind: kind, Amount: amount, Notes: payment.Description}
}

// reportOf reads one payment's postings as a provider's report.
func reportOf(postings []Posting) gateway.Report {
	report := gateway.Report{Status: gateway.NotFound}
	for _, p := range postings {
		if p.Reference == "" {
			// The learner has used the same key for a transfer.
			continue
		}
		if p.Kind == Refund {
			report.Refunds = append(report.Refunds, refundReportOf(p))
			continue
		}
		report.ProviderID = p.ID
		switch p.Refused {
		case refusedForFunds:
			report.Status, report.InsufficientFunds, report.Reason = gateway.Declined, true, p.Refused
		case refusedAsCancelled:
			report.Status = gateway.Closed
		default:
			report.Status, report.Receipts = gateway.Paid, []gateway.Receipt{{ID: p.ID, Amount: p.Amount, At: p.CreatedAt, Channel: string(gateway.Balance)}}
		}
	}
	return report
}

func refundReportOf(p Posting) gateway.RefundReport {
	return gateway.RefundReport{Status: gateway.RefundSucceeded, ID: p.ID, Reference: p.Reference, Amount: p.Amount, At: p.CreatedAt}
}

func unrefunded(report gateway.Report) (cents int64) {
	for _, receipt := range report.Receipts {
		cents += receipt.Amount.Cents
	}
	for _, refund := range report.Refunds {
		cents -= refund.Amount.Cents
	}
	return cents
}
