package sandbox

import (
	"context"

	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/voucher"
)

const sampleVoucher = "HEMAT50"

// addSampleVoucher sends the same key on every start, so a restart neither fails
// on the code nor brings back a voucher that the developer withdrew.
func addSampleVoucher(ctx context.Context, book *voucher.Book) error {
	_, _, err := book.Issue(ctx, voucher.IssueRequest{
		Caller: idempotency.Caller{Owner: "sekali-dev", Key: "3c1f7a52-6e08-4b9d-a4d3-58b2e9c07f61"},
		Code:   sampleVoucher,
		Count:  1,
		Terms:  voucher.Terms{PercentOff: 50},
	})
	return err
}
