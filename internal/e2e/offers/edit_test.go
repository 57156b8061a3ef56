package offers

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

// offerEverything puts up "all", which has every term.
func (s *school) offerEverything() sekali.Course {
	s.offer("go", ``)
	return s.offer("all", `"seats": 5, "on_sale": false, "repurchase": "once", "includes": ["go"], "access_days": 30, "listed": false,
		"prices": [{"price_cents": 100, "until": "2040-01-31"}], "sale_from": "2040-01-01", "sale_until": "2040-03-01"`)
}

func (s *school) changes(id string) (lines []string) {
	for _, line := range *s.course(id).History {
		lines = append(lines, line.By+" "+line.What+" "+*line.Detail)
	}
	return lines
}

func ifMatch(tag string) sekali.RequestEditorFn { return testkit.Header("If-Match", tag) }

func TestACourseThatWasReadCanBeSentBack(t *testing.T) {
	s := open(t)
	s.offerEverything()
	for i := range 110 {
		s.edit("all", fmt.Sprintf(`{"title": "%d %s"}`, i, strings.Repeat("é", 190)))
	}
	for _, id := range []string{"go", "all"} {
		read := s.admin().Send(http.MethodGet, "/api/courses/"+id, "")

		for _, send := range []func(string, string, ...sekali.RequestEditorFn) testkit.Reply{s.put, s.patch} {
			sent := send(id, string(read.Body), ifMatch(read.Header.Get("ETag")))
			require.Equal(t, http.StatusOK, sent.Status, sent)
			assert.Equal(t, read.Header.Get("ETag"), sent.Header.Get("ETag"))
		}

		assert.Equal(t, read.Body, s.admin().Send(http.MethodGet, "/api/courses/"+id, "").Body)
	}
	assert.Len(t, s.changes("all"), 100)
	assert.Contains(t, s.changes("all")[99], `→ "109 `)
}

func TestPutResetsTheReleasedTermsAndKeepsTheOthers(t *testing.T) {
	for _, more := range []string{``, `, "includes": null, "access_days": null, "prices": null, "sale_from": "", "sale_until": null, "listed": null`} {
		t.Run(more, func(t *testing.T) {
			s := open(t)
			want := s.offerEverything()
			want.Title, want.Seats, want.SeatsLeft, want.OnSale, want.Repurchase = "New", nil, nil, true, sekali.CourseRepurchaseAllowed

			assert.Equal(t, want, testkit.OK[sekali.Course](t, s.put("all", `{"title": "New", "price_cents": 25000000`+more+`}`)))

			s.put("all", `{"title": "New", "price_cents": 2500, "currency": "USD"}`).Invalid(t, "prices")
			emptied := testkit.OK[sekali.Course](t, s.put("all", `{"title": "New", "price_cents": 2500, "currency": "USD", "prices": [], "includes": []}`))
			assert.Equal(t, []any{0, 0, want.AccessDays}, []any{len(emptied.Prices), len(emptied.Includes), emptied.AccessDays})
		})
	}
}

func TestPatchChangesOnlyWhatItMentions(t *testing.T) {
	s := open(t)
	want := s.offerEverything()
	patch := func(p sekali.CoursePatch) sekali.Course {
		return testkit.OK[sekali.Course](t, testkit.Read(s.admin().PatchCourseWithApplicationMergePatchPlusJSONBody(t.Context(), "all", nil, p)))
	}

	want.Title = "New"
	assert.Equal(t, want, patch(sekali.CoursePatch{"title": "New"}))
	assert.Equal(t, want, patch(sekali.CoursePatch{"repurchase": "", "sale_until": " ", "seats": "", "prices": ""}), "a form's untouched fields")
	s.patch("all", `{"prices": [{"until": "2041-01-31"}]}`).Invalid(t, "prices[0].price_cents")

	bare := s.offer("bare", ``)
	bare.ID, bare.Title = "all", "New"
	assert.Equal(t, bare, patch(sekali.CoursePatch{
		"seats": nil, "on_sale": nil, "repurchase": nil, "includes": nil, "access_days": nil, "listed": nil, "prices": nil, "sale_from": nil, "sale_until": nil,
	}))
	s.patch("none", `{"title": "New"}`).Refused(t, http.StatusNotFound, "not_found")
}

func TestBadTermsNameTheirField(t *testing.T) {
	s := open(t)
	s.offerEverything()
	s.offer("plain", `"seats": 1`)
	s.buy(ana, "plain")
	before := s.course("plain")
	for body, field := range map[string]string{
		`"includes": ["plain"]`:    "includes",
		`"includes": ["none"]`:     "includes",
		`"includes": [""]`:         "includes",
		`"includes": ["all"]`:      "includes",
		`"includes": ["go", "go"]`: "includes",
		`"includes": "go"`:         "includes",
		`"includes": ["go"` + strings.Repeat(`, "x"`, 50) + `]`: "includes",
		`"access_days": 0`:     "access_days",
		`"access_days": 1.5`:   "access_days",
		`"access_days": 36501`: "access_days",
		`"prices": [{"price_cents": 100, "until": "2040-02-01"}, {"price_cents": 200, "until": "2040-02-01"}]`: "prices",
		`"prices": [{"price_cents": 150, "until": "2040-02-01"}]`:                                              "prices",
		`"prices": [{"price_cents": 100}]`:                                                                     "prices[0].until",
		`"prices": [{"price_cents": 100, "until": "1 Feb"}]`:                                                   "prices[0].until",
		`"sale_from": "2040-02-02", "sale_until": "2040-02-01"`:                                                "sale_until",
		`"sale_from": "2040-02-02T10:00"`:                                                                      "sale_from",
		`"seats": 0`:                                                                                           "seats",
		`"title": null`:                                                                                        "title",
		`"price_cents": null`:                                                                                  "price_cents",
		`"acess_days": 3`:                                                                                      "acess_days",
	} {
		s.patch("plain", "{"+body+"}").Invalid(t, field)
	}
	s.patch("go", `{"includes": ["plain"]}`).Invalid(t, "includes")
	assert.Equal(t, before, s.course("plain"))
}

func TestRacingEditsNeverNestBundles(t *testing.T) {
	s := open(t)
	for round := range 5 {
		ids := []string{fmt.Sprint("a", round), fmt.Sprint("b", round), fmt.Sprint("c", round)}
		for _, id := range ids {
			s.offer(id, ``)
		}

		replies := testkit.Race(2, func(i int) testkit.Reply { return s.patch(ids[i], `{"includes": ["`+ids[i+1]+`"]}`) })

		require.ElementsMatch(t, []int{http.StatusOK, http.StatusUnprocessableEntity}, []int{replies[0].Status, replies[1].Status})
	}
}

func TestIfMatchLetsOneOfRacingEditsThrough(t *testing.T) {
	s := open(t)
	s.offer("go", `"seats": 5`)
	tag := func() string {
		return s.API.WithToken("").Send(http.MethodGet, "/api/courses/go", "").Header.Get("ETag")
	}
	read := tag()
	s.buy(ana, "go")

	replies := testkit.Race(6, func(i int) testkit.Reply { return s.patch("go", fmt.Sprintf(`{"title": "%d"}`, i), ifMatch(read)) })

	for _, reply := range replies {
		if reply.Status != http.StatusOK {
			reply.Refused(t, http.StatusPreconditionFailed, "precondition_failed")
		}
	}
	assert.Len(t, s.changes("go"), 2)
	const terms = `{"title": "Go", "price_cents": 100}`
	for _, form := range []string{"W/%s", `"other", %s`, "*%.0s"} {
		testkit.OK[sekali.Course](t, s.put("go", terms, ifMatch(fmt.Sprintf(form, tag()))))
	}
	s.put("new", terms, ifMatch("*")).Refused(t, http.StatusPreconditionFailed, "precondition_failed")

	// Format 1 sets its terms and counts no revision.
	read = tag()
	_, err := s.DB.Collection("courses").UpdateByID(t.Context(), "go", bson.M{"$set": bson.M{"on_sale": false}})
	require.NoError(t, err)
	s.put("go", terms, ifMatch(read)).Refused(t, http.StatusPreconditionFailed, "precondition_failed")
}

func TestOnlyAdminsSeeWhoChangedWhat(t *testing.T) {
	s := open(t)
	s.offer("go", ``)
	testkit.OK[sekali.Course](t, s.API.As("admin-2", "admin").Send(http.MethodPatch, "/api/courses/go", `{"price_cents": 30000000, "sale_until": "2040-01-31"}`))
	s.edit("go", `{"price_cents": 30000000}`)

	lines := s.changes("go")

	assert.Contains(t, lines[0], `admin-1 created title: "Course go"; price_cents: Rp250.000`)
	assert.Equal(t, []string{"admin-2 price_cents Rp250.000 → Rp300.000", "admin-2 sale_until none → 2040-01-31T23:59:59+07:00"}, lines[1:])
	for _, user := range []testkit.User{s.API.WithToken(""), s.API.As(ana), s.Finance} {
		assert.Nil(t, testkit.OK[sekali.Course](t, user.Send(http.MethodGet, "/api/courses/go", "")).History)
	}
}
