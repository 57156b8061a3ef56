package samples

import (
	"context"
	"time"

	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/money"
	"github.com/sekali-dev/sekali/internal/wallet"
)

// planWallets plans three credits, a transfer, and a purchase that needs both.
func (m *month) planWallets() {
	m.credit(m.daysAgo(21, 10, 5), 81, money.Rupiah(300_000), "Prize in the coding challenge")
	m.credit(m.daysAgo(17, 14, 30), 82, money.Rupiah(50_000), "Referral reward")
	m.credit(m.daysAgo(8, 9, 25), 17, money.Rupiah(75_000), "Apology for a cancelled session")

	sender := m.caller(learnerID(81))
	m.plan(m.daysAgo(10, 19, 12), func(ctx context.Context) error {
		to, err := m.api.Wallets.Get(ctx, learnerID(82))
		if err == nil {
			_, _, err = m.api.Wallets.Transfer(ctx, wallet.TransferRequest{Caller: sender, RecipientAccount: to.Account, AmountCents: money.Rupiah(100_000).Cents, Notes: "For the study club"})
		}
		return err
	})
	m.sell(m.daysAgo(10, 19, 48), purchase{learner: 82, course: club, method: gateway.Method{Type: gateway.Balance}})
}

func (m *month) credit(at time.Time, learner int, amount money.Money, reason string) {
	caller := m.caller(finance)
	m.plan(at, func(ctx context.Context) error {
		to, err := m.api.Wallets.Get(ctx, learnerID(learner))
		if err == nil {
			_, _, err = m.api.Wallets.Credit(ctx, wallet.CreditRequest{Caller: caller, Account: to.Account, AmountCents: amount.Cents, Reason: reason})
		}
		return err
	})
}
