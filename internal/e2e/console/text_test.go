package console

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
)

// checkText shows that hostile text reached the pages. The browser has already failed
// any page on which it became an element.
func (s *stock) checkText(t *testing.T, pages map[string]page) {
	purchase, learner, course := purchaseURL(s.paid), learnerURL(s.paid.LearnerID), "/console/courses/"+testkit.CourseID
	for name, urls := range map[string][]string{
		"title":     {"/console", "/console/purchases", "/console/queue", "/console/access", "/console/summary", "/console/courses", "/console/new/grant", course, purchase, learner, purchase + "/refund"},
		"email":     {"/console/purchases", "/console/vouchers/HEMAT", purchase, learner, purchase + "/refund"},
		"id":        {"/console/access", "/console/wallets/" + s.account, purchase, learner},
		"reason":    {purchase, "/console/wallets/" + s.account},
		"reference": {purchaseURL(s.offline)},
		"order":     {s.statementURL},
	} {
		for _, url := range urls {
			require.Contains(t, pages, url)
			assert.Contains(t, pages[url].text(), hostile(name), url)
		}
	}
	assert.Equal(t, hostile("title"), pages[course+"/edit"].form().values.Get("title"))

	admin, typed := s.as("admin"), hostile("typed")
	upload := s.period()
	upload["file"] = "Order ID,Amount,Transaction status\nA-1,<script>'cell'</script>,settlement\n"
	assert.Contains(t, admin.open("/console/new/upload").submit(upload).wrong("file"), `"<script>'cell'</script>"`)
	assert.Contains(t, admin.open("/console/new/import").submit(entries{"file": "<script>'head'</script>,b\n1,2\n"}).wrong("file"), `"<script>'head'</script>"`)
	admin.open("/console/search?q=" + url.QueryEscape(typed)).says(typed)
	review, press := admin.open(purchase + "/refund").prepare(entries{"reason": typed})
	assert.Equal(t, []string{typed, typed, typed}, []string{review.fact("Reason"), press.values.Get("reason"), review.click("Change").form().values.Get("reason")})
	refused := admin.open("/console/new/message").submit(entries{"phone": typed, "parameters": typed}).expect(http.StatusUnprocessableEntity)
	assert.Equal(t, []string{typed, typed}, []string{refused.form().values.Get("phone"), refused.form().values.Get("parameters")})
}

func (s *stock) checkNonsense(t *testing.T) {
	admin, nonsense := s.as("admin"), hostile("query")+"\xff\x00"
	query := url.Values{}
	for _, name := range strings.Fields("q id status course learner channel kind from to basis issues did again learner_id course_id") {
		query.Set(name, nonsense)
	}
	for _, d := range s.doors() {
		path, _, _ := strings.Cut(d.url, "?")
		tries := []string{path + "?" + query.Encode(), path + "?cursor=" + url.QueryEscape(nonsense)}
		if strings.Contains(d.pattern, ":id") {
			tries = []string{tries[1], strings.ReplaceAll(d.pattern, ":id", url.PathEscape(nonsense))}
		}
		for _, try := range tries {
			p := admin.get(try)
			require.NoError(t, p.Err)
			assert.Less(t, p.Status, http.StatusInternalServerError, try)
		}
	}
}

func TestAnyLearnersIDReachesTheirPageExportAndErasure(t *testing.T) {
	t.Parallel()
	o := newOffice(t, shop.Stripe)
	admin := o.as("admin")
	ids := []string{"a/b", "a%2Fb", "auth0|5f7c", "100%", "a b", "a+b", "..", "a/", "a?b#c&id=d", "José"}
	for _, id := range ids {
		o.SignedInWithEmail(id, "someone@example.com").Enroll(shop.Card()).Paid(t)
	}

	for _, id := range ids {
		learner := admin.open("/console/search?q=" + url.QueryEscape(id)).click("someone@example.com (" + id + ")").says("id: " + id)
		var export sekali.LearnerExport
		require.NoError(t, json.Unmarshal(learner.click("Export data").Body, &export))
		require.Len(t, export.Enrollments, 1, id)
		assert.Equal(t, id, export.Enrollments[0].LearnerID)
		assert.Equal(t, []string{"someone@example.com"}, export.Emails, "%s was erased with another", id)

		erased := learner.click("Erase personal data").complete(entries{"reason": "Asked", "sure": "yes"}).says("personal data is erased")
		assert.NotContains(t, erased.click("Done").says("id: "+id).text(), "someone@example.com")
	}
}
