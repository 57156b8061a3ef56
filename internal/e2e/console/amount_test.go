package console

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
)

// checkAmounts looks for the stock's price as it is stored, and for the word.
func checkAmounts(t *testing.T, pages map[string]page) {
	shown := 0
	for url, p := range pages {
		assert.NotRegexp(t, `25[.,]?000[.,]?000|(?i)cents|Rp[\d.]+,\d`, p.text(), url)
		shown += strings.Count(p.text(), "Rp250.000")
	}
	assert.Greater(t, shown, 10)
}

func TestAmountsAreReadAsPeopleTypeThem(t *testing.T) {
	t.Parallel()
	o := newOffice(t, shop.Stripe)
	admin := o.as("admin")
	credit := admin.open("/console/wallets/" + o.walletOf("finance-2", 0) + "/credit").form().fill(withReason())
	for _, typed := range []string{"250.000", "Rp250.000", "Rp. 250.000,-", "250000", "250,000", "250.000,00", "250 000", " rp\u00a0250.000\t", "IDR 250,000.00"} {
		assert.Equal(t, "Rp250.000", credit.fill(entries{"amount": typed}).submit().fact("Amount"), typed)
	}
	for _, typed := range []string{"1.5", "250k", "250rb", "-250.000", "(250.000)", "25.0000,00", "2.50.000", "250.000,50", "$250", "99999999999999999999", ""} {
		refused := credit.fill(entries{"amount": typed}).submit().expect(http.StatusUnprocessableEntity)
		assert.NotEmpty(t, refused.wrong("amount"), typed)
	}

	create := admin.open("/console/new/course").form().fill(entries{"title": "Abroad"})
	for i, c := range []struct {
		currency, typed string
		// cents is 0 for what must be refused.
		cents int64
	}{
		{"USD", "12.50", 1250}, {"usd", "12,5", 1250}, {"USD", "1250", 125000}, {"JPY", "1250", 1250},
		{"USD", "1.250", 0}, {"USD", "1,250.00", 0}, {"USD", "-5", 0}, {"JPY", "1.250", 0}, {"JPY", "12.5", 0}, {"ABC", "12", 0},
	} {
		id := fmt.Sprint("abroad-", i)
		saved := create.fill(entries{"id": id, "currency": c.currency, "price": c.typed}).submit()
		if c.cents == 0 {
			assert.NotEmpty(t, saved.wrong("price"), c)
			continue
		}
		assert.Equal(t, c.cents, o.course(id).PriceCents, c)

		learner := o.newLearner()
		review, press := admin.open("/console/courses/" + id).click("Record an offline payment").prepare(entries{"learner_id": learner, "amount": c.typed, "reference": "W-1"})
		assert.Equal(t, saved.fact("Price"), review.fact("Amount"))
		press.submit().click("See the purchase").click("Refund").complete(withReason()).says(saved.fact("Price") + " has been refunded.")
		e := o.purchasesOf(learner)[0]
		assert.Equal(t, []any{c.cents, c.cents, sekali.PaymentStatusRefunded}, []any{e.AmountCents, e.RefundedCents, e.PaymentStatus})
	}
}
