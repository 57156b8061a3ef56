package importer

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/sheet"
)

// MaxCourses bounds the course ids in one file, with the parts of each bundle, and so the
// size of its job.
const MaxCourses = 2000

// maxRivals bounds one learner's orders of a course that is sold once. All but one of
// them must have been imported and refunded.
const maxRivals = 20

// The columns of a file, in the order of columns.
const (
	columnOrder = iota
	columnLearner
	columnCourse
	columnAmount
	columnPaidAt
	columnEmail
	columnCurrency
	columnAccessUntil
)

var columns = []sheet.Column{
	{Name: "order_id"}, {Name: "learner_id"}, {Name: "course_id"}, {Name: "amount"}, {Name: "paid_at"},
	{Name: "email", Optional: true}, {Name: "currency", Optional: true}, {Name: "access_until", Optional: true},
}

// file is an upload being read. It notes what only the whole file can show.
type file struct {
	cfg  Config
	work *Work
	// courses has nil for an id that is no course's.
	courses map[string]*Course
	// named counts those ids, and each bundle's parts.
	named *int
	// orders are each learner's in each course that is sold once.
	orders map[enrollment.Pair][]rival
	// dateOrders are those that some date can only be in.
	dateOrders map[sheet.DateOrder]bool
	converted  *conversion
}

func newFile(cfg Config, work *Work) file {
	return file{cfg, work, map[string]*Course{}, new(0), map[enrollment.Pair][]rival{}, map[sheet.DateOrder]bool{}, &conversion{}}
}

// read keeps the rows that can be read, and puts the errors of the others in the work.
func (f file) read(ctx context.Context, content io.Reader, keep func(row) error) error {
	w := f.work
	err := sheet.Read(content, columns, func(cells sheet.Row) error {
		w.Rows++
		errorsBefore := w.ErrorCount
		r := f.readRow(cells)
		c, err := f.findCourse(ctx, r)
		if err != nil || w.ErrorCount > errorsBefore {
			w.Done++
			return err
		}
		f.converted.note(cells, r.Facts.Amount, r.Facts.PaidAt)
		if earlier := f.orders[r.Facts.Pair]; c.soldOnce(r) && !slices.ContainsFunc(earlier, func(o rival) bool { return o.OrderID == r.OrderID }) {
			if len(earlier) == maxRivals {
				w.Done++
				w.refuse(r.Number, columnLearner, "The learner has more than %d orders of this course. %s", maxRivals, soldOnceAdvice)
				return nil
			}
			r.Rivals, f.orders[r.Facts.Pair] = earlier, append(earlier, rival{r.Number, r.OrderID})
		}
		return keep(r)
	})
	f.converted.refuse(w)
	if len(f.dateOrders) == 1 {
		w.DateOrder = cmp.Or(w.DateOrder, slices.Collect(maps.Keys(f.dateOrders))[0])
	}
	for _, id := range slices.Sorted(maps.Keys(f.courses)) {
		if c := f.courses[id]; c != nil {
			w.Courses = append(w.Courses, *c)
		}
	}
	return err
}

// readRow reads every cell, so that one upload shows all that is wrong with a row.
func (f file) readRow(cells sheet.Row) row {
	r := row{Number: cells.Number}
	var errs [7]error
	r.OrderID, errs[0] = readID(cells, columnOrder)
	r.Facts.LearnerID, errs[1] = readLearner(cells)
	r.Facts.CourseID, errs[2] = readID(cells, columnCourse)
	r.Facts.Amount, errs[3] = readAmount(cells)
	r.Facts.PaidAt, r.MonthFirst, errs[4] = f.readPaidAt(cells)
	r.Facts.AccessUntil, r.UntilMonthFirst, errs[6] = f.readAccessUntil(cells)
	r.Endless = noEnd.MatchString(cells.Text(columnAccessUntil))
	r.Email, errs[5] = readEmail(cells)
	for _, err := range errs {
		// The value is left out. It may be an email, and the job is kept for ever.
		if cell, refused := errors.AsType[*sheet.CellError](err); refused {
			f.work.refuse(r.Number, slices.IndexFunc(columns, func(c sheet.Column) bool { return c.Name == cell.Column }), "%s", cell.Message)
		}
	}
	return r
}

// findCourse refuses the row, and returns nil, if it names no course.
func (f file) findCourse(ctx context.Context, r row) (*Course, error) {
	id := r.Facts.CourseID
	if id == "" {
		return nil, nil
	}
	if _, known := f.courses[id]; !known {
		if err := f.learnCourse(ctx, id); err != nil {
			return nil, err
		}
	}
	switch {
	case f.courses[id] != nil:
	case course.ValidID(id):
		f.work.refuse(r.Number, columnCourse, "There is no course %q. Create it first.", id)
	default:
		f.work.refuse(r.Number, columnCourse, "This is no course's id, which has only letters, digits and . _ : -")
	}
	return f.courses[id], nil
}

// learnCourse notes a course and its parts as they are now.
func (f file) learnCourse(ctx context.Context, id string) error {
	c, err := f.cfg.Courses.Get(ctx, id)
	if *f.named += 1 + len(c.Includes); *f.named > MaxCourses {
		return fault.Invalid("course_id", "The file names more than %d courses, counting each bundle's parts. Check that column, or send the file in parts.", MaxCourses)
	}
	if fault.CodeOf(err) == fault.NotFound {
		f.courses[id] = nil
		return nil
	}
	if err != nil {
		return err
	}
	courses, err := f.cfg.Courses.Find(ctx, c.Includes)
	courses[id] = c
	for _, c := range courses {
		if f.courses[c.ID] == nil {
			f.courses[c.ID] = &Course{ID: c.ID, Once: c.Repurchase == course.RepurchaseOnce, Gives: enrollment.Entitle(c, courses), Left: c.SeatsLeft()}
		}
	}
	return err
}
