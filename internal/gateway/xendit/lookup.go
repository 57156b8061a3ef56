package xendit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/sekali-dev/sekali/internal/gateway"
)

// maxTransactions bounds the sums that one reference is searched for.
const maxTransactions = 20

var errCardUnknown = errors.New("xendit shows nothing for this card payment, which does not prove that it took nothing")

// Lookup implements gateway.PaymentGateway. It follows every id that is known, and
// searches the account's transactions for money that those may not show.
func (g *Gateway) Lookup(ctx context.Context, p gateway.Payment) (gateway.Report, error) {
	s := search{Gateway: g, p: p, report: gateway.Report{Status: gateway.NotFound}}
	if err := s.follow(ctx, slices.Concat([]string{p.ProviderID}, p.ReceiptIDs, []string{p.Notice.ProviderID})...); err != nil {
		return gateway.Report{}, err
	}
	if awaitsPayer, hasNews := s.report.NextAction != nil, len(s.report.Receipts) > len(p.ReceiptIDs); !awaitsPayer && !hasNews {
		if err := s.followTransactions(ctx); err != nil {
			return gateway.Report{}, err
		}
	}
	// A saved card is charged with no step by the payer, and the list may lag. Every
	// other method needs instructions that were lost with the reply.
	if s.report.Status == gateway.NotFound && p.Method.Type == gateway.Card {
		return gateway.Report{}, errCardUnknown
	}
	var err error
	if s.report.Refunds, err = g.readRefunds(ctx, p, s.report); err != nil {
		return gateway.Report{}, err
	}
	return s.report, nil
}

// Cancel implements gateway.PaymentGateway. Xendit refuses to cancel a finished
// order and those of some channels, so only a Lookup tells what became of it.
func (g *Gateway) Cancel(ctx context.Context, p gateway.Payment) (gateway.Report, error) {
	if p.ProviderID != "" {
		_, err := call[order](ctx, g, http.MethodPost, orderPath(p.ProviderID)+"/cancel", nil)
		var answer apiError
		conflict := errors.As(err, &answer) && answer.status == http.StatusConflict
		if _, refused := refusal(err); err != nil && !refused && !conflict {
			return gateway.Report{}, fmt.Errorf("cancel %s: %w", p.ProviderID, err)
		}
	}
	return g.Lookup(ctx, p)
}

// search gathers one report from Xendit's several objects.
type search struct {
	*Gateway
	p      gateway.Payment
	report gateway.Report
	seen   []string
}

// follow reads each order or payment that has not been read yet.
func (s *search) follow(ctx context.Context, ids ...string) error {
	for _, id := range ids {
		if id == "" || slices.Contains(s.seen, id) {
			continue
		}
		s.seen = append(s.seen, id)
		read := s.followOrder
		if isPayment(id) {
			read = s.followPayment
		}
		if err := read(ctx, id); err != nil {
			return err
		}
	}
	return nil
}

func (s *search) followOrder(ctx context.Context, id string) error {
	o, err := call[order](ctx, s.Gateway, http.MethodGet, orderPath(id), nil)
	if err != nil {
		return fmt.Errorf("read order %s: %w", id, err)
	}
	if ourReference(o.Reference) != s.p.Reference() {
		return fmt.Errorf("order %s belongs to another payment", id)
	}
	// A request made by a hosted page is one attempt: its failure ends nothing.
	if s.report.ProviderID == "" && isSession(id) == (s.p.Method.Type == gateway.Hosted) {
		if s.report.Status == gateway.NotFound {
			s.report = o.report(s.p.Method)
		}
		s.report.ProviderID = id
	}
	if o.paymentID() == "" || hasReceipt(s.report, o.paymentID()) {
		return nil
	}
	// The order vouches for its payment, whatever reference that carries.
	s.seen = append(s.seen, o.paymentID())
	attempt, err := s.readPayment(ctx, o.paymentID())
	if err != nil {
		return err
	}
	return attempt.addTo(&s.report)
}

func (s *search) followPayment(ctx context.Context, id string) error {
	attempt, err := s.readPayment(ctx, id)
	if err != nil {
		return err
	}
	if ourReference(attempt.Reference) != s.p.Reference() && !slices.Contains(s.p.ReceiptIDs, id) {
		return fmt.Errorf("payment %s belongs to another payment", id)
	}
	if err := attempt.addTo(&s.report); err != nil || s.report.ProviderID != "" {
		return err
	}
	return s.follow(ctx, attempt.RequestID)
}

// followTransactions takes only ids from the list, so that a sum has one name and
// one amount however it was found.
func (s *search) followTransactions(ctx context.Context) error {
	type transaction struct {
		Reference string `json:"reference_id"`
		ProductID string `json:"product_id"`
		Product   struct {
			RequestID string `json:"payment_request_id"`
		} `json:"product_data"`
	}
	query := url.Values{
		"reference_id": {s.p.Reference()}, "types": {"PAYMENT"}, "statuses": {"SUCCESS"},
		"limit": {strconv.Itoa(maxTransactions)},
	}
	list, err := call[struct {
		Data []transaction `json:"data"`
	}](ctx, s.Gateway, http.MethodGet, "/transactions?"+query.Encode(), nil)
	if err != nil {
		return fmt.Errorf("list transactions: %w", err)
	}
	for _, t := range list.Data {
		if ourReference(t.Reference) != s.p.Reference() {
			continue
		}
		id := t.ProductID
		if !isPayment(id) {
			id = cmp.Or(t.Product.RequestID, id)
		}
		if err := s.follow(ctx, id); err != nil {
			return err
		}
		if s.report.Status != gateway.Paid {
			return fmt.Errorf("xendit lists money for %s but does not show its payment yet", id)
		}
	}
	return nil
}
