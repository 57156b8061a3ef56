package contract

import (
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

func TestCardIsChargedOnce(t *testing.T) {
	on(t, all, func(t *testing.T, s *shop) {
		order := card()
		e := s.learner.Enroll(order).Paid(t)
		assert.True(t, e.Access)
		assert.Equal(t, new(reference(e)), s.read(e).ProviderReference)

		s.notify()
		s.wait()

		assert.Equal(t, e, s.learner.Enroll(order).Paid(t))
		s.expect(e, paid, price)
		assert.Equal(t, 1, s.calls(sim.OpCharge))
		assert.NotContains(t, s.Log(), "tok_")
	})
}

func TestDeclineMovesNothingAndFreesTheSeat(t *testing.T) {
	on(t, all, func(t *testing.T, s *shop) {
		for token, code := range map[string]string{sim.TokenDeclined: "payment_declined", sim.TokenInsufficientFunds: "insufficient_funds"} {
			order := testkit.CardOrder(token)
			problem := s.learner.Enroll(order).Refused(t, http.StatusPaymentRequired, code)
			assert.Equal(t, sekali.RetryNewKey, problem.Retry)
			s.learner.Enroll(order).Refused(t, http.StatusPaymentRequired, code)
			s.expect(s.read(sekali.Enrollment{ID: *problem.EnrollmentID}), failed)
		}
		assert.Empty(t, s.provider.Open(), "a declined payment can still be paid")
		assert.Equal(t, 2, s.calls(sim.OpCharge))
		assert.Equal(t, seats, s.seatsLeft())
	})
}

func TestEachMethodTellsThePayerWhatToDoAndIsThenPaid(t *testing.T) {
	type method struct {
		providers []string
		request   *sekali.PaymentMethod
		actions   []string
	}
	methods := []method{
		{all, testkit.CardOrder(sim.TokenChallenge).PaymentMethod, []string{"redirect"}},
		{all, nil, []string{"redirect"}},
		{indonesian, testkit.QRISOrder().PaymentMethod, []string{"qr_code"}},
		{indonesian, virtualAccount().PaymentMethod, []string{"virtual_account"}},
		{[]string{midtrans}, wallet("gopay"), []string{"deep_link"}},
		{[]string{xendit}, wallet("dana"), []string{"deep_link", "redirect"}},
	}
	on(t, all, func(t *testing.T, s *shop) {
		for _, m := range methods {
			if !slices.Contains(m.providers, s.provider.Name) {
				continue
			}
			order := testkit.Order()
			order.PaymentMethod = m.request
			e := s.learner.Enroll(order).Pending(t)
			action := e.NextAction
			require.NotNil(t, action, m.actions)
			assert.Contains(t, m.actions, string(action.Type))
			assert.True(t, action.URL != nil || action.QrString != nil || action.AccountNumber != nil, "%s gives the payer nothing to use", action.Type)
			assert.Equal(t, e, s.learner.Enroll(order).Pending(t))
			s.expect(e, pending)

			s.pay(e, sim.Payment{})
			s.notify()

			s.expect(e, paid, price)
			assert.Nil(t, s.learner.Enroll(order).Paid(t).NextAction)
		}
	})
}

func wallet(name string) *sekali.PaymentMethod {
	return &sekali.PaymentMethod{Type: sekali.PaymentMethodTypeEwallet, Wallet: &name}
}

func virtualAccount() sekali.EnrollmentRequest {
	order := testkit.Order()
	order.PaymentMethod = &sekali.PaymentMethod{Type: sekali.PaymentMethodTypeVirtualAccount, Bank: new("bca")}
	return order
}

func TestHostedPageDenialThenSuccessIsPaid(t *testing.T) {
	on(t, all, func(t *testing.T, s *shop) {
		e := s.learner.Enroll(testkit.Order()).Pending(t)
		require.NoError(t, s.provider.Deny(reference(e)))
		denial := s.provider.Webhooks()
		s.provider.Deliver(s.api, denial)
		s.wait()
		s.expect(e, pending)

		s.pay(e, sim.Payment{})
		s.notify()

		s.expect(e, paid, price)
		assert.True(t, s.hasAccess())
	})
}

func TestWhatTheProviderCannotTakeIsRefusedWithNothingStored(t *testing.T) {
	on(t, all, func(t *testing.T, s *shop) {
		order := card()
		byAnotherMethod := order
		byAnotherMethod.PaymentMethod = map[string]*sekali.PaymentMethod{
			midtrans: wallet("nopay"), xendit: wallet("nopay"), stripe: testkit.QRISOrder().PaymentMethod,
		}[s.provider.Name]
		s.learner.Enroll(byAnotherMethod).Refused(t, http.StatusUnprocessableEntity, "validation_failed")

		// Rp20.000.000 is past the limit of QRIS, and Rp1 is below Stripe's minimum.
		terms, forAnotherAmount := testkit.Terms(), s.openOrder()
		terms.PriceCents = map[string]int64{midtrans: 2_000_000_100, xendit: 2_000_000_100, stripe: 100}[s.provider.Name]
		forAnotherAmount.CourseID, forAnotherAmount.AmountCents, forAnotherAmount.IdempotencyKey = "go-201", terms.PriceCents, order.IdempotencyKey
		s.api.Sell("go-201", terms)
		s.learner.Enroll(forAnotherAmount).Refused(t, http.StatusUnprocessableEntity, "validation_failed")

		assert.Empty(t, s.Records())
		assert.Zero(t, s.calls(sim.OpPrepare)+s.calls(sim.OpCharge))
		s.expect(s.learner.Enroll(order).Paid(t), paid, price)
	})
}

func TestFreeCourseCallsNoProvider(t *testing.T) {
	on(t, anyOne, func(t *testing.T, s *shop) {
		terms, order := testkit.Terms(), testkit.Order()
		terms.PriceCents, terms.Seats, order.AmountCents = 0, new(int64(1)), 0
		s.api.Sell(testkit.CourseID, terms)

		e := s.learner.Enroll(order).Paid(t)
		s.wait()

		s.expect(e, paid)
		assert.Zero(t, s.calls(sim.OpCharge)+s.calls(sim.OpLookup))
		assert.Zero(t, s.seatsLeft())
	})
}

func TestLastSeatIsRefusedBeforeAnyCharge(t *testing.T) {
	on(t, anyOne, func(t *testing.T, s *shop) {
		s.sell(1)
		buyers := []testkit.User{s.learner, s.another().As("learner-2")}

		replies := testkit.Race(2, func(i int) testkit.Reply { return buyers[i].Enroll(card()) })

		slices.SortFunc(replies, func(a, b testkit.Reply) int { return a.Status - b.Status })
		s.expect(replies[0].Paid(t), paid, price)
		replies[1].Refused(t, http.StatusConflict, "course_full")
		assert.Equal(t, 1, s.calls(sim.OpCharge))
	})
}

func TestPaymentStaysWithItsProviderWhenTheDefaultChanges(t *testing.T) {
	on(t, all, func(t *testing.T, s *shop) {
		order := s.openOrder()
		e := s.learner.Enroll(order).Pending(t)
		successor := s.simulate(all[(slices.Index(all, s.provider.Name)+1)%len(all)])
		s.api = s.Start(testkit.Through(successor, s.provider))
		s.learner, s.finance = s.api.As("learner-1"), s.api.As("finance-1", "finance")

		assert.Equal(t, e, s.learner.Enroll(order).Pending(t))
		s.pay(e, sim.Payment{})
		s.notify()
		s.wait()
		s.refund(e, amount(part))
		s.expect(e, partiallyRefunded, price, -part)
		assert.Zero(t, successor.Faults.Calls(sim.OpLookup))

		next := s.learner.Enroll(card()).Paid(t)
		assert.Equal(t, []int64{price}, successor.Moved(reference(next)))
	})
}
