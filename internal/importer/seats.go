package importer

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/sekali-dev/sekali/internal/course"
)

// Course is a course that the file names, as it was when the file arrived.
type Course struct {
	ID   string `bson:"id"`
	Once bool   `bson:"once,omitempty"`
	// Left is nil for an unlimited course.
	Left *int64 `bson:"left,omitempty"`
	// Needed is the seats that the new rows need. Row is the first of them that found
	// none left, or else the last.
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

func (c *Course) need(row int) {
	if c.Left == nil || c.Needed <= *c.Left {
		c.Row = row
	}
	c.Needed++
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
		now, _, err := s.cfg.Courses.HoldSeats(ctx, c.ID, int(c.Needed))
		if err == nil && !w.fits(*c, now) {
			refused, err = *w, errSoldMeanwhile
		}
		c.SetAside = c.Needed
		return err
	})
	if errors.Is(err, errSoldMeanwhile) {
		t.Work.ErrorCount, t.Work.Errors, err = refused.ErrorCount, refused.Errors, nil
	}
	return err
}

// freeSeats gives back what a job that is failing had set aside.
func (s *Service) freeSeats(ctx context.Context, t *turn) error {
	for i, c := range t.Work.Courses {
		if c.SetAside == 0 {
			continue
		}
		err := t.Commit(ctx, func(ctx context.Context, w *Work) error {
			w.Abandoned, w.Courses[i].SetAside = true, 0
			return s.cfg.Courses.ReleaseSeats(ctx, c.ID, int(c.SetAside))
		})
		if err != nil {
			return err
		}
	}
	return nil
}
