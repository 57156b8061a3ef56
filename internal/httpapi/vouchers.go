package httpapi

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/httpapi/wire"
	"github.com/sekali-dev/sekali/internal/money"
	"github.com/sekali-dev/sekali/internal/voucher"
)

func (s *server) issueVoucher(c *call) error {
	request, err := c.issueRequest()
	if err != nil {
		return err
	}
	if request.Count != 1 {
		return fault.Invalid("count", "count must be 1 or be left out. For more vouchers, use POST /api/vouchers/bulk.")
	}
	return once(s, c, request, s.Vouchers.Issue, func(issued []voucher.Voucher) error {
		return c.created("/api/vouchers/"+url.PathEscape(issued[0].Code), wireVoucher(issued[0]))
	})
}

func (s *server) issueVouchers(c *call) error {
	request, err := c.issueRequest()
	if err != nil {
		return err
	}
	// The two routes share no count, so a key never replays one's answer at the other.
	if request.Count < 2 {
		return fault.Invalid("count", "count is required and must be at least 2. For one voucher, use POST /api/vouchers.")
	}
	return once(s, c, request, s.Vouchers.Issue, func(issued []voucher.Voucher) error {
		return c.reply(http.StatusCreated, wire.VoucherBatch{Data: wireList(issued, wireVoucher)})
	})
}

func (c *call) issueRequest() (voucher.IssueRequest, error) {
	var body wire.VoucherRequest
	sender, err := c.bindKeyed(&body)
	if err != nil {
		return voucher.IssueRequest{}, err
	}
	request := voucher.IssueRequest{Caller: sender, Code: body.Code, Count: 1, Terms: voucher.Terms{
		PercentOff:        body.PercentOff,
		CourseIDs:         body.CourseIds,
		ValidFrom:         body.ValidFrom,
		ValidUntil:        body.ValidUntil,
		MaxUses:           body.MaxUses,
		MaxUsesPerLearner: body.MaxUsesPerLearner,
	}}
	if body.Count != nil {
		request.Count = int(*body.Count)
	}
	if body.AmountOffCents != 0 {
		request.AmountOff = money.Money{Cents: body.AmountOffCents, Currency: currencyOf(body.Currency)}
	}
	return request, nil
}

func currencyOf(given string) string { return cmp.Or(strings.ToUpper(given), money.IDR) }

func (s *server) getVoucher(c *call) error {
	found, err := s.Vouchers.Get(c.ctx, c.param("code"))
	if err != nil {
		return err
	}
	return c.reply(http.StatusOK, wireVoucher(found))
}

func (s *server) withdrawVoucher(c *call) error {
	if err := c.bindOptional(&struct{}{}); err != nil {
		return err
	}
	withdrawn, err := s.Vouchers.Withdraw(c.ctx, c.param("code"), c.caller.id)
	if err != nil {
		return err
	}
	return c.reply(http.StatusOK, wireVoucher(withdrawn))
}

func (s *server) listVouchers(c *call) error {
	request, err := c.page()
	if err != nil {
		return err
	}
	page, err := s.Vouchers.List(c.ctx, request)
	if err != nil {
		return err
	}
	return c.reply(http.StatusOK, wire.VoucherList{Data: wireList(page.Items, wireVoucher), NextCursor: orNull(page.NextCursor)})
}

func wireVoucher(v voucher.Voucher) wire.Voucher {
	out := wire.Voucher{
		Code:              v.Code,
		PercentOff:        v.PercentOff,
		CourseIds:         v.CourseIDs,
		ValidFrom:         orNull(wireTime(v.ValidFrom)),
		ValidUntil:        orNull(wireTime(v.ValidUntil)),
		MaxUses:           v.MaxUses,
		MaxUsesPerLearner: v.MaxUsesPerLearner,
		Uses:              v.Uses,
		CreatedAt:         wireTime(v.CreatedAt),
		WithdrawnAt:       orNull(wireTime(v.WithdrawnAt)),
	}
	if off := v.AmountOff; off.Cents != 0 {
		out.AmountOffCents, out.Currency, out.AmountDisplay = off.Cents, off.Currency, off.String()
	}
	return out
}
