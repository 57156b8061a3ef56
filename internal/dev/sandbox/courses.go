package sandbox

import (
	"context"

	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/money"
)

// featuredID is the course in the printed request. It has no seat limit and
// may be bought again, so that request works on every run.
const featuredID = "go-basics"

// samples has one course for each rule that a client has to handle.
var samples = map[string]course.Terms{
	featuredID:      {Title: "Go Basics", Price: money.Rupiah(250_000), OnSale: true, Repurchase: course.RepurchaseAllowed},
	"live-workshop": {Title: "Live Workshop", Price: money.Rupiah(750_000), Seats: new(int64(3)), OnSale: true, Repurchase: course.RepurchaseAllowed},
	"certification": {Title: "Certification", Price: money.Rupiah(1_500_000), OnSale: true, Repurchase: course.RepurchaseOnce},
	"free-intro":    {Title: "Free Introduction", Price: money.Rupiah(0), OnSale: true, Repurchase: course.RepurchaseAllowed},
}

// addSampleCourses creates the missing ones only, so that a developer's edits
// survive a restart. It returns the featured course as it now stands.
func addSampleCourses(ctx context.Context, catalog *course.Catalog) (course.Course, error) {
	for id, terms := range samples {
		_, err := catalog.Get(ctx, id)
		if fault.CodeOf(err) == fault.NotFound {
			_, _, err = catalog.Put(ctx, id, terms)
		}
		if err != nil {
			return course.Course{}, err
		}
	}
	return catalog.Get(ctx, featuredID)
}
