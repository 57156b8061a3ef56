package processor

import (
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/history"
	"github.com/sekali-dev/sekali/internal/payment"
)

// Resolve settles a flag in a record that the caller is about to save. Staff cannot
// call off what is on its way to the provider, so they are asked to wait for it.
func (r *Record) Resolve(resolution payment.Resolution, at history.Stamp) error {
	endsASend := resolution.Flag == payment.RefundUnresolved || resolution.Flag == payment.Unresolved && r.AwaitsMoney()
	if endsASend && r.Lease.Sending && r.Lease.Held(at.Time) {
		return fault.New(fault.Unavailable, "This is being sent to the provider right now. Look at it again shortly.").About(r.ID)
	}
	return r.Payment.Resolve(resolution, at)
}
