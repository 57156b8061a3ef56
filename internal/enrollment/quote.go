package enrollment

import (
	"context"

	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/money"
	"github.com/sekali-dev/sekali/internal/voucher"
)

// Quote is what a learner would pay.
type Quote struct {
	Price, Total  money.Money
	DiscountCents int64
	VoucherCode   string

	limitedVoucher bool
}

// Quote prices a course for a learner. It holds nothing.
func (s *Service) Quote(ctx context.Context, learnerID, courseID, voucherCode string) (Quote, error) {
	c, err := s.cfg.Courses.Get(ctx, courseID)
	if err != nil {
		return Quote{}, err
	}
	code := voucher.NormalizeCode(voucherCode)
	if err := s.screen(ctx, learnerID, code); err != nil {
		return Quote{}, err
	}
	use := voucher.Use{Code: code, LearnerID: learnerID, CourseID: c.ID}
	till, err := s.cfg.Vouchers.OpenTill(ctx, use)
	if err != nil {
		return Quote{}, err
	}
	return s.quote(till, c, use)
}

// screen throttles the guessing of codes. It runs outside any transaction, since
// a wrong guess must be counted although the request is refused.
func (s *Service) screen(ctx context.Context, learnerID, code string) error {
	if code == "" {
		return nil
	}
	return s.cfg.Vouchers.Screen(ctx, learnerID, code)
}

// quote is the one place where a total is worked out, so a quote and the charge
// that follows it agree.
func (s *Service) quote(till *voucher.Till, c course.Course, use voucher.Use) (Quote, error) {
	price, err := c.Quote(s.cfg.Now())
	var off voucher.Discount
	if err == nil && use.Code != "" {
		off, err = till.Discount(use, price)
	}
	q := Quote{Price: price, Total: price, DiscountCents: off.Cents, VoucherCode: use.Code, limitedVoucher: off.Limited}
	q.Total.Cents -= off.Cents
	return q, err
}
