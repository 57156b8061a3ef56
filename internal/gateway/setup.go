package gateway

import (
	"context"

	"github.com/sekali-dev/sekali/internal/money"
)

// SetupFault is a provider's refusal of a call because of how the business's
// account or settings stand: a wrong key, a missing permission, a deactivated
// account, a method that is not activated. No payer can get round it.
//
// Wrapped in an error it leaves the outcome unknown, like any other error. Only
// in a report's Setup does it say that a charge or a refund was turned away.
type SetupFault struct {
	// Code is the provider's short code, or ours where it has none.
	Code string
	// Fix tells an operator what to do, in a sentence that names the setting or
	// the dashboard's page. It never quotes the provider, whose text can hold a key.
	Fix string
}

func (f *SetupFault) Error() string { return f.Code + ": " + f.Fix }

// Report is the answer of a Charge that the fault turned away.
func (f *SetupFault) Report() Report { return Report{Status: Declined, Reason: f.Code, Setup: f} }

// Examiner is a PaymentGateway whose account can be checked before anybody buys.
type Examiner interface {
	// Examine checks the key, its permissions and the adapter's settings. It
	// changes nothing at the provider.
	Examine(ctx context.Context) []Finding

	// Trials are the smallest order by each method that needs no card.
	Trials() []Trial
}

// Finding is the result of one check. It holds no secret.
type Finding struct {
	// Subject is what was checked, in a word or two: "key", "disputes".
	Subject string
	// Detail says what was found, for a check that passed: "accepted, in test mode".
	Detail string
	// Err fails the check. It wraps a SetupFault if the fix is known.
	Err error
}

// Trial is an order that can be opened and closed without moving money.
type Trial struct {
	Method Method
	Amount money.Money
}
