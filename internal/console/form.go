package console

import (
	"errors"
	"io"
	"net/http"
	"net/url"

	"github.com/google/uuid"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/idempotency"
)

// form is what a screen asks for, and how that becomes a call to its route.
type form struct {
	intro string
	// about says what the form acts on.
	about  []fact
	fields []field
	// button names the act. Unless set, it is the screen's title.
	button string
	danger bool
	// closed says why there is nothing to do.
	closed string
	// back is where the form leads when it is left or done.
	back string

	// review says what confirming will do. A form that has one is sent there first.
	review func(body) ([]fact, error)
	// send replaces the plain call of the screen's route.
	send func(call) (reply, error)
	// result says what came of a spent key, from the record that it made.
	result func(recordID string) (outcome, error)
	// next follows the success of a form that has no key.
	next func(reply) error
}

// fact is one line of a summary.
type fact struct{ label, value, link string }

// outcome is what a spent key did.
type outcome struct {
	tone             tone
	headline, detail string
	facts            []fact
	links            []link
	// pending has the page ask again.
	pending bool
}

// errUnfinished is a result that has the form shown again, to be sent under the same key.
var errUnfinished = errors.New("the key is spent, and its work is not finished")

// said is the result of a form that does nothing but succeed.
func said(headline string) func(string) (outcome, error) {
	return func(string) (outcome, error) { return outcome{tone: good, headline: headline}, nil }
}

// The values of ?step=. A form that has none is at its start.
const stepReview, stepEdit = "review", "edit"

// The values of ?again=, which says that a spent key was sent once more.
const sameAgain, changedAgain = "same", "changed"

// drawForm makes a screen's form. It fails only if the record cannot be read, since a
// form that its own twin has made pointless must still reach its result.
type drawForm func(*visit) (*form, error)

// show draws the form, its review or, once its key is spent, its result. A review is a
// GET, so that reloading it or going back to it sends nothing.
func (draw drawForm) show(v *visit) error {
	if v.screen.keyed && v.query("key") == "" {
		return v.redirect(v.here("key", uuid.NewString(), "by", v.caller.ID))
	}
	f, err := draw(v)
	if err != nil {
		return err
	}
	switch result, spent, err := v.resultOf(f); {
	case err != nil:
		return err
	case spent:
		return v.show(v.resultPage(f, result))
	}
	typed := v.c.QueryParams()
	if step := v.query("step"); step != stepReview || f.review == nil {
		if step == "" {
			typed = f.initial(typed)
		}
		return v.show(v.formPage(f, typed, nil))
	}
	entered, err := v.parse(f, typed)
	var facts []fact
	if err == nil {
		facts, err = f.review(entered)
	}
	if err != nil {
		return v.redraw(f, typed, err)
	}
	return v.show(v.reviewPage(f, typed, facts))
}

func (draw drawForm) submit(v *visit) error {
	c := call{route: v.screen.route, id: v.id()}
	typed, file, err := v.readSubmission()
	if err == nil && v.screen.keyed {
		c.key, err = v.key()
	}
	if err != nil {
		return err
	}
	f, err := draw(v)
	if err != nil {
		return err
	}
	if f.send == nil {
		f.send = v.send
	}
	var got reply
	if c.body, err = v.parse(f, typed); err == nil {
		c.file = file
		got, err = f.send(c)
	}
	switch {
	case err == nil && !v.screen.keyed:
		return f.next(got)
	// A 402 spends its key, and is a result like any other.
	case err == nil, v.refusalOf(err).status == http.StatusPaymentRequired:
		return v.redirect(v.formURL("again", only(got.replayed, sameAgain)))
	case fault.CodeOf(err) == fault.IdempotencyKeyReused:
		return v.redirect(v.formURL("again", changedAgain))
	}
	if file != nil {
		// A browser reads no answer until it has sent the whole file.
		_, _ = io.Copy(io.Discard, file)
	}
	return v.redraw(f, typed, err)
}

func (v *visit) redraw(f *form, typed url.Values, err error) error {
	refused := v.refusalOf(err)
	if drawErr := v.render(refused.status, v.formPage(f, typed, refused)); drawErr != nil {
		return drawErr
	}
	return err
}

// formURL is the form's own, with its record and its key but nothing that was typed.
func (v *visit) formURL(pairs ...string) string {
	return withQuery(v.c.Request().URL.EscapedPath(), url.Values{}, append(pairs, "id", v.c.QueryParam("id"), "key", v.query("key"), "by", v.c.QueryParam("by")))
}

// anew is the URL that gets the same form a new key.
func (v *visit) anew() link {
	return link{v.t("Start a new form", "Mulai formulir baru"), withQuery(v.c.Request().URL.EscapedPath(), url.Values{}, []string{"id", v.c.QueryParam("id")})}
}

// key refuses a form that a colleague opened. Keys are each user's own, so under this
// caller it would look unspent, and act a second time.
func (v *visit) key() (idempotency.Key, error) {
	if by := v.c.QueryParam("by"); by != "" && by != v.caller.ID {
		return "", v.refuse(http.StatusForbidden, v.t("%s opened this form, and may have sent it. Look at the record, and open a form of your own if it is still needed.",
			"Formulir ini dibuka oleh %s, dan mungkin sudah dikirim. Periksa catatannya, lalu buka formulir Anda sendiri jika masih diperlukan.", by))
	}
	key, err := idempotency.ParseKey(v.query("key"))
	if err != nil {
		return "", v.refuse(http.StatusBadRequest, v.t("This form's address is cut short, so nothing was done. Open the form again.", "Alamat formulir ini terpotong, jadi tidak ada yang dijalankan. Buka lagi formulirnya."))
	}
	return key, nil
}

func (v *visit) resultOf(f *form) (result outcome, spent bool, err error) {
	if !v.screen.keyed {
		return result, false, nil
	}
	key, err := v.key()
	if err != nil {
		return result, false, err
	}
	recordID, spent, err := v.recordOf(key)
	if !spent {
		return result, false, err
	}
	switch result, err = f.result(recordID); {
	case errors.Is(err, errUnfinished):
		return result, false, nil
	case fault.CodeOf(err) == fault.NotFound:
		return result, false, v.usedElsewhere()
	}
	return result, true, err
}

// recordOf returns what a key of the caller's has made.
func (v *visit) recordOf(key idempotency.Key) (id string, spent bool, err error) {
	id, subject, spent, err := idempotency.Spent(v.ctx, v.DB, idempotency.Caller{Owner: v.caller.ID, Key: key})
	if spent && subject != "" && v.id() != "" && subject != v.id() {
		return "", false, v.usedElsewhere()
	}
	return id, spent, err
}

func (v *visit) usedElsewhere() error {
	return v.refuse(http.StatusUnprocessableEntity, v.t("This address has another form's key in it. Open the form again.", "Alamat ini memuat kunci formulir lain. Buka lagi formulirnya."))
}

// only is the value if the condition holds, and else the zero value.
func only[T any](condition bool, value T) (zero T) {
	if condition {
		return value
	}
	return zero
}
