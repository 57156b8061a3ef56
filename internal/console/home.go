package console

import (
	"cmp"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/report"
)

// homeRows is how many of each list Home shows.
const homeRows = 5

type overview struct {
	sales   []report.Currency
	courses map[string]course.Course
	// salesErr hides only the sales, since the queue matters most when something is wrong.
	salesErr error
	queue    backlog
	latest   mongodb.Page[enrollment.Enrollment]
}

func (v *visit) home() error {
	var o overview
	var reads errgroup.Group
	reads.Go(func() (err error) {
		o.queue, err = v.readQueue("", homeRows)
		return err
	})
	reads.Go(func() (err error) {
		o.latest, err = v.Enrollments.List(v.ctx, enrollment.Filter{}, mongodb.PageRequest{Limit: homeRows})
		return err
	})
	if v.can(summaryPath) {
		o.salesErr = v.readSales(&o)
	}
	if err := reads.Wait(); err != nil {
		return err
	}
	return cmp.Or(v.show(v.homePage(o)), o.salesErr)
}

func (v *visit) readSales(o *overview) error {
	sales, err := v.Reports.Recent(v.ctx)
	if err != nil {
		return err
	}
	for i := range sales {
		best := bestFirst(sales[i].ByCourse)
		sales[i].ByCourse = best[:min(len(best), homeRows)]
	}
	o.sales = sales
	o.courses, err = v.coursesOf(sales)
	return err
}

func bestFirst(lines []report.Line) []report.Line {
	return slices.SortedStableFunc(slices.Values(lines), func(a, b report.Line) int { return cmp.Compare(b.NetCents(), a.NetCents()) })
}

func (v *visit) coursesOf(totals []report.Currency) (map[string]course.Course, error) {
	var ids []string
	for _, c := range totals {
		ids = append(ids, each(c.ByCourse, func(l report.Line) string { return l.Name })...)
	}
	return v.Courses.Find(v.ctx, ids)
}

func (v *visit) recentChart(c report.Currency) chart {
	today := v.Now().In(v.Zone)
	return v.chartOf(c, today.AddDate(0, 0, 1-report.RecentDays), today.Add(time.Second))
}
