package bench

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sekali-dev/sekali/internal/dev/books"
)

const (
	importCourses = 50
	// importBuyers each buy once in importBuyerPause, which makes 100 sales a second.
	importBuyers     = 10
	importBuyerPause = 100 * time.Millisecond
)

// imports uploads past purchases of the courses that buyers are buying, at two sizes.
func (r *run) imports(ctx context.Context) error {
	small, err := r.importRows(ctx, r.Imported/10)
	if err != nil {
		return err
	}
	large, err := r.importRows(ctx, r.Imported)
	if err != nil {
		return err
	}
	_, _ = fmt.Fprintf(r.Out, "\nImporting %d rows took %.1f s from the upload's first byte (bar: under 2 minutes, %s), peak %s (bar: under 300 MB, %s). "+
		"%d rows took %.1f s, so ten times the rows cost %.1f times the time. "+
		"Meanwhile %d sales were made and none failed: a median of %s and a p99 of %s, against %s and %s just before.\n",
		r.Imported, large.took.Seconds(), verdict(large.took < jobBar), megabytes(large.peakBytes), verdict(large.peakBytes > 0 && large.peakBytes < jobBarBytes),
		r.Imported/10, small.took.Seconds(), large.took.Seconds()/small.took.Seconds(), len(large.during),
		milliseconds(quantile(large.during, 0.5)), milliseconds(quantile(large.during, 0.99)),
		milliseconds(quantile(large.before, 0.5)), milliseconds(quantile(large.before, 0.99)))
	return nil
}

type imported struct {
	took      time.Duration
	peakBytes int64
	// before and during are the latencies of sales.
	before, during []time.Duration
}

func (r *run) importRows(ctx context.Context, rows int) (result imported, err error) {
	srv, err := r.start(ctx, fmt.Sprint("import_", rows), serverSpec{}, nil)
	if err != nil {
		return result, err
	}
	defer srv.stop()
	sales := r.newLoad(srv, importBuyers, importCourses)
	if err := sales.prepare(ctx, side{seats: 10_000_000}, false); err != nil {
		return result, err
	}
	file, opened := bytes.NewBufferString("order_id,learner_id,course_id,amount,paid_at,email\n"), time.Now().AddDate(-5, 0, 0)
	for n := range rows {
		// A prime scatters the learners, who have two purchases each.
		learner := 1 + n*7919%(rows/2)
		fmt.Fprintf(file, "INV-%08d,%d,course-%d,250000,%s,student-%[2]d@example.com\n", n, learner, n%importCourses, opened.Add(time.Duration(n)*time.Minute).Format(time.DateTime))
	}
	if result.before, err = sales.steadily(ctx, func(context.Context) error { time.Sleep(r.Turn); return nil }); err != nil {
		return result, err
	}

	ctx, cancel := context.WithTimeout(ctx, jobPatience)
	defer cancel()
	began := time.Now()
	result.during, err = sales.steadily(ctx, func(ctx context.Context) error {
		job, err := books.Import(ctx, srv.url, bearer("admin", "admin"), file.Bytes())
		if result.took = time.Since(began); err == nil && job.Created != int64(rows) {
			err = fmt.Errorf("%d rows ended as %+v", rows, job)
		}
		return err
	})
	result.peakBytes = srv.peakBytes()
	return result, err
}

// steadily sells at a fixed rate for as long as work takes, and returns the latencies.
func (l *load) steadily(ctx context.Context, work func(context.Context) error) ([]time.Duration, error) {
	latencies, over := make([][]time.Duration, l.clients), make(chan struct{})
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		defer close(over)
		return work(ctx)
	})
	group.Go(func() error {
		return l.each(ctx, l.clients, func(i int, c *client) error {
			for tick := time.Tick(importBuyerPause); ; {
				sent := time.Now()
				if err := c.create(l.next(i)); err != nil {
					return err
				}
				latencies[i] = append(latencies[i], time.Since(sent))
				select {
				case <-over:
					return nil
				case <-tick:
				}
			}
		})
	})
	err := group.Wait()
	return slices.Concat(latencies...), err
}
