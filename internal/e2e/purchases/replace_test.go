package purchases

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
)

func TestReplacementTakesTheLastSeatAndTheOnlyUse(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		scarce(s)
		page := s.Learner.Enroll(halved(testkit.Order())).Pending(t)
		problem := conflict(t, s.Learner.Enroll(halved(s.OpenOrder())), "already_enrolled", page)
		assert.Regexp(t, "unpaid.*replaces", problem.Detail)

		request := replacing(page, halved(s.OpenOrder()))
		second := s.Learner.Enroll(request).Pending(t)

		s.Expect(page, shop.Cancelled)
		requirePayable(s, second)
		assert.Equal(t, &page.ID, second.Replaces)
		assert.Equal(t, &second.ID, s.Read(page).ReplacedBy)
		s.RequireCleanAudit()

		third := s.Learner.Enroll(replacing(second, halved(shop.Card()))).Paid(t)

		requirePayable(s)
		s.Expect(third, shop.Paid, half)
		assert.Empty(t, s.Flags(third))
		replay := s.Learner.Enroll(request)
		assert.True(t, replay.Replayed())
		assert.Equal(t, second.ID, testkit.Expect[sekali.Enrollment](t, replay, http.StatusCreated).ID)
		assert.Equal(t, 1, uses(s, code))
	})
}

func TestVirtualAccountIsReplacedByQRIS(t *testing.T) {
	shop.On(t, shop.Indonesian, func(t *testing.T, s *shop.Shop) {
		account := s.Learner.Enroll(testkit.VirtualAccountOrder()).Pending(t)
		request := testkit.QRISOrder()
		request.Replaces = new(" " + strings.ToUpper(account.ID) + "\n")

		qris := s.Learner.Enroll(request).Pending(t)

		require.ErrorIs(t, s.Simulator.Pay(testkit.Reference(account), sim.Payment{}), sim.ErrWrongState)
		pay(s, qris)
		s.Expect(qris, shop.Paid, shop.Price)
		assert.Equal(t, shop.Seats-1, s.SeatsLeft())
	})
}

func TestOrderThatEndedUnpaidIsReplacedLikeANewSale(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		s.Sell(1)
		expired := s.Open()
		s.PassDeadline(expired)
		declined := s.Learner.Enroll(replacing(expired, testkit.CardOrder(sim.TokenDeclined))).Refused(t, http.StatusPaymentRequired, "payment_declined")
		failed := sekali.Enrollment{ID: *declined.EnrollmentID}
		rival := s.API.As("learner-2")
		held := rival.Enroll(s.OpenOrder()).Pending(t)

		request := replacing(failed, shop.Card())
		s.Learner.Enroll(request).Refused(t, http.StatusConflict, "course_full")
		testkit.OK[sekali.Enrollment](t, rival.Cancel(held.ID))

		s.Learner.Enroll(request).Paid(t)
		s.Expect(expired, shop.Expired)
	})
}

func TestOrderThatTurnsOutPaidIsNotReplaced(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		before, during := s.Open(), s.API.As("learner-2").Enroll(s.OpenOrder()).Pending(t)
		s.Pay(before, sim.Payment{})
		s.Simulator.Faults.Next(sim.OpCancel, sim.Fault{Before: func() { assert.NoError(t, s.Simulator.Pay(testkit.Reference(during), sim.Payment{})) }})

		for _, e := range []sekali.Enrollment{before, during, before} {
			conflict(t, s.API.As(e.LearnerID).Enroll(replacing(e, shop.Card())), "already_enrolled", e)
			s.Expect(e, shop.Paid, shop.Price)
		}
		assert.Len(t, s.Records(), 2)
	})
}

func TestOrderIsReplacedOnce(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		old := s.Open()
		request := replacing(old, s.OpenOrder())
		successor := s.Learner.Enroll(request).Pending(t)

		conflict(t, s.Learner.Enroll(replacing(old, shop.Card())), "already_replaced", successor)

		requirePayable(s, successor)
		for _, other := range []*string{nil, &successor.ID} {
			request.Replaces = other
			s.Learner.Enroll(request).Refused(t, http.StatusUnprocessableEntity, "idempotency_key_reused")
		}
		assert.Len(t, s.Records(), 2)
	})
}

func TestNothingOpensUntilTheOldOrderIsCertainlyClosed(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		scarce(s)
		old := s.Learner.Enroll(halved(s.OpenOrder())).Pending(t)
		request, mend := replacing(old, halved(s.OpenOrder())), silence(s, sim.OpCancel)

		s.Learner.Enroll(request).Unavailable(t)
		requirePayable(s, old)
		require.Len(t, s.Records(), 1)

		// The worker closes it before the retry comes, and the seat still waits.
		mend()
		s.API.WorkAfter(testkit.Lease)
		s.Expect(old, shop.Cancelled)
		s.API.As("learner-2").Enroll(shop.Card()).Refused(t, http.StatusConflict, "course_full")
		s.RequireCleanAudit()

		retry := s.Learner.Enroll(request)
		requirePayable(s, retry.Pending(t))
		assert.False(t, retry.Replayed())
	})
}

func TestSeatComesBackIfNoSuccessorComes(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		scarce(s)
		old := s.Learner.Enroll(halved(s.OpenOrder())).Pending(t)
		mend := silence(s, sim.OpCancel)
		s.Learner.Enroll(replacing(old, halved(shop.Card()))).Unavailable(t)
		mend()
		// A denial is not asked after again, so only the handover brings the worker back.
		require.NoError(t, s.Simulator.Deny(testkit.Reference(old)))
		s.Notify()
		s.API.WorkAfter(testkit.Lease)
		require.Zero(t, s.SeatsLeft())

		s.Wait()

		s.API.As("learner-2").Enroll(halved(shop.Card())).Paid(t)
	})
}

func TestChargeWithNoAnswerIsNotReplacedOnAGuess(t *testing.T) {
	shop.On(t, shop.Indonesian, func(t *testing.T, s *shop.Shop) {
		s.Simulator.Faults.Next(sim.OpCharge, sim.Fault{DropRequest: true})
		old := s.Open()
		request := replacing(old, shop.Card())

		s.Learner.Enroll(request).Unavailable(t)
		s.Wait()

		s.Learner.Enroll(request).Paid(t)
		s.Expect(old, shop.Cancelled)
		requirePayable(s)
	})
}

func TestRefusedReplacementLeavesTheOldOrderPayable(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		s.API.Sell("go-201", testkit.Terms())
		old := s.Open()
		request := replacing(old, testkit.VirtualAccountOrder())
		edited := func(edit func(*order)) testkit.Reply {
			o := request
			edit(&o)
			return s.Learner.Enroll(o)
		}

		s.API.As("learner-2").Enroll(request).Invalid(t, "replaces")
		edited(func(o *order) { o.CourseID = "go-201" }).Invalid(t, "replaces")
		edited(func(o *order) { o.Replaces = new("no-such-order") }).Invalid(t, "replaces")
		edited(func(o *order) { o.Replaces = new(strings.Repeat("a", 65)) }).Invalid(t, "replaces")
		edited(func(o *order) { o.AmountCents = half }).Refused(t, http.StatusUnprocessableEntity, "price_mismatch")
		edited(func(o *order) { o.VoucherCode = new(code) }).Refused(t, http.StatusUnprocessableEntity, "voucher_refused")
		edited(func(o *order) {
			o.PaymentMethod = &sekali.PaymentMethod{Type: sekali.PaymentMethodTypeVirtualAccount, Bank: new("nobank")}
		}).Invalid(t, "payment_method.bank")

		s.Wait()
		requirePayable(s, old)
		requirePayable(s, s.Learner.Enroll(request).Pending(t))
	})
}

func TestReplacementKeepsChangesOrDropsItsVoucher(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		const other = "OTHER50"
		issue(s, code, 1)
		issue(s, other, 1)
		e := s.Learner.Enroll(halved(s.OpenOrder())).Pending(t)
		testkit.OK[sekali.Voucher](t, testkit.Read(admin(s).WithdrawVoucher(t.Context(), code)))

		e = s.Learner.Enroll(replacing(e, halved(s.OpenOrder()))).Pending(t)
		assert.Equal(t, half, e.AmountCents, "an order that has a voucher keeps it when it is withdrawn")

		request := replacing(e, halved(s.OpenOrder()))
		request.VoucherCode = new(other)
		e = s.Learner.Enroll(request).Pending(t)
		assert.Equal(t, []int{0, 1}, []int{uses(s, code), uses(s, other)})

		s.Learner.Enroll(replacing(e, s.OpenOrder())).Pending(t)
		assert.Zero(t, uses(s, other))
		s.RequireCleanAudit()
	})
}

func TestEmptyReplacesIsAsIfLeftOut(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		request := s.OpenOrder()
		e := s.Learner.Enroll(request).Pending(t)
		request.Replaces = new("")

		assert.Equal(t, e.ID, s.Learner.Enroll(request).Pending(t).ID)
	})
}

func TestSameKeyWithAnotherBankOrWalletIsReused(t *testing.T) {
	shop.On(t, shop.OnlyMidtrans, func(t *testing.T, s *shop.Shop) {
		bank := func(name string) *sekali.PaymentMethod {
			return &sekali.PaymentMethod{Type: sekali.PaymentMethodTypeVirtualAccount, Bank: &name}
		}
		wallet := func(name string) *sekali.PaymentMethod {
			return &sekali.PaymentMethod{Type: sekali.PaymentMethodTypeEwallet, Wallet: &name}
		}
		for _, methods := range [][3]*sekali.PaymentMethod{{bank("bca"), bank("bni"), bank("BCA")}, {wallet("gopay"), wallet("shopeepay"), wallet("GoPay")}} {
			request := testkit.Order()
			request.PaymentMethod = methods[0]
			e := s.Learner.Enroll(request).Pending(t)

			request.PaymentMethod = methods[1]
			assert.Equal(t, &e.ID, s.Learner.Enroll(request).Refused(t, http.StatusUnprocessableEntity, "idempotency_key_reused").EnrollmentID)
			request.PaymentMethod = methods[2]
			assert.Equal(t, e.ID, s.Learner.Enroll(request).Pending(t).ID)
		}
	})
}
