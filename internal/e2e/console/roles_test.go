package console

import (
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/console"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

var staff = []string{"support", "finance", "admin"}

// door is a screen, on a real record, and who may open it.
type door struct {
	pattern, roles string
	// url is beneath /console, and is the pattern unless set.
	url string
	// typed is what makes the screen's form go through. A page has none.
	typed entries
}

func (d door) admits(role string) bool { return slices.Contains(strings.Fields(d.roles), role) }

// doors is written from the requirements, and owes nothing to the console's own table.
func (s *stock) doors() []door {
	const all, support, finance, admin = "support finance admin", "support admin", "finance admin", "admin"
	short := func(url string) string { return strings.TrimPrefix(url, "/console") }
	paid, learner, wallet := "/purchases/"+s.paid.ID, short(learnerURL(s.paid.LearnerID)), "/wallets/"+s.account
	period, press, sum := "?from="+dayOf(s.opened)+"&to="+dayOf(s.Clock.Now()), entries{}, entries{"amount": "1.000", "reason": "Asked"}
	doors := []door{
		{"", all, "", nil},
		{"/search", all, "/search?q=learner-a", nil},
		{"/queue", all, "", nil},
		{"/purchases", all, "", nil},
		{"/purchases/:id", all, paid, nil},
		{"/purchases/:id/recheck", support, paid + "/recheck", press},
		{"/purchases/:id/cancel", support, "/purchases/" + s.unpaid.ID + "/cancel", press},
		{"/purchases/:id/refund", finance, paid + "/refund", sum},
		{"/purchases/:id/resolve/:flag", finance, "/purchases/" + s.flagged.ID + "/resolve/amount_mismatch", withReason()},
		{"/purchases/:id/resolve/:flag", all, paid + "/resolve/unresolved", nil},
		{"/purchases/:id/move-access", support, paid + "/move-access", entries{"access_until": dayOf(s.Clock.Now().Add(60 * oneDay)), "reason": "Ill"}},
		{"/purchases/:id/end-access", support, paid + "/end-access", withReason()},
		{"/new/offline-payment", finance, "", entries{"learner_id": "learner-d", "course_id": testkit.CourseID, "amount": "250.000", "reference": "BCA-9"}},
		{"/learner", all, learner, nil},
		{"/learner/export", admin, strings.Replace(learner, "?", "/export?", 1), nil},
		{"/learner/erase", admin, "/learner/erase?id=learner-a", entries{"reason": "Asked", "sure": "yes"}},
		{"/wallets/:id", all, wallet, nil},
		{"/wallets/:id/credit", finance, wallet + "/credit", sum},
		{"/wallets/:id/debit", finance, wallet + "/debit", sum},
		{"/access", all, "", nil},
		{"/new/grant", support, "", entries{"learner_id": "learner-e", "course_id": testkit.CourseID, "reason": "Prize"}},
		{"/messages", support, "", nil},
		{"/messages/:id", support, "/messages/" + s.messages[0].ID, nil},
		{"/messages/:id/redeliver", support, "/messages/" + s.messages[0].ID + "/redeliver", withReason()},
		{"/messages/:id/resolve", support, "/messages/" + s.messages[1].ID + "/resolve", withReason()},
		{"/new/message", support, "", entries{"phone": samplePhone, "template": "class_reminder"}},
		{"/new/redelivery", support, "", withReason()},
		{"/summary", finance, "", nil},
		{"/summary/movements.csv", finance, "/summary/movements.csv" + period, nil},
		{"/summary/movements.xlsx", finance, "/summary/movements.xlsx" + period, nil},
		{"/statements", finance, "", nil},
		{"/statements/:id", finance, short(s.statementURL), nil},
		{"/new/upload", finance, "", s.statement()},
		// Midtrans has no list to pull, so this form is tried elsewhere.
		{"/new/pull", finance, "", nil},
		{"/differences", finance, "", nil},
		{"/differences/:id", finance, "/differences/" + s.linkable.ID, nil},
		{"/differences/:id/close", finance, "/differences/" + s.unlisted.ID + "/close", withReason()},
		{"/differences/:id/link", finance, "/differences/" + s.linkable.ID + "/link", withReason()},
		{"/courses", all, "", nil},
		{"/courses/:id", all, "/courses/" + testkit.CourseID, nil},
		{"/new/course", admin, "", entries{"id": "sql-101", "title": "SQL", "price": "100.000"}},
		{"/courses/:id/edit", admin, "/courses/" + testkit.CourseID + "/edit", entries{"title": "Go"}},
		{"/vouchers", admin, "", nil},
		{"/vouchers/:id", admin, "/vouchers/HEMAT", nil},
		{"/vouchers.xlsx", admin, short(s.codesURL), nil},
		{"/new/vouchers", admin, "", entries{"percent_off": "100"}},
		{"/vouchers/:id/withdraw", admin, "/vouchers/HEMAT/withdraw", press},
		{"/imports", admin, "", nil},
		{"/imports/:id", admin, short(s.importURL), nil},
		{"/new/import", admin, "", entries{"file": importHeader + "A-1,citra,go-101,250000,2020-01-31\n"}},
		{"/keys", admin, "", nil},
		{"/new/key", admin, "", entries{"name": "mine", "roles": "admin"}},
		{"/keys/:id/revoke", admin, "/keys/spare/revoke", press},
		{"/setup", admin, "", press},
	}
	for i, d := range doors {
		if d.url == "" {
			d.url = d.pattern
		}
		doors[i].pattern, doors[i].url = "/console"+d.pattern, "/console"+d.url
	}
	return doors
}

func (s *stock) checkRoutes(t *testing.T) {
	// Those who cannot sign in also send their token, as they would to the API.
	browsers := map[string]browser{"nobody": newBrowser(t, s.API)}
	for _, role := range []string{"learner", "service"} {
		browsers[role] = newBrowser(t, s.API).with("Authorization", "Bearer "+s.token(role))
		browsers[role].trySignIn(s.token(role)).expect(http.StatusForbidden)
	}
	for _, role := range staff {
		browsers[role] = s.as(role)
	}
	doors, methods := s.doors(), map[string][]string{}
	for _, route := range console.Routes() {
		methods[route.Path] = append(methods[route.Path], route.Method)
		assert.True(t, slices.ContainsFunc(doors, func(d door) bool { return d.pattern == route.Path }), "the table lacks %s", route.Path)
	}

	for _, d := range doors {
		require.Contains(t, methods, d.pattern)
		// What an outsider posts would go through for an admin, so only the role stops it.
		press := form{method: "post", action: d.url}
		if d.typed != nil {
			_, press = browsers["admin"].open(d.url).prepare(d.typed)
		} else if slices.Contains(methods[d.pattern], http.MethodPost) {
			press.action += "?key=" + testkit.NewKey()
		}
		for role, b := range browsers {
			answers := []page{b.get(d.url)}
			if !d.admits(role) && slices.Contains(methods[d.pattern], http.MethodPost) {
				answers = append(answers, press.in(b).submit())
			}
			for _, p := range answers {
				require.NoError(t, p.Err)
				assert.Equal(t, !slices.Contains(staff, role), p.asksToSignIn(), "%s by %s", d.url, role)
				assert.Equal(t, map[bool]int{true: http.StatusOK, false: http.StatusForbidden}[d.admits(role) || p.asksToSignIn()], p.Status, "%s by %s", d.url, role)
				assertGuarded(t, p)
			}
		}
	}

	for role, b := range browsers {
		for _, path := range []string{"/console/assets/console.css", "/console/assets/console.js", "/console/assets/icon.svg", signInPath} {
			assertGuarded(t, b.get(path).expect(http.StatusOK))
		}
		if unknown := b.get("/console/no/such/page"); slices.Contains(staff, role) {
			unknown.expect(http.StatusNotFound).says("There is no such page.")
		} else {
			assert.True(t, unknown.asksToSignIn())
		}
		assert.True(t, b.post("/console/sign-out", nil).asksToSignIn())
		assert.True(t, b.get("/console").asksToSignIn(), "%s is still signed in", role)
	}
}

func (s *stock) checkFormsWork(t *testing.T) {
	for _, d := range s.doors() {
		if d.typed == nil {
			continue
		}
		// The least of the roles that may.
		_, press := s.as(strings.Fields(d.roles)[0]).open(d.url).prepare(d.typed)
		before := s.digests()
		press.submit().expect(http.StatusOK)
		if d.pattern != "/console/setup" && d.pattern != "/console/purchases/:id/recheck" {
			assert.NotEqual(t, before, s.digests(), "%s did nothing", d.url)
		}
	}
}

func (s *stock) checkAPIRoles(t *testing.T) {
	fill := strings.NewReplacer(
		"enrollments/:id", "enrollments/"+s.paid.ID, "courses/:id", "courses/"+testkit.CourseID, "notifications/:id", "notifications/"+s.messages[0].ID,
		"differences/:id", "differences/"+s.linkable.ID, "learners/:id", "learners/learner-b", ":account", s.account, ":code", "HEMAT", ":name", "spare",
		"/api/reconciliations/:id", strings.Replace(s.statementURL, "/console/statements", "/api/reconciliations", 1),
		"/api/imports/:id", strings.Replace(s.importURL, "/console", "/api", 1),
	)
	doors := s.doors()
	for _, route := range console.Routes() {
		method, path, _ := strings.Cut(fill.Replace(route.APIRoute), " ")
		for _, role := range staff {
			admitted := slices.ContainsFunc(doors, func(d door) bool { return d.pattern == route.Path && d.admits(role) })
			reply := s.API.WithToken(s.token(role)).Send(method, path, "")
			require.NoError(t, reply.Err)
			// The record is real, so a 404 is how the API hides it.
			assert.Equal(t, admitted, reply.Status != http.StatusForbidden && reply.Status != http.StatusNotFound, "%s for %s: %.200s", route.APIRoute, role, reply)
		}
	}
}

// checkPanels takes the pages that each role has reached by links.
func (s *stock) checkPanels(t *testing.T, seen map[string]map[string]page) {
	const support, finance, admin = "support admin", "finance admin", "admin"
	for _, panel := range []struct{ url, shows, roles string }{
		{"/console", "Sales, last", finance},
		{"/console", "Top courses", finance},
		{"/console", "WhatsApp has not said", support},
		{"/console", "The wrong amount arrived", "support finance admin"},
		{"/console/queue", "WhatsApp has not said", support},
		{"/console/queue?kind=messages", "WhatsApp has not said", support},
		{"/console/queue", "not in the statement", finance},
		{"/console/queue?kind=differences", "not in the statement", finance},
		{purchaseURL(s.paid), "WhatsApp message", support},
		{learnerURL(s.paid.LearnerID), "course_receipt", support},
		{learnerURL(s.paid.LearnerID), "Erase personal data", admin},
		{"/console/purchases/" + s.unlisted.EnrollmentID, "not in the statement", finance},
		{"/console/courses/" + testkit.CourseID, "History", admin},
		{"/console/search?q=hemat", "HEMAT", admin},
	} {
		for _, role := range staff {
			p, found := seen[role][panel.url]
			if !found {
				p = s.as(role).open(panel.url)
			}
			assert.Equal(t, door{roles: panel.roles}.admits(role), strings.Contains(p.text(), panel.shows), "%q on %s for %s", panel.shows, panel.url, role)
		}
	}

	for _, role := range staff {
		paths := slices.Collect(maps.Keys(seen[role]))
		for _, d := range s.doors() {
			// Search and a recheck are buttons, and no purchase has every flag.
			if regexp.MustCompile(`/(search|recheck|:flag)$`).MatchString(d.pattern) {
				continue
			}
			linked := slices.ContainsFunc(paths, regexp.MustCompile("^"+strings.ReplaceAll(d.pattern, ":id", "[^/]+")+`($|\?)`).MatchString)
			assert.Equal(t, d.admits(role), linked, "whether links lead %s to %s", role, d.pattern)
		}
	}
}
