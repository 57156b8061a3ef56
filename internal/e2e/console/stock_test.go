package console

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
	"github.com/sekali-dev/sekali/internal/money"
)

// hostile would leave an attribute or a text, and run, if a page did not escape it.
func hostile(name string) string { return `x"'></textarea></title><script>` + name + `()</script>` }

func asJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func asCell(text string) string { return `"` + strings.ReplaceAll(text, `"`, `""`) + `"` }

const importHeader = "order_id,learner_id,course_id,amount,paid_at\n"

// stock is an office with a record of every kind, in which all free text is hostile.
type stock struct {
	*office
	paid, unpaid, flagged, offline sekali.Enrollment
	messages                       [2]sekali.Notification
	linkable, unlisted             sekali.Difference
	account, statementURL          string
	importURL, codesURL            string
}

func newStock(t *testing.T) *stock {
	s := &stock{office: newOffice(t, shop.Midtrans, platformDown(t)...)}
	reason := asJSON(hostile("reason"))
	s.call(http.MethodPatch, "/api/courses/"+testkit.CourseID, `{"access_days":30,"title":`+asJSON(hostile("title"))+`}`)
	s.call(http.MethodPost, "/api/vouchers", `{"code":"HEMAT","percent_off":20}`)
	s.call(http.MethodPost, "/api/keys", `{"name":"spare","roles":["support"]}`)

	order := testkit.QRISOrder()
	order.VoucherCode, order.AmountCents, order.Phone, order.WhatsappOptIn = new("HEMAT"), shop.Price-shop.Part, new(samplePhone), new(true)
	s.paid = s.SignedInWithEmail(hostile("id"), hostile("email")+"@example.com").Enroll(order).Pending(t)
	s.Pay(s.paid, sim.Payment{})
	s.Notify()
	s.call(http.MethodPost, "/api/enrollments/"+s.paid.ID+"/refunds", `{"amount_cents":100000,"reason":`+reason+`}`)
	s.account = s.walletOf(s.paid.LearnerID, 0)
	s.call(http.MethodPost, "/api/wallets/"+s.account+"/credits", `{"amount_cents":25000000,"reason":`+reason+`}`)
	s.offline = s.call(http.MethodPost, "/api/courses/"+testkit.CourseID+"/offline-payments", `{"learner_id":"finance-2","amount_cents":25000000,"reference":`+asJSON(hostile("reference"))+`}`).Paid(t)
	s.flagged, s.messages = s.mismatch(), [2]sekali.Notification{s.lostMessage(), s.lostMessage()}

	hidden, unlisted := s.hiddenPayment(), s.unlistedSale()
	s.Simulator.Shared().Books.Invent(hostile("order"), sim.Charge, money.Rupiah(1000))
	s.statementURL = s.reconcile().url
	s.linkable, s.unlisted = s.differenceOf(hidden), s.differenceOf(unlisted)
	s.unpaid = s.API.As("learner-b").Enroll(testkit.QRISOrder()).Pending(t)

	admin := s.as("admin")
	s.importURL = s.await(admin.open("/console/new/import").submit(entries{"file": importHeader + "A-1,citra," + asCell(hostile("cell")) + ",250000,2020-01-31\n"})).url
	links := admin.open("/console/vouchers/HEMAT").links()
	s.codesURL = links[slices.IndexFunc(links, func(link string) bool { return strings.Contains(link, ".xlsx") })]
	return s
}

// crawl opens every page that links lead to from Home, and returns them by their URL
// less any key. Each must open.
func crawl(b browser) map[string]page {
	pages, queue := map[string]page{}, []string{"/console"}
	for ; len(queue) > 0; queue = queue[1:] {
		require.Less(b.t, len(pages), 500)
		u, err := url.Parse(queue[0])
		require.NoError(b.t, err)
		query := u.Query()
		// There is no end of months.
		maps.DeleteFunc(query, func(name string, _ []string) bool { return name == "key" || name == "from" || name == "to" })
		name := strings.TrimSuffix(u.Path+"?"+query.Encode(), "?")
		if _, seen := pages[name]; seen || query.Has("lang") || u.Path == "" {
			continue
		}
		p := b.get(queue[0])
		require.NoError(b.t, p.Err)
		assert.Equal(b.t, http.StatusOK, p.Status, "a link leads to %s: %s", queue[0], p.text())
		pages[name], queue = p, append(queue, linksIn(p.root)...)
	}
	return pages
}

// Stocking takes longer than reading, so these share one office. The last changes it.
func TestAStockedOffice(t *testing.T) {
	t.Parallel()
	s := newStock(t)
	before, seen := s.digests(), map[string]map[string]page{}
	for _, role := range staff {
		s.within("every link opens for "+role, func(*testing.T) { seen[role] = crawl(s.as(role)) })
	}
	s.within("text stays text", func(t *testing.T) { s.checkText(t, seen["admin"]) })
	s.within("amounts are in rupiah", func(t *testing.T) { checkAmounts(t, seen["admin"]) })
	s.within("in Indonesian", func(t *testing.T) {
		checkIndonesian(t, seen["admin"], crawl(s.as("admin").with("Accept-Language", "id")))
	})
	s.within("panels", func(t *testing.T) { s.checkPanels(t, seen) })
	s.within("search", s.checkSearch)
	s.within("nonsense in a URL", s.checkNonsense)
	s.within("every route with every role", s.checkRoutes)
	require.Equal(t, before, s.digests(), "a GET or a forbidden POST changed a record")
	s.within("what was forbidden works for an admin", s.checkFormsWork)
	s.within("the API has the same roles", s.checkAPIRoles)
}
