package importer

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/enrollment"
)

// Course is a course that the file names, or a part of one, as it was when the file arrived.
type Course struct {
	ID   string `bson:"id"`
	Once bool   `bson:"once,omitempty"`
	// Gives is what a purchase of it includes, and Sharing how the new rows hold it.
	Gives   []enrollment.Entitlement `bson:"gives"`
	Sharing course.Sharing           `bson:"sharing,omitempty"`
	// Left is nil for an unlimited course.
	Left *int64 `bson:"left,omitempty"`
	// Needed is a seat for each new row that gives access, though some may turn out to
	// share one. Row is the first of them that found none left, or else the last.
	Needed int64 `bson:"needed"`
	Row    int   `bson:"row"`
	// SetAside is the seats that count as taken, and that no enrollment holds yet.
	SetAside int64 `bson:"set_aside"`
}

// course finds one that the file names. They are in the order of their ids.
func (w *Work) course(id string) *Course {
	i, _ := slices.BinarySearchFunc(w.Courses, id, func(c Course, id string) int { return cmp.Compare(c.ID, id) })
	return &w.Courses[i]
}

// soldOnce lets timed rows be, since a learner's second may have been a renewal.
func (c *Course) soldOnce(r row) bool {
	return c.Once && !c.Gives[0].Timed() && r.Facts.AccessUntil.IsZero()
}

// need counts the seats for what a row gives.
func (w *Work) need(row int, gives []enrollment.Entitlement) {
	sharing := enrollment.Sharing(gives)
	for _, t := range gives {
		if !t.Access {
			continue
		}
		c := w.course(t.CourseID)
		if c.Left == nil || c.Needed <= *c.Left {
			c.Row = row
		}
		c.Needed, c.Sharing = c.Needed+1, max(c.Sharing, sharing[c.ID])
	}
}

// fits refuses a row unless the course, as it is now, has the seats.
func (w *Work) fits(c Course, now course.Course) bool {
	left := now.SeatsLeft()
	if left != nil && *left < c.Needed {
		w.refuse(c.Row, columnCourse, "Course %q has too few seats: the file needs %d, and it has %d left. Raise its seats.", c.ID, c.Needed, *left)
		return false
	}
	return true
}

func (s *Service) checkSeats(ctx context.Context, w *Work) error {
	courses, err := s.coursesOf(ctx, w.Courses)
	for _, c := range w.Courses {
		w.fits(c, courses[c.ID])
	}
	return err
}

func (s *Service) coursesOf(ctx context.Context, named []Course) (map[string]course.Course, error) {
	ids := make([]string, len(named))
	for i, c := range named {
		ids[i] = c.ID
	}
	return s.cfg.Courses.Find(ctx, ids)
}

// errSoldMeanwhile aborts the transaction that found a course's seats gone.
var errSoldMeanwhile = errors.New("the seats were sold after the check")

// setSeatsAside takes one course's seats. With all of them taken first, no sale can make
// an import fail half way, and storing rows never holds a course up for its buyers.
func (s *Service) setSeatsAside(ctx context.Context, t *turn) error {
	i := slices.IndexFunc(t.Work.Courses, func(c Course) bool { return c.SetAside < c.Needed })
	if i < 0 {
		t.Work.Storing, t.Work.After, t.Work.Done = true, "", 0
		return nil
	}
	var refused Work
	err := t.Commit(ctx, func(ctx context.Context, w *Work) error {
		c := &w.Courses[i]
		courses, err := s.cfg.Courses.Find(ctx, []string{c.ID})
		if err == nil {
			err = s.cfg.Courses.Hold(ctx, courses)
		}
		if err != nil {
			return err
		}
		if !w.fits(*c, courses[c.ID]) {
			refused = *w
			return errSoldMeanwhile
		}
		c.SetAside = c.Needed
		if err := s.cfg.Courses.CountSeats(ctx, courses, map[string]int{c.ID: int(c.Needed)}); err != nil {
			return err
		}
		return s.cfg.Courses.Share(ctx, courses, map[string]course.Sharing{c.ID: c.Sharing})
	})
	if errors.Is(err, errSoldMeanwhile) {
		t.Work.ErrorCount, t.Work.Errors, err = refused.ErrorCount, refused.Errors, nil
	}
	return err
}

// abandon gives back what a job that is failing had set aside.
func (s *Service) abandon(ctx context.Context, t *turn) error { return s.freeSeats(ctx, t, true) }

// freeSeats gives back the seats that no enrollment has taken over.
func (s *Service) freeSeats(ctx context.Context, t *turn, abandoned bool) error {
	for i, c := range t.Work.Courses {
		if c.SetAside == 0 {
			continue
		}
		err := t.Commit(ctx, func(ctx context.Context, w *Work) error {
			w.Abandoned, w.Courses[i].SetAside = abandoned, 0
			return s.cfg.Courses.CountSeats(ctx, nil, map[string]int{c.ID: -int(c.SetAside)})
		})
		if err != nil {
			return err
		}
	}
	return nil
}
