package sandbox

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/sekali-dev/sekali/internal/app"
	"github.com/sekali-dev/sekali/internal/dev/samples"
)

// stock adds what every sandbox sells.
func stock(ctx context.Context, api *app.App) error {
	if err := addSampleCourses(ctx, api.Courses); err != nil {
		return fmt.Errorf("add the sample courses: %w", err)
	}
	if err := addSampleVoucher(ctx, api.Vouchers); err != nil {
		return fmt.Errorf("add the sample voucher: %w", err)
	}
	return nil
}

// addSampleSales outlasts a first Ctrl-C, since a month that is cut short is never
// finished. It only warns of a failure: in an older sandbox the developer may have
// taken a course off sale, and that must not keep it from starting.
func addSampleSales(ctx context.Context, settings app.Settings, logger *slog.Logger) {
	if err := samples.Add(context.WithoutCancel(ctx), samples.Config{Settings: settings, Stock: stock, Voucher: sampleVoucher}); err != nil {
		logger.Warn("the sample sales are incomplete; --temporary starts with all of them", "error", err)
	}
}
