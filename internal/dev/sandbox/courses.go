package sandbox

import (
	"context"

	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/history"
	"github.com/sekali-dev/sekali/internal/money"
)

// featuredID is the course in the printed request. It has no seat limit and
// may be bought again, so that request works on every run.
const featuredID = "go-basics"

// sampleCourses has one course for each rule that a client has to handle.
// A bundle comes after its parts.
var sampleCourses = []course.Course{
	{ID: featuredID, Terms: course.Terms{Title: "Go Basics", Price: money.Rupiah(250_000), OnSale: true, Repurchase: course.RepurchaseAllowed}},
	{ID: "live-workshop", Terms: course.Terms{Title: "Live Workshop", Price: money.Rupiah(750_000), Seats: new(int64(3)), OnSale: true, Repurchase: course.RepurchaseAllowed}},
	{ID: "certification", Terms: course.Terms{Title: "Certification", Price: money.Rupiah(1_500_000), OnSale: true, Repurchase: course.RepurchaseOnce}},
	{ID: "free-intro", Terms: course.Terms{Title: "Free Introduction", Price: money.Rupiah(0), OnSale: true, Repurchase: course.RepurchaseAllowed}},
	{ID: "study-club", Terms: course.Terms{Title: "Study Club", Price: money.Rupiah(100_000), OnSale: true, Repurchase: course.RepurchaseOnce, AccessDays: 30}},
	{ID: "go-career", Terms: course.Terms{
		Title: "Go Career Bundle", Price: money.Rupiah(1_600_000), OnSale: true, Repurchase: course.RepurchaseAllowed,
		Includes: []string{featuredID, "certification", "study-club"},
	}},
}

// addSampleCourses creates the missing ones only, so that a developer's edits
// survive a restart.
func addSampleCourses(ctx context.Context, catalog *course.Catalog) error {
	for _, sample := range sampleCourses {
		_, err := catalog.Get(ctx, sample.ID)
		if fault.CodeOf(err) == fault.NotFound {
			_, _, err = catalog.Save(ctx, course.Edit{ID: sample.ID, By: history.System, Create: true, Terms: func(course.Terms) (course.Terms, error) { return sample.Terms, nil }})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
