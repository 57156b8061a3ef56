package console

import (
	"slices"
	"time"

	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/outbox"
	"github.com/sekali-dev/sekali/internal/wallet"
)

// profile is as much of a learner as the caller may read.
type profile struct {
	id, email string
	purchases mongodb.Page[enrollment.Enrollment]
	access    holders
	wallet    wallet.Wallet
	// messages are those of the purchases on the page.
	messages []outbox.Message
}

// holders are a page of access, with its courses.
type holders struct {
	mongodb.Page[enrollment.Access]
	courses map[string]course.Course
}

// learnerID refuses none, since an empty filter would match every learner.
func (v *visit) learnerID() (string, error) {
	return v.id(), only[error](v.id() == "", v.noSuchPage())
}

func (v *visit) learner() (err error) {
	var p profile
	if p.id, err = v.learnerID(); err != nil {
		return err
	}
	if p.purchases, err = v.Enrollments.List(v.ctx, enrollment.Filter{LearnerID: p.id}, v.page()); err != nil {
		return err
	}
	if p.access, err = v.readAccess(enrollment.Pair{LearnerID: p.id}, mongodb.PageRequest{Limit: mongodb.MaxPageSize}); err != nil {
		return err
	}
	if p.wallet, _, err = v.Wallets.ByOwner(v.ctx, p.id); err != nil {
		return err
	}
	if len(p.purchases.Items) > 0 {
		p.email = namesake(p.purchases.Items).Email
	}
	if v.can(messagesPath) {
		if p.messages, err = v.Outbox.OfEnrollments(v.ctx, each(p.purchases.Items, func(e enrollment.Enrollment) string { return e.ID })); err != nil {
			return err
		}
		slices.SortFunc(p.messages, func(a, b outbox.Message) int { return b.CreatedAt.Compare(a.CreatedAt) })
	}
	return v.show(v.learnerPage(p))
}

func (v *visit) readAccess(filter enrollment.Pair, page mongodb.PageRequest) (h holders, err error) {
	if h.Page, err = v.Enrollments.ListAccess(v.ctx, filter, page); err == nil {
		h.courses, err = v.Courses.Find(v.ctx, each(h.Items, func(a enrollment.Access) string { return a.CourseID }))
	}
	return h, err
}

func (v *visit) access() error {
	courses, err := v.courseOptions(v.query("course"))
	if err != nil {
		return err
	}
	h, err := v.readAccess(enrollment.Pair{LearnerID: v.query("learner"), CourseID: v.query("course")}, v.page())
	if err != nil {
		return err
	}
	return v.show(v.accessPage(h, []field{
		{name: "course", label: v.title(coursePath), kind: list, options: v.orAll(courses)},
		{name: "learner", label: v.t("Learner's id", "ID peserta")},
	}))
}

func (v *visit) until(end time.Time) string {
	if end.IsZero() {
		return v.t("For ever", "Selamanya")
	}
	return v.t("Until %s", "Sampai %s", v.when(end))
}

func (v *visit) exportLearner() error {
	id, err := v.learnerID()
	if err != nil {
		return err
	}
	return v.download(call{route: v.screen.route, id: id}, "learner.json")
}

func (v *visit) eraseForm() (*form, error) {
	id, err := v.learnerID()
	if err != nil {
		return nil, err
	}
	learner, err := v.whoIs(id)
	return &form{
		about: []fact{learner}, back: at(learnerPath, "id", id), danger: true,
		intro: v.t("This removes the learner's email, phone and what staff wrote about them, and may cancel an unpaid order. Their access, their balance and the records of money stay.",
			"Ini menghapus email, nomor telepon, dan catatan staf tentang peserta, dan dapat membatalkan pesanan yang belum dibayar. Akses, saldo, dan catatan keuangannya tetap ada."),
		fields: []field{
			v.reasonField(),
			{name: "phones", label: v.t("Other phone numbers", "Nomor telepon lain"), kind: lines, hint: v.t("Any that support has messaged and that no purchase has, one to a line.", "Nomor yang pernah dikirimi pesan oleh staf dan tidak ada di pembelian, satu per baris.")},
			{name: "sure", label: v.t("I understand that this cannot be undone", "Saya paham bahwa ini tidak dapat dibatalkan"), kind: tick, required: true},
		},
		send: func(c call) (reply, error) {
			c.body.take("sure")
			return v.send(c)
		},
		result: func(id string) (outcome, error) {
			erasure, _, err := v.Privacy.Erasure(v.ctx, id)
			if err == nil && !erasure.Finished {
				err = errUnfinished
			}
			return outcome{tone: good, headline: v.t("The learner's personal data is erased.", "Data pribadi peserta sudah dihapus.")}, err
		},
	}, err
}
