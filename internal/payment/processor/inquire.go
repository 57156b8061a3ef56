package processor

import (
	"context"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/history"
)

// Budget is what paces background requests to a configured provider.
func (p *Processor[S]) Budget(provider string) *gateway.Budget { return p.providers[provider].budget }

// Inquire looks a payment up because a statement shows a sum that it lacks, and
// settles what the provider reports. The cause joins the history if money is recorded.
// An Unavailable refusal means that the provider gave no full answer.
//
// The context bounds the lookup alone. It returns the sale as last known, also with
// an error, and the report's Unproven.
func (p *Processor[S]) Inquire(ctx context.Context, sale S, notice gateway.Notice, cause history.Event) (_ S, unproven []string, err error) {
	report, unanswered := p.lookUpNotice(ctx, sale, notice)
	if unanswered == nil {
		// A lead stands for a signed notification, and a statement may have been edited.
		unproven, report.Leads, report.Unproven = report.Unproven, nil, nil
		if sale, err = p.settleUnleased(context.WithoutCancel(ctx), sale, report, cause); err != nil || report.Incomplete == nil {
			return sale, unproven, err
		}
		unanswered = report.Incomplete
	}
	return sale, unproven, fault.New(fault.Unavailable, "The provider gave no full answer: %v.", unanswered).About(sale.PaymentRecord().ID)
}
