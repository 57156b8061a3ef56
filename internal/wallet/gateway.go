package wallet

import (
	"context"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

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
	return g.decide(ctx, payment, func(ctx context.Context, p Posting) (Posting, error) {
		payer, err := g.ledger.open(ctx, payment.LearnerID)
		if err != nil {
			return p, err
		}
		return g.ledger.post(ctx, p, payer, Wallet{})
	})
}

// Cancel takes the purchase's place, so that a charge still on its way moves nothing.
func (g balanceGateway) Cancel(ctx context.Context, payment gateway.Payment) (gateway.Report, error) {
	return g.decide(ctx, payment, func(ctx context.Context, p Posting) (Posting, error) {
		p.Refused, p.CreatedAt = refusedAsCancelled, g.ledger.now()
		return p, insert(ctx, g.ledger.postings, p)
	})
}

// decide has store write the payment's purchase, unless it has one already.
func (g balanceGateway) decide(ctx context.Context, payment gateway.Payment, store func(context.Context, Posting) (Posting, error)) (report gateway.Report, err error) {
	err = g.ledger.db.Transact(ctx, func(ctx context.Context) (err error) {
		if report, err = g.Lookup(ctx, payment); err != nil || report.Status != gateway.NotFound {
			return err
		}
		purchase, err := store(ctx, postingFor(payment, Purchase, payment.Reference(), payment.Amount))
		report = reportOf([]Posting{purchase})
		return err
	})
	if err != nil {
		return gateway.Report{}, err
	}
	return report, nil
}

func (g balanceGateway) Lookup(ctx context.Context, payment gateway.Payment) (gateway.Report, error) {
	// The learner may have used the same key for a transfer, which has no reference.
	postings, err := mongodb.FindAll[Posting](ctx, g.ledger.postings,
		bson.M{"owner": payment.LearnerID, "idempotency_key": payment.Key, "reference": bson.M{"$gt": ""}})
	if err != nil {
		return gateway.Report{}, err
	}
	return reportOf(postings), nil
}

// Refund keeps a purchase's refunds within its amount. They all write the same
// wallet, so two cannot both count on what is left.
func (g balanceGateway) Refund(ctx context.Context, payment gateway.Payment, refund gateway.Refund) (report gateway.RefundReport, err error) {
	err = g.ledger.db.Transact(ctx, func(ctx context.Context) error {
		paid, err := g.Lookup(ctx, payment)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(paid.Refunds, func(r gateway.RefundReport) bool { return r.Reference == refund.Reference }); i >= 0 {
			report = paid.Refunds[i]
			return nil
		}
		if refund.Amount.Cents > unrefunded(paid) {
			report = gateway.RefundReport{Status: gateway.RefundFailed, Reference: refund.Reference, Reason: "exceeds_payment"}
			return nil
		}
		payer, err := g.ledger.open(ctx, payment.LearnerID)
		if err != nil {
			return err
		}
		p, err := g.ledger.post(ctx, postingFor(payment, Refund, refund.Reference, refund.Amount), Wallet{}, payer)
		report = refundReportOf(p)
		return err
	})
	if err != nil {
		return gateway.RefundReport{}, err
	}
	return report, nil
}

func postingFor(payment gateway.Payment, kind Kind, reference string, amount money.Money) Posting {
	return Posting{
		ID: mongodb.NewID(), Caller: idempotency.Caller{Owner: payment.LearnerID, Key: payment.Key},
		Reference: reference, Kind: kind, Amount: amount, Notes: payment.Description,
	}
}

// reportOf reads one payment's postings as a provider's report.
func reportOf(postings []Posting) gateway.Report {
	report := gateway.Report{Status: gateway.NotFound}
	for _, p := range postings {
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
