// Package xendit collects payments through Xendit's v3 payment requests and its
// hosted payment sessions.
//
// Xendit documents no idempotency and no way to find a request by our reference.
// So nothing that moves money is sent twice, and silence is taken for "not found"
// only where the payer never saw a way to pay. A receipt is always read from
// Xendit's payment object and named by its id, which is the id that a refund takes.
//
// Where Xendit's documents are silent or disagree, the adapter assumes that:
//   - The list of transactions can lag, so its silence never proves that a card was not
//     charged. A declined card is listed there as FAILED.
//   - In that list, a page holds 50 rows, and a refund's or a chargeback's product_id
//     is its own id. A won dispute is a second row, or turns the first to REVERSED. The
//     fee is xendit_fee plus VAT.
//   - A call that is refused with 429 RATE_LIMIT_EXCEEDED has made nothing.
//   - A successful payment lists captures. One that does not stays pending, and is
//     flagged.
//   - A QRIS dispute takes the money when it is raised, and a dispute's amount.terminal
//     is the part that was won or lost.
//   - A hosted page may have a longest life. If Xendit refuses one, the log names
//     SEKALI_PAYMENT_WINDOW.
//   - QRIS has the limits on its own page, not the wider ones in the table of channels.
//     A later refund may still work in the dashboard.
package xendit

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/bojanz/currency"

	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/gateway/rest"
	"github.com/sekali-dev/sekali/internal/money"
)

const (
	// Name is the provider's name in settings, webhook URLs and stored payments.
	Name = "xendit"
	// DefaultAPIURL serves test and live mode alike: the key selects one.
	DefaultAPIURL = "https://api.xendit.co"

	apiVersion = "2024-11-11"
)

// Config is one Xendit account.
type Config struct {
	SecretKey     string
	CallbackToken string
	APIURL        string
	// ReturnURL is where a payer lands afterwards. Cards and wallets need one.
	ReturnURL string
}

// Gateway is the adapter.
type Gateway struct {
	cfg    Config
	client *rest.Client
}

var (
	_ gateway.PaymentGateway = (*Gateway)(nil)
	_ gateway.Examiner       = (*Gateway)(nil)
	_ gateway.Notifier       = (*Gateway)(nil)
)

// New returns a Gateway. It makes no network call.
func New(cfg Config) *Gateway {
	cfg.APIURL = strings.TrimSuffix(cfg.APIURL, "/")
	return &Gateway{cfg: cfg, client: rest.New(http.Header{
		"Authorization": {"Basic " + base64.StdEncoding.EncodeToString([]byte(cfg.SecretKey+":"))},
		"Api-Version":   {apiVersion},
	})}
}

// Name implements gateway.PaymentGateway.
func (*Gateway) Name() string { return Name }

func (g *Gateway) returnsSecurely() bool {
	return strings.HasPrefix(strings.ToLower(g.cfg.ReturnURL), "https://")
}

// rupiah is an amount as Xendit takes it. Check has ruled out fractions.
func rupiah(amount money.Money) int64 { return amount.Cents / money.CentsPerRupiah }

// parseAmount reads a sum that changed hands, which is above zero.
func parseAmount(number json.Number, code string) (money.Money, error) {
	amount, err := parseSum(number, code)
	if err == nil && (amount.Cents == 0 || strings.HasPrefix(number.String(), "-")) {
		return money.Money{}, fmt.Errorf("read amount: %q is no sum of money", number)
	}
	return amount, err
}

// parseSum reads major units, less any sign, without passing through a float. One
// that is left out is zero.
func parseSum(number json.Number, code string) (money.Money, error) {
	amount, err := currency.NewAmount(cmp.Or(strings.TrimPrefix(number.String(), "-"), "0"), code)
	if err != nil {
		return money.Money{}, fmt.Errorf("read amount: %w", err)
	}
	cents, err := amount.Int64()
	if err != nil || code == "" {
		return money.Money{}, fmt.Errorf("read amount: %s %q is no sum of money", number, code)
	}
	return money.Money{Cents: cents, Currency: code}, nil
}

// ourReference drops any suffix with which a hosted page tells its attempts apart.
// Our references are UUIDs, which have no underscore.
func ourReference(theirs string) string {
	ours, _, _ := strings.Cut(theirs, "_")
	return ours
}
