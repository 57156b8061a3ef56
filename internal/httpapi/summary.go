package httpapi

import (
	"net/http"
	"time"

	"github.com/sekali-dev/sekali/internal/httpapi/wire"
	"github.com/sekali-dev/sekali/internal/report"
)

func (s *server) getSummary(c *call) error {
	selection, err := s.selection(c)
	if err != nil {
		return err
	}
	ctx, err := c.outlast(report.SummaryTimeout)
	if err != nil {
		return err
	}
	summary, err := s.Reports.Summary(ctx, selection)
	if err != nil {
		return err
	}
	owed := summary.Wallets
	return c.reply(http.StatusOK, wire.Summary{
		From:       wireTime(selection.From),
		To:         wireTime(selection.Until.Add(-time.Second)),
		Basis:      string(selection.Basis),
		Currencies: wireList(summary.Currencies, wireCurrency),
		Wallets: wire.WalletSummary{
			OpeningCents:  owed.OpeningCents,
			CreditedCents: owed.CreditedCents,
			DebitedCents:  owed.DebitedCents,
			SpentCents:    owed.SpentCents,
			RefundedCents: owed.RefundedCents,
			ClosingCents:  owed.ClosingCents(),
		},
	})
}

func wireCurrency(c report.Currency) wire.CurrencySummary {
	// named puts each line's name in the field that its list has for it.
	named := func(lines []report.Line, field func(*wire.SummaryLine) *string) []wire.SummaryLine {
		list := wireList(lines, wireLine)
		for i, line := range lines {
			*field(&list[i]) = line.Name
		}
		return list
	}
	return wire.CurrencySummary{
		Currency:   c.Code,
		Total:      wireLine(c.Total),
		ByDay:      named(c.ByDay, func(l *wire.SummaryLine) *string { return &l.Day }),
		ByCourse:   named(c.ByCourse, func(l *wire.SummaryLine) *string { return &l.CourseID }),
		ByProvider: named(c.ByProvider, func(l *wire.SummaryLine) *string { return &l.Provider }),
		ByChannel:  named(c.ByChannel, func(l *wire.SummaryLine) *string { return &l.Channel }),
	}
}

func wireLine(l report.Line) wire.SummaryLine {
	return wire.SummaryLine{
		SalesCents:          l.SalesCents,
		DiscountsCents:      l.DiscountsCents,
		RefundsCents:        l.RefundsCents,
		ReversalsCents:      l.ReversalsCents,
		ReturnedCents:       l.ReturnedCents,
		NetCents:            l.NetCents(),
		FeesCents:           l.FeesCents,
		Movements:           l.Movements,
		MovementsWithoutFee: l.MovementsWithoutFee,
	}
}
