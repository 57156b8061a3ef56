package payment

import (
	"slices"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/history"
)

// Resolution is staff's word on one flag.
type Resolution struct {
	Flag   history.Reason
	Reason string
	// The rest is for RefundUnresolved: what the provider's dashboard shows.
	RefundID, ProviderRefundID string
	RefundStatus               gateway.RefundStatus
}

// Resolved reports whether staff have ever resolved the flag.
func (p Payment) Resolved(reason history.Reason) bool { return p.History.Has(resolution(reason)) }

func resolution(reason history.Reason) string { return string(reason) + "_resolved" }

// Resolve settles a flag on a person's word, which never outranks the provider's:
// money that it reports later is still recorded.
func (p *Payment) Resolve(r Resolution, at history.Stamp) error {
	if !p.Flags.Has(r.Flag) {
		return fault.New(fault.NotApplicable, "This enrollment has no %s flag.", r.Flag).About(p.ID)
	}
	p.History.Note(at, resolution(r.Flag), r.Reason)
	switch r.Flag {
	case Unresolved:
		p.dismissDoubts()
	case RefundDue:
		p.DuplicateOf = ""
	}
	switch {
	case r.Flag == RefundUnresolved:
		// The flag goes with the last pending refund.
		return p.resolveRefund(r, at)
	case r.Flag == Unresolved && p.AwaitsMoney(), r.Flag == AmountMismatch && p.Status == Pending:
		// Left pending, it would hold what it reserves for ever with nobody told.
		p.Charge.ClosedAt = at.Time
		p.end(Cancelled, at, "")
	}
	p.Flags.Clear(r.Flag)
	return nil
}

func (p *Payment) resolveRefund(r Resolution, at history.Stamp) error {
	refund := p.RefundByID(r.RefundID)
	if refund == nil || !refund.pending() {
		return fault.Invalid("refund_id", "This enrollment has no pending refund of that id.")
	}
	acknowledged := refund.ProviderID != ""
	taken := p.refund(func(other Refund) bool {
		return other.ID != refund.ID && other.ProviderID != "" && other.ProviderID == r.ProviderRefundID &&
			// One first seen at the provider may be this very refund.
			(other.Reference != "" || other.Amount != refund.Amount)
	})
	switch {
	case acknowledged && r.RefundStatus == gateway.RefundFailed:
		// Calling it failed would free its amount for a second refund.
		return fault.New(fault.NotApplicable, "The provider has this refund and may still pay it. Have it stopped there, then recheck.").About(p.ID)
	case acknowledged && r.ProviderRefundID != refund.ProviderID:
		return fault.Invalid("provider_refund_id", "The provider knows this refund as %s.", refund.ProviderID)
	case taken != nil:
		return fault.Invalid("provider_refund_id", "That id belongs to refund %s.", taken.ID)
	case slices.Contains(p.Charge.KnownAs, r.ProviderRefundID) && p.refund(func(other Refund) bool { return other.ProviderID == r.ProviderRefundID }) == nil:
		// Under the wrong id, the refund would be counted again when its webhook comes.
		return fault.Invalid("provider_refund_id", "That id is the payment's. Give the refund's own.")
	}
	p.ApplyRefund(gateway.RefundReport{ID: r.ProviderRefundID, Reference: refund.Reference, Status: r.RefundStatus, Reason: "resolved_by_staff"}, at)
	return nil
}
