package providers

import (
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
)

func TestCardIsChargedOnce(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		order := shop.Card()
		e := s.Learner.Enroll(order).Paid(t)
		assert.True(t, e.Access)
		assert.Equal(t, new(testkit.Reference(e)), s.Read(e).ProviderReference)

		s.Notify()
		s.Wait()

		assert.Equal(t, e, s.Learner.Enroll(order).Paid(t))
		s.Expect(e, shop.Paid, shop.Price)
		assert.Equal(t, 1, s.Calls(sim.OpCharge))
		assert.NotContains(t, s.Log(), "tok_")
	})
}

func TestDeclineMovesNothingAndFreesTheSeat(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		for token, code := range map[string]string{sim.TokenDeclined: "payment_declined", sim.TokenInsufficientFunds: "insufficient_funds"} {
			order := testkit.CardOrder(token)
			problem := s.Learner.Enroll(order).Refused(t, http.StatusPaymentRequired, code)
			assert.Equal(t, sekali.RetryNewKey, problem.Retry)
			s.Learner.Enroll(order).Refused(t, http.StatusPaymentRequired, code)
			s.Expect(s.Read(sekali.Enrollment{ID: *problem.EnrollmentID}), shop.Failed)
		}
		assert.Empty(t, s.Simulator.Open(), "a declined payment can still be paid")
		assert.Equal(t, 2, s.Calls(sim.OpCharge))
		assert.Equal(t, shop.Seats, s.SeatsLeft())
	})
}

func TestEachMethodTellsThePayerWhatToDoAndIsThenPaid(t *testing.T) {
	type method struct {
		providers []string
		request   *sekali.PaymentMethod
		actions   []string
	}
	methods := []method{
		{shop.All, testkit.CardOrder(sim.TokenChallenge).PaymentMethod, []string{"redirect"}},
		{shop.All, nil, []string{"redirect"}},
		{shop.Indonesian, testkit.QRISOrder().PaymentMethod, []string{"qr_code"}},
		{shop.Indonesian, testkit.VirtualAccountOrder().PaymentMethod, []string{"virtual_account"}},
		{[]string{shop.Midtrans}, wallet("gopay"), []string{"deep_link"}},
		{[]string{shop.Xendit}, wallet("dana"), []string{"deep_link", "redirect"}},
	}
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		for _, m := range methods {
			if !slices.Contains(m.providers, s.Simulator.Name) {
				continue
			}
			order := testkit.Order()
			order.PaymentMethod = m.request
			e := s.Learner.Enroll(order).Pending(t)
			action := e.NextAction
			require.NotNil(t, action, m.actions)
			assert.Contains(t, m.actions, string(action.Type))
			assert.True(t, action.URL != nil || action.QrString != nil || action.AccountNumber != nil, "%s gives the payer nothing to use", action.Type)
			assert.Equal(t, e, s.Learner.Enroll(order).Pending(t))
			s.Expect(e, shop.Pending)

			s.Pay(e, sim.Payment{})
			s.Notify()

			s.Expect(e, shop.Paid, shop.Price)
			assert.Nil(t, s.Learner.Enroll(order).Paid(t).NextAction)
		}
	})
}

func wallet(name string) *sekali.PaymentMethod {
	return &sekali.PaymentMethod{Type: sekali.PaymentMethodTypeEwallet, Wallet: &name}
}

func TestHostedPageDenialThenSuccessIsPaid(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		e := s.Learner.Enroll(testkit.Order()).Pending(t)
		require.NoError(t, s.Simulator.Deny(testkit.Reference(e)))
		denial := s.Simulator.Webhooks()
		s.Simulator.Deliver(s.API, denial)
		s.Wait()
		s.Expect(e, shop.Pending)

		s.Pay(e, sim.Payment{})
		s.Notify()

		s.Expect(e, shop.Paid, shop.Price)
		assert.True(t, s.HasAccess())
	})
}

func TestWhatTheProviderCannotTakeIsRefusedWithNothingStored(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		order := shop.Card()
		byAnotherMethod := order
		byAnotherMethod.PaymentMethod = map[string]*sekali.PaymentMethod{
			shop.Midtrans: wallet("nopay"), shop.Xendit: wallet("nopay"), shop.Stripe: testkit.QRISOrder().PaymentMethod,
		}[s.Simulator.Name]
		s.Learner.Enroll(byAnotherMethod).Refused(t, http.StatusUnprocessableEntity, "validation_failed")

		// Rp20.000.000 is past the limit of QRIS, and Rp1 is below Stripe's minimum.
		terms, forAnotherAmount := testkit.Terms(), s.OpenOrder()
		terms.PriceCents = map[string]int64{shop.Midtrans: 2_000_000_100, shop.Xendit: 2_000_000_100, shop.Stripe: 100}[s.Simulator.Name]
		forAnotherAmount.CourseID, forAnotherAmount.AmountCents, forAnotherAmount.IdempotencyKey = "go-201", terms.PriceCents, order.IdempotencyKey
		s.API.Sell("go-201", terms)
		s.Learner.Enroll(forAnotherAmount).Refused(t, http.StatusUnprocessableEntity, "validation_failed")

		assert.Empty(t, s.Records())
		assert.Zero(t, s.Calls(sim.OpPrepare)+s.Calls(sim.OpCharge))
		s.Expect(s.Learner.Enroll(order).Paid(t), shop.Paid, shop.Price)
	})
}

func TestFreeCourseCallsNoProvider(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		terms, order := testkit.Terms(), testkit.Order()
		terms.PriceCents, terms.Seats, order.AmountCents = 0, new(int64(1)), 0
		s.API.Sell(testkit.CourseID, terms)

		e := s.Learner.Enroll(order).Paid(t)
		s.Wait()

		s.Expect(e, shop.Paid)
		assert.Zero(t, s.Calls(sim.OpCharge)+s.Calls(sim.OpLookup))
		assert.Zero(t, s.SeatsLeft())
	})
}

func TestLastSeatIsRefusedBeforeAnyCharge(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		s.Sell(1)
		buyers := []testkit.User{s.Learner, s.Another().As("learner-2")}

		replies := testkit.Race(2, func(i int) testkit.Reply { return buyers[i].Enroll(shop.Card()) })

		slices.SortFunc(replies, func(a, b testkit.Reply) int { return a.Status - b.Status })
		s.Expect(replies[0].Paid(t), shop.Paid, shop.Price)
		replies[1].Refused(t, http.StatusConflict, "course_full")
		assert.Equal(t, 1, s.Calls(sim.OpCharge))
	})
}

func TestPaymentStaysWithItsProviderWhenTheDefaultChanges(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		order := s.OpenOrder()
		e := s.Learner.Enroll(order).Pending(t)
		successor := s.AddSimulator(shop.All[(slices.Index(shop.All, s.Simulator.Name)+1)%len(shop.All)])
		s.API = s.Start(testkit.Through(successor, s.Simulator))
		s.Learner, s.Finance = s.API.As("learner-1"), s.API.As("finance-1", "finance")

		assert.Equal(t, e, s.Learner.Enroll(order).Pending(t))
		s.Pay(e, sim.Payment{})
		s.Notify()
		s.Wait()
		s.Refund(e, shop.Amount(shop.Part))
		s.Expect(e, shop.PartiallyRefunded, shop.Price, -shop.Part)
		assert.Zero(t, successor.Faults.Calls(sim.OpLookup))

		next := s.Learner.Enroll(shop.Card()).Paid(t)
		assert.Equal(t, []int64{shop.Price}, successor.Moved(testkit.Reference(next)))
	})
}
