package console

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/sim/midtranssim"
	"github.com/sekali-dev/sekali/internal/dev/sim/whatsappsim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/money"
	"github.com/sekali-dev/sekali/internal/session"
)

const (
	oneDay      = 24 * time.Hour
	samplePhone = "0812-3456-7890"
)

var jakarta = time.FixedZone("WIB", 7*60*60)

// office is a shop with WhatsApp, whose clock starts at noon so that no statement has a
// payment near its edge.
type office struct {
	*shop.Shop
	whatsApp *whatsappsim.Simulator
	options  []testkit.Option
	admin    testkit.User
	opened   time.Time
	learners int
}

func newOffice(t *testing.T, provider string, options ...testkit.Option) *office {
	o := &office{Shop: &shop.Shop{World: testkit.New(t), T: t}, options: options}
	year, month, day := o.Clock.Now().In(jakarta).Date()
	o.opened = time.Date(year, month, day+1, 0, 0, 0, 0, jakarta)
	o.Clock.Advance(o.opened.Add(12 * time.Hour).Sub(o.Clock.Now()))
	o.Simulator, o.whatsApp = o.AddSimulator(provider), whatsappsim.New(o.Clock.Now)
	meta := httptest.NewServer(o.whatsApp)
	t.Cleanup(meta.Close)
	for name, value := range o.whatsApp.Settings(meta.URL) {
		o.options = append(o.options, testkit.Setting(name, value))
	}
	o.API = o.another()
	o.Learner, o.Finance, o.admin = o.API.As("learner-1"), o.API.As("finance-1", "finance"), o.API.As("admin-1", "admin")
	o.API.Sell(testkit.CourseID, testkit.Terms())
	return o
}

// platformDown sets events up, for a platform that takes none.
func platformDown(t *testing.T) []testkit.Option {
	return []testkit.Option{
		testkit.Setting("SEKALI_EVENTS_URL", "http://"+testkit.Refusing(t)),
		testkit.Setting("SEKALI_EVENTS_SECRET", "whsec_"+strings.Repeat("A", 32)),
	}
}

func (o *office) another(options ...testkit.Option) *testkit.Instance {
	return o.Another(slices.Concat(o.options, options)...)
}

func (o *office) token(role string) string {
	return testkit.Tokens.Mint(role+"-1", o.Clock.Now().Add(30*oneDay), role)
}

// as is a browser that has just signed in.
func (o *office) as(role string) browser {
	o.T.Helper()
	return newBrowser(o.T, o.API).signIn(o.token(role))
}

// within runs a subtest on the same records.
func (o *office) within(name string, test func(*testing.T)) {
	parent := o.T
	defer func() { o.T = parent }()
	parent.Run(name, func(t *testing.T) {
		o.T = t
		test(t)
	})
}

// call has an admin do something through the API, which must agree.
func (o *office) call(method, path, body string) testkit.Reply {
	o.T.Helper()
	reply := o.admin.Send(method, path, body, testkit.Header("Idempotency-Key", testkit.NewKey()))
	require.NoError(o.T, reply.Err)
	require.Less(o.T, reply.Status, http.StatusMultipleChoices, reply)
	return reply
}

func fetch[T any](o *office, path string) T {
	o.T.Helper()
	return testkit.OK[T](o.T, o.admin.Send(http.MethodGet, path, ""))
}

func (o *office) newLearner() string {
	o.learners++
	return fmt.Sprint("buyer-", o.learners)
}

// sale is a new learner's purchase by card.
func (o *office) sale() sekali.Enrollment {
	o.T.Helper()
	return o.API.As(o.newLearner()).Enroll(shop.Card()).Paid(o.T)
}

func (o *office) hasAccess(learner string) bool { return o.API.As(learner).HasAccess(o.T) }

func (o *office) purchasesOf(learner string) []sekali.Enrollment {
	return fetch[sekali.EnrollmentList](o, "/api/enrollments?learner_id="+url.QueryEscape(learner)).Data
}

// walletOf opens a learner's wallet with so much in it, and returns its account.
func (o *office) walletOf(learner string, cents int64) string {
	account := testkit.OK[sekali.Wallet](o.T, o.API.As(learner).Send(http.MethodGet, "/api/wallet", "")).Account
	if cents > 0 {
		o.call(http.MethodPost, "/api/wallets/"+account+"/credits", fmt.Sprintf(`{"amount_cents":%d,"reason":"Prize"}`, cents))
	}
	return account
}

func (o *office) balance(account string) int64 {
	return fetch[sekali.Wallet](o, "/api/wallets/"+account).BalanceCents
}

// mismatch is a new learner's purchase that needs finance, since too little was paid.
func (o *office) mismatch() sekali.Enrollment {
	e := o.API.As(o.newLearner()).Enroll(testkit.QRISOrder()).Pending(o.T)
	o.Pay(e, sim.Payment{Amount: new(money.Rupiah(50_000))})
	o.Notify()
	return e
}

// unresolvedRefund is a new learner's purchase whose refund met the fault, after which the
// provider could not be reached.
func (o *office) unresolvedRefund(fault sim.Fault) sekali.Enrollment {
	e := o.API.As(o.newLearner()).Enroll(testkit.QRISOrder()).Pending(o.T)
	o.Pay(e, sim.Payment{})
	o.Notify()
	o.Simulator.Faults.Next(sim.OpRefund, fault)
	o.Finance.Refund(e.ID, testkit.NewKey(), shop.Everything).RefundPending(o.T)
	o.Simulator.Faults.Always(func(sim.Op) sim.Fault { return sim.Fault{DropRequest: true} })
	o.Wait()
	o.Simulator.Faults.Always(nil)
	require.Equal(o.T, []string{"refund_unresolved"}, o.Flags(e))
	return e
}

// lostMessage needs support, since WhatsApp never had it and has said nothing.
func (o *office) lostMessage() sekali.Notification {
	o.whatsApp.Faults.Next(whatsappsim.OpSend, sim.Fault{DropRequest: true})
	reply := o.call(http.MethodPost, "/api/notifications", `{"phone":"`+samplePhone+`","template":"class_reminder"}`)
	o.API.WorkAfter(time.Hour)
	return testkit.Expect[sekali.Notification](o.T, reply, http.StatusAccepted)
}

// hiddenPayment is one that Midtrans shows only in its statement.
func (o *office) hiddenPayment() sekali.Enrollment {
	e := o.API.As(o.newLearner()).Enroll(testkit.Order()).Pending(o.T)
	o.Pay(e, sim.Payment{Channel: "dana"})
	o.Simulator.Webhooks()
	return e
}

// unlistedSale is one that the provider's statement leaves out.
func (o *office) unlistedSale() sekali.Enrollment {
	e := o.API.As(o.newLearner()).Enroll(testkit.QRISOrder()).Pending(o.T)
	o.Pay(e, sim.Payment{})
	o.Notify()
	o.Simulator.Shared().Books.Omit(testkit.Reference(e), sim.Charge)
	return e
}

func dayOf(t time.Time) string { return t.In(jakarta).Format(time.DateOnly) }

// period is every day so far.
func (o *office) period() entries {
	return entries{"from": dayOf(o.opened), "to": dayOf(o.Clock.Now())}
}

// statement is the upload form's entries for Midtrans's export of the period.
func (o *office) statement() entries {
	typed := o.period()
	typed["file"] = string(o.Simulator.Provider.(*midtranssim.Simulator).Export(o.opened, o.Clock.Now().Add(oneDay)))
	return typed
}

// await runs only the jobs' workers, until a job's page no longer asks again.
func (o *office) await(job page) page {
	o.T.Helper()
	for range 20 {
		if !strings.Contains(string(job.expect(http.StatusOK).Body), "data-pending") {
			return job
		}
		_, err := o.API.App.Reconciliations.Runs.RunOnce(o.T.Context())
		require.NoError(o.T, err)
		_, err = o.API.App.Imports.Jobs.RunOnce(o.T.Context())
		require.NoError(o.T, err)
		o.Clock.Advance(time.Second)
		job = job.reload()
	}
	require.FailNow(o.T, "the job never ended", job.text())
	return job
}

func (o *office) reconcile() page {
	return o.await(o.as("finance").open("/console/new/upload").submit(o.statement()))
}

func (o *office) differenceOf(e sekali.Enrollment) sekali.Difference {
	o.T.Helper()
	all := fetch[sekali.DifferenceList](o, "/api/differences").Data
	i := slices.IndexFunc(all, func(d sekali.Difference) bool { return d.EnrollmentID == e.ID })
	require.NotEqual(o.T, -1, i, "the purchase has no difference")
	return all[i]
}

func (o *office) count(collection string) int64 {
	n, err := o.DB.Collection(collection).CountDocuments(o.T.Context(), bson.M{})
	require.NoError(o.T, err)
	return n
}

// loseCache leaves only the permanent records to tell a retry from a new request.
func (o *office) loseCache() {
	_, err := o.DB.Collection(idempotency.StoreCollection).DeleteMany(o.T.Context(), bson.M{})
	require.NoError(o.T, err)
}

// digests tell whether any record has changed, by collection.
func (o *office) digests() map[string]string {
	names, err := o.DB.ListCollectionNames(o.T.Context(), bson.M{})
	require.NoError(o.T, err)
	all := map[string]string{}
	for _, name := range names {
		if name != "system.profile" && name != session.Collection {
			digest := sha256.New()
			for _, document := range o.Documents(name) {
				digest.Write(document)
			}
			all[name] = fmt.Sprintf("%x", digest.Sum(nil))
		}
	}
	return all
}

func purchaseURL(e sekali.Enrollment) string { return "/console/purchases/" + e.ID }

func learnerURL(id string) string { return "/console/learner?id=" + url.QueryEscape(id) }
