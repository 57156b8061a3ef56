package chaos

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sekali-dev/sekali/internal/dev/sim/xenditsim"
)

func TestAFlagMayStayOnlyForWhatNeverReachedXendit(t *testing.T) {
	pending := []refundDoc{{Reference: "r1", Status: "pending"}}
	for name, c := range map[string]struct {
		flag, gateway, method string
		refunds               []refundDoc
		held                  xenditsim.Holding
		excuse                string
	}{
		"a lost card":             {flag: "unresolved", gateway: "xendit", method: byCard, excuse: cardNeverArrived},
		"a card that arrived":     {flag: "unresolved", gateway: "xendit", method: byCard, held: xenditsim.Holding{Orders: 1}},
		"a code that nobody saw":  {flag: "unresolved", gateway: "xendit", method: byQRIS},
		"a card to send again":    {flag: "unresolved", gateway: "stripe", method: byCard},
		"a lost refund":           {flag: "refund_unresolved", gateway: "xendit", refunds: pending, held: xenditsim.Holding{Refunds: []string{"r0"}}, excuse: refundNeverArrived},
		"a refund that arrived":   {flag: "refund_unresolved", gateway: "xendit", refunds: pending, held: xenditsim.Holding{Refunds: []string{"r1"}}},
		"a refund to send again":  {flag: "refund_unresolved", gateway: "midtrans", refunds: pending},
		"a refund that has ended": {flag: "refund_unresolved", gateway: "xendit"},
	} {
		ev := sound()
		e := &ev.enrollments[0]
		e.Flags, e.Payment.Gateway, e.Payment.Method.Type, e.Refunds = []flagDoc{{c.flag}}, c.gateway, c.method, c.refunds
		ev.atXendit = func(string) xenditsim.Holding { return c.held }

		checked := check(ev)

		assert.Len(t, checked.broke(leftUnresolved), oneIf(c.excuse == ""), name)
		assert.Equal(t, oneIf(c.excuse != ""), checked.unanswerable[c.excuse], name)
	}
}

func (c *checker) broke(rule string) []violation {
	return where(c.violations, func(v violation) bool { return v.Rule == rule })
}
