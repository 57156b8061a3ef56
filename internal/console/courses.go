package console

import (
	"slices"
	"strings"

	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/history"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// maxCourseOptions bounds a list to choose from. Beyond it, a course's own page leads to
// its forms, and only the API can put it in a bundle or a voucher.
const maxCourseOptions = 2000

// courseOptions lists the courses by title, always with those that are chosen.
func (v *visit) courseOptions(chosen ...string) (options []option, err error) {
	all, err := v.Courses.Find(v.ctx, chosen)
	for request := (mongodb.PageRequest{Limit: mongodb.MaxPageSize}); err == nil && len(all) < maxCourseOptions; {
		var page mongodb.Page[course.Course]
		page, err = v.Courses.List(v.ctx, true, request)
		for _, c := range page.Items {
			all[c.ID] = c
		}
		if request.Cursor = page.NextCursor; request.Cursor == "" {
			break
		}
	}
	titles := map[string]int{}
	for _, c := range all {
		titles[c.Title]++
	}
	for id, c := range all {
		options = append(options, option{id, c.Title + only(titles[c.Title] > 1, " ("+id+")")})
	}
	slices.SortFunc(options, func(a, b option) int { return strings.Compare(strings.ToLower(a.label), strings.ToLower(b.label)) })
	return options, err
}

func (v *visit) courses() error {
	page, err := v.Courses.List(v.ctx, true, v.page())
	if err != nil {
		return err
	}
	return v.show(v.coursesPage(page))
}

// offer is a course, with its parts, its history and any voucher that is being tried on it.
type offer struct {
	course.Course
	parts   map[string]course.Course
	history history.Log
	quote   enrollment.Quote
	refused string
}

func (v *visit) course() (err error) {
	var o offer
	if o.Course, err = v.Courses.Get(v.ctx, v.id()); err != nil {
		return err
	}
	if o.parts, err = v.Courses.Find(v.ctx, o.Includes); err != nil {
		return err
	}
	// The API shows the history to those who may edit.
	if v.can(editCoursePath) {
		if o.history, err = v.Courses.History(v.ctx, o.ID); err != nil {
			return err
		}
	}
	if code := v.query("voucher"); code != "" {
		if o.quote, err = v.Enrollments.Quote(v.ctx, v.caller.ID, o.ID, code); err != nil {
			o.refused = v.refusalOf(err).message
		}
	}
	return v.show(v.coursePage(o))
}

func (v *visit) lasts(t course.Terms) string {
	switch {
	case t.AccessDays == 1:
		return v.t("1 day", "1 hari")
	case t.AccessDays > 0:
		return v.t("%s days", "%s hari", v.number(t.AccessDays))
	case len(t.Includes) > 0:
		return v.t("As long as each part gives", "Mengikuti masa akses tiap kursus")
	}
	return v.t("For ever", "Selamanya")
}

func (v *visit) seats(c course.Course) string {
	if c.Seats == nil {
		return v.t("No seat limit", "Tanpa batas kursi")
	}
	return v.t("%s of %s seats taken", "%s dari %s kursi terisi", v.number(c.SeatsTaken), v.number(*c.Seats))
}

func (v *visit) selling(c course.Course) string {
	switch _, err := c.Quote(v.Now()); {
	case err != nil:
		return "off"
	case c.Full():
		return "full"
	}
	return "on"
}

func (v *visit) terms(o offer) []fact {
	all := []fact{{label: v.t("Price", "Harga"), value: o.Price.String()}}
	for _, p := range o.Prices {
		all = append(all, fact{label: v.until(p.Until), value: sum(p.Cents, o.Price.Currency)})
	}
	all = append(all,
		fact{label: v.t("Seats", "Kursi"), value: v.seats(o.Course)},
		fact{label: v.title(accessPath), value: v.lasts(o.Terms)},
		fact{label: v.t("A learner can buy it", "Peserta dapat membelinya"), value: v.name(repurchases, string(o.Repurchase))},
		fact{label: v.t("Sales begin", "Penjualan dimulai"), value: only(!o.SaleFrom.IsZero(), v.when(o.SaleFrom))},
		fact{label: v.t("Sales end", "Penjualan berakhir"), value: only(!o.SaleUntil.IsZero(), v.when(o.SaleUntil))},
		fact{label: v.t("Catalogue", "Katalog"), value: only(o.Unlisted, v.t("Not listed: sold only by its link", "Tidak ditampilkan: hanya dijual lewat tautannya"))},
	)
	for _, id := range o.Includes {
		all = append(all, fact{v.t("Includes", "Termasuk"), o.parts[id].Title, at(coursePath, id)})
	}
	return all
}
