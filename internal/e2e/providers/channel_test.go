package providers

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
	"github.com/sekali-dev/sekali/internal/money"
)

func TestEveryChannelOfAHostedPageIsRecorded(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		channels := s.Simulator.Shared().Channels
		require.NotEmpty(t, channels)
		for _, channel := range channels {
			e := openPage(s, "learner-"+channel)
			assert.Nil(t, e.Channel)
			s.Pay(e, sim.Payment{Channel: channel})

			s.Notify()

			s.Expect(e, shop.Paid, shop.Price)
			e = s.Read(e)
			assert.Equal(t, &channel, e.Channel)
			assert.Equal(t, &channel, (*e.Movements)[0].Channel)
		}
		s.RequireCleanAudit()
	})
}

func TestNamedMethodIsItsOwnChannel(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		assert.Equal(t, new("card"), s.Learner.Enroll(shop.Card()).Paid(t).Channel)
	})
}

func TestFeeOrPromotionIsNoMismatchAndRefundsGoByWhatWasCollected(t *testing.T) {
	shop.On(t, shop.OnlyMidtrans, func(t *testing.T, s *shop.Shop) {
		for _, fee := range []int64{money.Rupiah(1_057).Cents, -shop.Part} {
			e := openPage(s, fmt.Sprint("learner-", fee))
			s.Pay(e, sim.Payment{Channel: "dana", FeeCents: fee})
			s.Notify()
			s.Expect(e, shop.Paid, shop.Price+fee)
			assert.Empty(t, s.Flags(e))
			assert.Equal(t, shop.Price, s.Read(e).AmountCents)
			s.RequireCleanAudit()

			s.Refund(e, shop.Amount(100))
			s.Expect(e, shop.PartiallyRefunded, shop.Price+fee, -100)
			assert.Equal(t, shop.Price+fee-100, s.Refund(e, shop.Everything).AmountCents)
			s.Expect(e, shop.Refunded, shop.Price+fee, -100, 100-shop.Price-fee)
		}
	})
}

func TestFeeOnTheWrongSumIsStillAMismatch(t *testing.T) {
	shop.On(t, shop.OnlyMidtrans, func(t *testing.T, s *shop.Shop) {
		e := s.Learner.Enroll(testkit.Order()).Pending(t)
		// The fee makes up the price, which was not what was ordered.
		s.Pay(e, sim.Payment{Amount: &money.Money{Cents: shop.Price, Currency: money.IDR}, FeeCents: shop.Part})

		s.Notify()

		s.Expect(e, shop.Pending, shop.Price)
		assert.Equal(t, []string{"amount_mismatch"}, s.Flags(e))
	})
}
