// Package gateway is what Sekali needs from a payment provider.
//
// An adapter keeps no state and touches no database. It returns a Report only
// for what the provider said for certain. Any error means that the outcome is
// unknown: money may have moved. Errors are logged, so they never hold a
// credential or a card token.
package gateway

import (
	"context"

	"github.com/sekali-dev/sekali/internal/money"
)

// PaymentGateway collects payments through one provider.
type PaymentGateway interface {
	// Name is stored with each payment, which stays with this provider for good.
	Name() string

	// Check refuses, with a fault.Invalid, a method or an amount that the
	// provider cannot take. It makes no network call.
	Check(method Method, amount money.Money) error

	// Charge sends the payment once, with no retry of its own. A refusal that
	// certainly moved no money, and never will, is a Declined report.
	Charge(ctx context.Context, payment Payment) (Report, error)

	// Lookup asks for the payment's present state and changes nothing.
	Lookup(ctx context.Context, payment Payment) (Report, error)

	// Cancel stops an unpaid payment from being paid and reports the state it
	// is in afterwards, which is Paid if the payer was quicker.
	Cancel(ctx context.Context, payment Payment) (Report, error)

	// Deduplicates says whether a second Charge of a payment that Lookup cannot
	// find is certain not to collect twice, even if the first is still on its way.
	Deduplicates(payment Payment) bool
}
