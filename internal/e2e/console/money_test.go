package console

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
)

const (
	keepsAccess = "The learner keeps their access."
	losesAccess = "The access that this purchase gives ends."
)

func TestAReviewSaysWhatThenHappens(t *testing.T) {
	t.Parallel()
	o := newOffice(t, shop.Xendit)
	finance := o.as("finance")
	refund := func(e sekali.Enrollment, typed entries, amount, effect string, access bool) {
		o.T.Helper()
		review, press := o.as("finance").open(purchaseURL(e)).click("Refund").prepare(typed)
		assert.Equal(o.T, amount, review.fact("Amount"))
		assert.Contains(o.T, review.fact("Learner"), e.LearnerID)
		assert.Equal(o.T, effect, review.fact("Access"))
		press.submit().says(amount + " has been refunded.")
		assert.Equal(o.T, access, o.hasAccess(e.LearnerID))
	}

	o.within("a part, and then the rest", func(*testing.T) {
		e := o.sale()
		refund(e, entries{"amount": "50.000", "reason": "Late start"}, "Rp50.000", keepsAccess, true)
		refund(e, withReason(), "Rp200.000", losesAccess, false)
		o.Expect(e, shop.Refunded, shop.Price, -shop.Part, shop.Part-shop.Price)
		assert.Empty(o.T, finance.open(purchaseURL(e)+"/refund").says("Rp0").texts("form"))
	})
	o.within("a second payment of one order", func(*testing.T) {
		e := o.API.As(o.newLearner()).Enroll(testkit.VirtualAccountOrder()).Pending(o.T)
		o.Pay(e, sim.Payment{})
		o.Pay(e, sim.Payment{Again: true})
		o.Notify()
		refund(e, entries{"reason": "Paid twice", "manual": "yes"}, "Rp250.000", keepsAccess, true)
	})
	o.within("money that bought nothing", func(*testing.T) {
		refund(o.mismatch(), entries{"reason": "Too little", "manual": "yes"}, "Rp50.000", "No change: this purchase gives no access.", false)
	})
	o.within("a purchase from the wallet", func(t *testing.T) {
		learner, order := o.newLearner(), testkit.Order()
		account := o.walletOf(learner, shop.Price)
		order.PaymentMethod = &sekali.PaymentMethod{Type: sekali.PaymentMethodTypeBalance}
		refund(o.API.As(learner).Enroll(order).Paid(t), withReason(), "Rp250.000", losesAccess, false)
		assert.Equal(t, shop.Price, o.balance(account))
	})
	o.within("an offline payment, which only a person can send back", func(t *testing.T) {
		learner := o.newLearner()
		review, press := finance.open(learnerURL(learner)).click("Record an offline payment").prepare(entries{"course_id": testkit.CourseID, "amount": "200.000", "reference": "BCA-1"})
		assert.Equal(t, "Rp200.000", review.fact("Amount"))
		assert.Equal(t, "Rp250.000", review.fact("But the price is"))
		assert.Contains(t, review.fact("Learner"), learner+" has no purchase yet")
		assert.Equal(t, "Begins at once: for ever.", review.fact("Access"))
		assert.Equal(t, "For ever", press.submit().fact("Access"))
		require.True(t, o.hasAccess(learner))

		e := o.purchasesOf(learner)[0]
		unticked := finance.open(purchaseURL(e) + "/refund").submit(entries{"reason": "Asked", "manual": ""})
		assert.NotEmpty(t, unticked.wrong("manual"), "the review promised what cannot be done: %s", unticked.text())
		refund(e, withReason(), "Rp200.000", losesAccess, false)
	})
	o.within("a grant with a last day", func(t *testing.T) {
		typed := entries{"learner_id": o.newLearner(), "course_id": testkit.CourseID, "access_until": dayOf(o.Clock.Now().Add(9 * oneDay)), "reason": "Prize"}
		review, press := o.as("support").open("/console/new/grant").prepare(typed)
		assert.Equal(t, "Until "+o.Clock.Now().Add(9*oneDay).In(jakarta).Format("2 Jan 2006")+", 23:59 WIB", review.fact("Access"))
		assert.Equal(t, review.fact("Access"), press.submit().fact("Access"))
	})
	o.within("a credit", func(t *testing.T) {
		learner := o.newLearner()
		review, press := finance.open("/console/wallets/" + o.walletOf(learner, shop.Part)).click("Add to the balance").prepare(entries{"amount": "25.000", "reason": "Prize"})
		assert.Equal(t, []string{"Rp25.000", learner, "No change", "Rp75.000"}, []string{review.fact("Amount"), review.fact("Learner"), review.fact("Access"), review.fact("Balance afterwards")})
		assert.Equal(t, "Rp75.000", press.submit().fact("Balance"))
	})
	o.within("a link that names another currency", func(t *testing.T) {
		start := finance.open("/console/wallets/" + o.walletOf(o.newLearner(), 0) + "/credit")
		review := finance.open(start.url + "&step=review&reason=Prize&amount=250000&currency=JPY")
		assert.Equal(t, review.fact("Balance afterwards"), review.form().submit().fact("Balance"))
	})
}

func TestARefusalKeepsTheKeyAndWhatWasTyped(t *testing.T) {
	t.Parallel()
	o := newOffice(t, shop.Stripe)
	admin, long := o.as("admin"), strings.Repeat("why ", 500)+"not"
	o.call(http.MethodPost, "/api/vouchers", `{"code":"TAKEN","percent_off":5}`)
	wallet := "/console/wallets/" + o.walletOf(o.newLearner(), shop.Part)
	for _, c := range []struct {
		path         string
		good         entries
		field, wrong string
	}{
		{purchaseURL(o.sale()) + "/refund", entries{"amount": "50.000", "reason": "Late"}, "amount", "250.001"},
		{purchaseURL(o.sale()) + "/refund", entries{"amount": "50.000", "reason": "Late"}, "amount", "0"},
		{purchaseURL(o.sale()) + "/refund", entries{"amount": "50.000", "reason": "Late"}, "reason", long},
		{wallet + "/debit", entries{"amount": "50.000", "reason": "Mistake"}, "amount", "50.001"},
		{wallet + "/credit", entries{"amount": "50.000", "reason": "Prize"}, "amount", "0"},
		{wallet + "/credit", entries{"amount": "50.000", "reason": "Prize"}, "reason", " "},
		{"/console/new/grant", entries{"learner_id": "finance-2", "course_id": testkit.CourseID, "reason": "Prize", "access_until": dayOf(o.Clock.Now().Add(oneDay))}, "access_until", "2001-01-01"},
		{"/console/new/offline-payment", entries{"learner_id": "learner-b", "course_id": testkit.CourseID, "amount": "250.000", "reference": "BCA-1", "paid_at": ""}, "paid_at", "2999-01-01"},
		{"/console/new/vouchers", entries{"code": "FREE", "percent_off": "10"}, "code", "TAKEN"},
		{"/console/new/vouchers", entries{"count": "2", "percent_off": "10"}, "percent_off", "101"},
		{"/console/new/vouchers", entries{"count": "2", "percent_off": "10"}, "count", "10.001"},
		{"/console/new/message", entries{"phone": samplePhone, "template": "class_reminder"}, "phone", "12"},
		{"/console/new/message", entries{"phone": samplePhone, "template": "class_reminder", "named_parameters": "course=Go"}, "named_parameters", "Go"},
	} {
		o.within(c.path[strings.LastIndex(c.path, "/")+1:]+" "+c.field, func(t *testing.T) {
			admin.t = t
			start := admin.open(c.path)
			sent := start.form().fill(c.good).fill(entries{c.field: c.wrong})
			refused := sent.submit()
			if refused.Status == http.StatusOK {
				refused = refused.says("Check this before you confirm").form().submit()
			}

			require.GreaterOrEqual(t, refused.Status, http.StatusBadRequest, refused.text())
			assert.NotEmpty(t, refused.wrong(c.field), refused.text())
			assert.NotContains(t, refused.text(), "_cents")
			for name, values := range sent.values {
				assert.Equal(t, values[0], refused.form().values.Get(name), name)
			}
			assert.Equal(t, start.key(), refused.complete(entries{c.field: c.good[c.field]}).says(saidOnce).key())
		})
	}
}

func TestMoneyThatDoesNotMoveIsSaidSo(t *testing.T) {
	t.Parallel()
	o := newOffice(t, shop.Stripe)

	o.within("a refund that waits, fails and is made again", func(t *testing.T) {
		e := o.sale()
		o.Simulator.Faults.SlowRefunds.Store(true)
		_, press := o.as("finance").open(purchaseURL(e) + "/refund").prepare(withReason())
		waiting := press.submit().says("The refund of Rp250.000 is on its way.")
		assert.Contains(t, string(waiting.Body), "data-pending")
		press.submit().says("is on its way", saidTwice)
		assert.Empty(t, press.b.open(purchaseURL(e)+"/refund").texts("form"), "what is on its way was offered again")

		require.NoError(t, o.Simulator.FinishRefunds(testkit.Reference(e), false))
		o.Notify()
		o.Simulator.Faults.SlowRefunds.Store(false)
		waiting.reload().says("failed, and no money went back")
		failed := press.submit().says("failed, and no money went back", saidTwice)
		o.Expect(e, shop.Paid, shop.Price)
		assert.True(t, o.hasAccess(e.LearnerID))

		failed.click("Start a new form").complete(withReason()).says("has been refunded")
		o.Expect(e, shop.Refunded, shop.Price, -shop.Price)
	})
	o.within("a refund whose answer the provider loses", func(*testing.T) {
		e := o.sale()
		o.Simulator.Faults.Next(sim.OpRefund, sim.Fault{ServerError: true})
		waiting := o.as("finance").open(purchaseURL(e) + "/refund").complete(withReason()).says("is on its way")
		o.Wait()
		waiting.reload().says("has been refunded")
		o.Expect(e, shop.Refunded, shop.Price, -shop.Price)
	})
	o.within("a refund that a colleague made since the review", func(*testing.T) {
		e := o.sale()
		_, press := o.as("admin").open(purchaseURL(e) + "/refund").prepare(withReason())
		o.Refund(e, shop.Amount(shop.Part))
		assert.Contains(o.T, press.submit().wrong("amount"), "Rp200.000")
		o.Expect(e, shop.PartiallyRefunded, shop.Price, -shop.Part)
	})
	o.within("a debit of what was spent since the review", func(t *testing.T) {
		account := o.walletOf(o.newLearner(), shop.Part)
		_, press := o.as("finance").open("/console/wallets/" + account + "/debit").prepare(entries{"amount": "50.000", "reason": "Mistake"})
		o.call(http.MethodPost, "/api/wallets/"+account+"/debits", `{"amount_cents":100,"reason":"Fee"}`)
		press.submit().says("The balance was less than Rp50.000. Nothing was taken.")

		o.call(http.MethodPost, "/api/wallets/"+account+"/credits", `{"amount_cents":100,"reason":"Fee"}`)
		o.loseCache()
		press.submit().says("Nothing was taken.", saidTwice)
		assert.Equal(t, shop.Part, o.balance(account))
	})
	o.within("a key that another form has spent", func(t *testing.T) {
		finance, first, second := o.as("finance"), o.sale(), o.sale()
		key := "?key=" + finance.open(purchaseURL(first)+"/refund").complete(withReason()).key()
		for _, path := range []string{purchaseURL(second) + "/refund", "/console/wallets/" + o.walletOf(second.LearnerID, 0) + "/credit", "/console/new/offline-payment"} {
			finance.get(path + key).expect(http.StatusUnprocessableEntity).says("another form's key")
		}
	})
	o.within("a form that a colleague opened", func(t *testing.T) {
		account := o.walletOf(o.newLearner(), 0)
		review, press := o.as("finance").open("/console/wallets/" + account + "/credit").prepare(entries{"amount": "50.000", "reason": "Prize"})
		press.submit().says("has been added")

		o.as("admin").get(review.url).expect(http.StatusForbidden).says("opened this form")
		press.in(o.as("admin")).submit().expect(http.StatusForbidden)
		assert.Equal(t, shop.Part, o.balance(account))
	})
	o.within("a form with no key", func(t *testing.T) {
		e := o.sale()
		_, press := o.as("finance").open(purchaseURL(e) + "/refund").prepare(withReason())
		for _, press.action = range []string{press.action[:len(press.action)-1], purchaseURL(e) + "/refund"} {
			press.submit().expect(http.StatusBadRequest).says("nothing was done")
		}
		o.Expect(e, shop.Paid, shop.Price)
	})
}
