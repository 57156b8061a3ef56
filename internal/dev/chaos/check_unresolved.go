package chaos

import "slices"

// Why a flag may stay. Xendit does not deduplicate, so nothing is sent to it twice, and its
// lists may lag, so their silence proves nothing. Every other provider can be sent it again.
const (
	cardNeverArrived   = "cards that never reached Xendit or were turned away unheard"
	refundNeverArrived = "refunds that never reached Xendit or were turned away unheard"
)

// unresolved requires that staff are left only with what the provider cannot answer.
func (c *checker) unresolved(e enrollmentDoc) {
	atXendit := e.Payment.Gateway == "xendit"
	excuse := func(unanswerable bool, reason, what string) {
		c.unless(unanswerable, leftUnresolved, "%s of %v", what, e)
		if unanswerable {
			c.unanswerable[reason]++
		}
	}
	if e.flagged("unresolved") {
		excuse(atXendit && e.Payment.Method.Type == byCard && c.atXendit(reference(e.Learner, e.Key)).Orders == 0, cardNeverArrived, "the payment")
	}
	if e.flagged("refund_unresolved") {
		pending := where(e.Refunds, func(r refundDoc) bool { return r.Status == "pending" })
		arrived := func(r refundDoc) bool {
			return slices.Contains(c.atXendit(reference(e.Learner, e.Key)).Refunds, r.Reference)
		}
		excuse(atXendit && len(pending) > 0 && !slices.ContainsFunc(pending, arrived), refundNeverArrived, "a refund")
	}
}
