package console

import (
	"net/http"
	"slices"
	"unicode/utf8"

	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/voucher"
	"github.com/sekali-dev/sekali/internal/wallet"
)

// maxSearchBytes is the length of the longest id.
const maxSearchBytes = 255

// matches are the records that go by one name.
type matches struct {
	purchases []enrollment.Enrollment
	// more says that a learner's page has purchases that are left out here.
	more    bool
	wallet  wallet.Wallet
	voucher voucher.Voucher
	course  course.Course
}

// search tries the text as each kind of name, since staff cannot tell which they hold.
// Every try is one seek in an index.
func (v *visit) search() error {
	var found matches
	switch name := v.query("q"); {
	case len(name) > maxSearchBytes || !utf8.ValidString(name):
		return v.refuse(http.StatusUnprocessableEntity, v.t("That is too long to be an id. Search for one thing at a time.", "Terlalu panjang untuk sebuah ID. Cari satu hal dalam satu waktu."))
	case name != "":
		if err := v.findPurchases(name, &found); err != nil {
			return err
		}
		if err := v.findOthers(name, &found); err != nil {
			return err
		}
	}
	return v.show(v.searchPage(found))
}

func (v *visit) findPurchases(name string, found *matches) error {
	for _, filter := range []enrollment.Filter{{Reference: name}, {Email: name}, {LearnerID: name}} {
		page, err := v.Enrollments.List(v.ctx, filter, mongodb.PageRequest{})
		if err != nil {
			return err
		}
		found.more = found.more || page.NextCursor != ""
		for _, e := range page.Items {
			if !slices.ContainsFunc(found.purchases, func(seen enrollment.Enrollment) bool { return seen.ID == e.ID }) {
				found.purchases = append(found.purchases, e)
			}
		}
	}
	return nil
}

func (v *visit) findOthers(name string, found *matches) (err error) {
	if found.course, err = v.Courses.Get(v.ctx, name); unlessMissing(err) != nil {
		return err
	}
	if v.can(voucherPath) {
		if found.voucher, err = v.Vouchers.Get(v.ctx, name); unlessMissing(err) != nil {
			return err
		}
	}
	if !v.can(walletPath) {
		return nil
	}
	if found.wallet, err = v.Wallets.ByAccount(v.ctx, name); err == nil || unlessMissing(err) != nil {
		return err
	}
	found.wallet, _, err = v.Wallets.ByOwner(v.ctx, name)
	return err
}

// hits are what was found besides the purchases, and the learners of those.
func (v *visit) hits(found matches) (hits []fact) {
	add := func(path, name string, values ...string) {
		hit := fact{v.title(path), name, at(path, values...)}
		if name != "" && !slices.ContainsFunc(hits, func(seen fact) bool { return seen.link == hit.link }) {
			hits = append(hits, hit)
		}
	}
	for _, e := range found.purchases {
		add(learnerPath, fullNameOf(e), "id", e.LearnerID)
	}
	add(learnerPath, found.wallet.Owner, "id", found.wallet.Owner)
	add(walletPath, grouped(found.wallet.Account), found.wallet.Account)
	add(voucherPath, found.voucher.Code, found.voucher.Code)
	add(coursePath, found.course.Title, found.course.ID)
	return hits
}
