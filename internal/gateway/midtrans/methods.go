package midtrans

import (
	"slices"
	"strings"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/money"
)

// Midtrans's limits on one payment, in rupiah.
const (
	minCard   = 10_000
	maxCard   = 999_999_999
	maxQRIS   = 10_000_000
	minBCA    = 10_000
	maxWallet = 20_000_000
)

var (
	banks   = []string{"bca", "bni", "bri", "cimb", "mandiri", "permata"}
	wallets = []string{"gopay", "shopeepay"}
)

// Check implements gateway.PaymentGateway.
func (*Gateway) Check(method gateway.Method, amount money.Money) error {
	least, most := int64(1), int64(money.MaxCents/money.CentsPerRupiah)
	switch method.Type {
	case gateway.Hosted:
	case gateway.Card:
		least, most = minCard, maxCard
	case gateway.QRIS:
		most = maxQRIS
	case gateway.VirtualAccount:
		if !slices.Contains(banks, method.Bank) {
			return fault.Invalid("payment_method.bank", "The bank must be one of %s.", strings.Join(banks, ", "))
		}
		if method.Bank == "bca" {
			least = minBCA
		}
	case gateway.EWallet:
		if !slices.Contains(wallets, method.Wallet) {
			return fault.Invalid("payment_method.wallet", "The wallet must be one of %s. Other wallets can pay by qris.", strings.Join(wallets, ", "))
		}
		most = maxWallet
	default:
		return fault.Invalid("payment_method.type", "Midtrans takes card, qris, virtual_account and ewallet.")
	}
	if amount.Currency != money.IDR {
		return fault.Invalid("amount_cents", "Midtrans takes payments in IDR only.")
	}
	if low, high := money.Rupiah(least), money.Rupiah(most); amount.Cents < low.Cents || amount.Cents > high.Cents {
		return fault.Invalid("amount_cents", "This payment method takes from %s to %s.", low, high)
	}
	return amount.Check("amount_cents")
}

// paymentType returns the Core API's name for a method, and the options that go
// under that name in a charge.
func (g *Gateway) paymentType(payment gateway.Payment) (name string, options object) {
	switch method := payment.Method; {
	case method.Type == gateway.Card:
		return typeCard, object{"token_id": method.Token, "authentication": true}
	case method.Type == gateway.QRIS:
		return "qris", object{"acquirer": "gopay"}
	case method.Type == gateway.VirtualAccount && method.Bank == "mandiri":
		return "echannel", object{"bill_info1": "Payment:", "bill_info2": "Course enrollment"}
	case method.Type == gateway.VirtualAccount:
		return "bank_transfer", object{"bank": method.Bank}
	case g.cfg.ReturnURL == "":
		return method.Wallet, object{}
	case method.Wallet == "gopay":
		return method.Wallet, object{"enable_callback": true, "callback_url": g.cfg.ReturnURL}
	default:
		return method.Wallet, object{"callback_url": g.cfg.ReturnURL}
	}
}
