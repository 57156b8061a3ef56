package xendit

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/sekali-dev/sekali/internal/gateway"
)

const (
	transactionsPath = "/transactions"
	statusFailed     = "FAILED"
	// maxTransactions bounds the sums that one reference is searched for.
	maxTransactions = 20
)

// transaction gives only ids, so that a sum has one name and one amount however it
// was found.
type transaction struct {
	Reference string `json:"reference_id"`
	Status    string `json:"status"`
	ProductID string `json:"product_id"`
	Product   struct {
		RequestID string `json:"payment_request_id"`
	} `json:"product_data"`
}

// ids are what may name the transaction's payment or its request, the best first.
// A product_id may lack its prefix.
func (t transaction) ids() []string {
	if isPayment(t.ProductID) || strings.HasPrefix(t.ProductID, "pr-") {
		return []string{t.ProductID}
	}
	if t.Product.RequestID != "" {
		return []string{"py-" + t.ProductID, t.Product.RequestID}
	}
	return []string{"py-" + t.ProductID, "pr-" + t.ProductID}
}

// followTransactions asks for each reference in full, since the list may not match
// ours to one with a suffix.
func (s *search) followTransactions(ctx context.Context, reference string) {
	query := url.Values{
		"reference_id": {reference}, "types": {"PAYMENT"}, "statuses": {"SUCCESS"}, "limit": {strconv.Itoa(maxTransactions)},
	}
	if s.p.Method.Type == gateway.Card && s.report.Status == gateway.NotFound {
		// Nothing else leads to a declined card whose reply and webhook were lost.
		query.Add("statuses", statusFailed)
	}
	list, err := get[struct{ Data []transaction }](ctx, s.Gateway, transactionsPath+"?"+query.Encode())
	if err != nil {
		s.unlisted = append(s.unlisted, fmt.Errorf("list transactions: %w", err))
		return
	}
	for _, t := range list.Data {
		if ourReference(t.Reference) == s.p.Reference() {
			s.unread = append(s.unread, s.followTransaction(ctx, t))
		}
	}
}

func (s *search) followTransaction(ctx context.Context, t transaction) (err error) {
	for _, id := range t.ids() {
		if err = s.follow(ctx, id); !missing(err) {
			break
		}
	}
	if err == nil && t.Status != statusFailed && s.report.Status != gateway.Paid {
		return errors.New("xendit lists money for this payment but does not show it yet")
	}
	return err
}
