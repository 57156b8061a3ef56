package stripe

import (
	"context"
	"strings"

	sdk "github.com/stripe/stripe-go/v86"

	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/money"
)

// trialRupiah stays above Stripe's half a dollar as the exchange rate moves.
const trialRupiah = 20_000

// Examine implements gateway.Examiner. No call that changes nothing can show that
// a restricted key may write.
func (g *Gateway) Examine(ctx context.Context) []gateway.Finding {
	one := sdk.ListParams{Limit: new(int64(1))}
	key := examineList(ctx, "key", g.api.V1PaymentIntents.List(ctx, &sdk.PaymentIntentListParams{ListParams: one}))
	if key.Err != nil {
		return []gateway.Finding{key, g.examineWebhookSecret()}
	}
	if key.Detail = "accepted, in test mode"; g.live() {
		key.Detail = "accepted, in live mode"
	}
	return []gateway.Finding{
		key, g.examineAccount(ctx),
		examineList(ctx, "checkout", g.api.V1CheckoutSessions.List(ctx, &sdk.CheckoutSessionListParams{ListParams: one})),
		examineList(ctx, "charges", g.api.V1Charges.List(ctx, &sdk.ChargeListParams{ListParams: one})),
		examineList(ctx, "refunds", g.api.V1Refunds.List(ctx, &sdk.RefundListParams{ListParams: one})),
		examineList(ctx, "disputes", g.api.V1Disputes.List(ctx, &sdk.DisputeListParams{ListParams: one})),
		examineList(ctx, "statement", g.api.V1BalanceTransactions.List(ctx, &sdk.BalanceTransactionListParams{ListParams: one})),
		g.examineWebhookSecret(),
	}
}

func (g *Gateway) live() bool { return strings.Contains(g.cfg.SecretKey, "k_live_") }

func examineList[T any](ctx context.Context, subject string, list *sdk.V1List[T]) gateway.Finding {
	for _, err := range list.All(ctx) {
		if err != nil {
			return gateway.Finding{Subject: subject, Err: unknown("read a list", err)}
		}
		break
	}
	return gateway.Finding{Subject: subject, Detail: "can be read"}
}

func (g *Gateway) examineAccount(ctx context.Context) gateway.Finding {
	finding := gateway.Finding{Subject: "account"}
	account, err := g.api.V1Accounts.Retrieve(ctx, nil)
	switch fault := accountFault(err); {
	case fault != nil && fault.Fix == fixPermission:
		// Nothing else needs this permission.
		finding.Detail = "not checked: the key may not read it"
	case err != nil || account.ID == "":
		finding.Err = unknown("read account", err)
	case account.Country == "ID" && (account.Capabilities == nil || account.Capabilities.CardPayments != sdk.AccountCapabilityStatusActive):
		finding.Err = &gateway.SetupFault{Code: "cards_unavailable", Fix: fixCards}
	case account.ChargesEnabled:
		finding.Detail = "activated, in " + account.Country
	case g.live():
		finding.Err = &gateway.SetupFault{Code: "charges_disabled", Fix: fixActivation}
	default:
		finding.Detail = "not activated, so only test mode works"
	}
	return finding
}

func (g *Gateway) examineWebhookSecret() gateway.Finding {
	if !strings.HasPrefix(g.cfg.WebhookSecret, "whsec_") {
		return gateway.Finding{Subject: "webhook secret", Err: &gateway.SetupFault{
			Code: "invalid_webhook_secret", Fix: "Set SEKALI_STRIPE_WEBHOOK_SECRET to the endpoint's signing secret, which starts with whsec_.",
		}}
	}
	return gateway.Finding{Subject: "webhook secret", Detail: "has the right form"}
}

// Trials implements gateway.Examiner. Checkout is the only order that needs no card.
func (g *Gateway) Trials() []gateway.Trial {
	if g.cfg.ReturnURL == "" {
		return nil
	}
	return []gateway.Trial{{Method: gateway.Method{Type: gateway.Hosted}, Amount: money.Rupiah(trialRupiah)}}
}
