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
	queue   backlog
	latest  mongodb.Page[enrollment.Enrollment]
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
		reads.Go(func() (err error) {
			if o.sales, err = v.Reports.Recent(v.ctx); err != nil {
				return err
			}
			for i := range o.sales {
				best := bestFirst(o.sales[i].ByCourse)
				o.sales[i].ByCourse = best[:min(len(best), homeRows)]
			}
			o.courses, err = v.coursesOf(o.sales)
			return err
		})
	}
	if err := reads.Wait(); err != nil {
		return err
	}
	return v.show(v.homePage(o))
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
