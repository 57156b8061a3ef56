package bench

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"net/http/httptest"
	"time"

	"github.com/sekali-dev/sekali/internal/dev/books"
	"github.com/sekali-dev/sekali/internal/dev/sim/midtranssim"
	"github.com/sekali-dev/sekali/internal/journal"
	"github.com/sekali-dev/sekali/internal/money"
)

const (
	// The first two bars are for an import too.
	jobBar      = 2 * time.Minute
	jobBarBytes = 300 << 20
	// reconcileGrowthBar is for ten times the rows.
	reconcileGrowthBar = 12
	jobPatience        = 10 * jobBar
)

// reconcile uploads a Midtrans export in which every row matches a stored sale, at two sizes.
func (r *run) reconcile(ctx context.Context) error {
	small, _, err := r.reconcileRows(ctx, r.Rows/10)
	if err != nil {
		return err
	}
	large, peak, err := r.reconcileRows(ctx, r.Rows)
	if err != nil {
		return err
	}
	growth := large.Seconds() / small.Seconds()
	_, _ = fmt.Fprintf(r.Out, "\nReconciling %d rows took %.1f s from the upload's first byte (bar: under 2 minutes, %s), peak %s (bar: under 300 MB, %s). "+
		"%d rows took %.1f s, so ten times the rows cost %.1f times the time (bar: at most 12, %s).\n",
		r.Rows, large.Seconds(), verdict(large < jobBar), megabytes(peak), verdict(peak > 0 && peak < jobBarBytes),
		r.Rows/10, small.Seconds(), growth, verdict(growth <= reconcileGrowthBar))
	return nil
}

func (r *run) reconcileRows(ctx context.Context, rows int) (took time.Duration, peakBytes int64, err error) {
	provider := midtranssim.New(time.Now)
	remote := httptest.NewServer(provider)
	defer remote.Close()
	settings := map[string]string{"SEKALI_GATEWAY": "midtrans"}
	maps.Copy(settings, provider.Settings(remote.URL))
	srv, err := r.start(ctx, fmt.Sprint("reconcile_", rows), serverSpec{}, settings)
	if err != nil {
		return 0, 0, err
	}
	defer srv.stop()
	sales := r.newLoad(srv, 1, 1)
	if err := sales.prepare(ctx, side{}, false); err != nil {
		return 0, 0, err
	}
	// With all of the export's columns, the most rows would pass the most bytes.
	export := bytes.NewBufferString("Date & time,Order ID,Transaction type,Amount,Transaction status,Transaction ID\n")
	err = sales.fill(ctx, rows, func(row journal.Row) {
		fmt.Fprintf(export, "%s,%s,Payment,%d,settlement,%s\n", row.At.Format(time.DateTime), row.Reference, row.Amount.Cents/money.CentsPerRupiah, row.MovementID)
	})
	if err != nil {
		return 0, 0, err
	}

	ctx, cancel := context.WithTimeout(ctx, jobPatience)
	defer cancel()
	began := time.Now()
	job, err := books.Reconcile(ctx, srv.url, bearer("finance", "finance"), "midtrans", began.Add(-time.Hour), began.Add(time.Hour), export.Bytes())
	if err == nil && (job.Matched != int64(rows) || job.Differences != 0) {
		err = fmt.Errorf("%d rows ended as %+v", rows, job)
	}
	return time.Since(began), srv.peakBytes(), err
}
