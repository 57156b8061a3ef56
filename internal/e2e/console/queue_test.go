package console

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
	"github.com/sekali-dev/sekali/internal/money"
)

// recordsIn lists the records that a list's pages link to, in order, and counts the pages.
func recordsIn(p page) (records []string, pages int) {
	for pages = 1; pages < 10; pages++ {
		for _, link := range p.links() {
			if strings.Count(link, "/") == len("///") && !strings.Contains(link, "/new/") {
				records = append(records, link)
			}
		}
		if !slices.Contains(p.texts("a"), "Next page") {
			break
		}
		p = p.click("Next page")
	}
	return records, pages
}

func TestTheQueueIsOldestFirstAndPaged(t *testing.T) {
	t.Parallel()
	o := newOffice(t, shop.Midtrans)
	o.as("support").open("/console/queue").says("Nothing needs a person.")
	first := "/console/messages/" + o.lostMessage().ID
	// They are flagged in the opposite order to that in which they were opened.
	var orders []sekali.Enrollment
	for range 21 {
		orders = append(orders, o.API.As(o.newLearner()).Enroll(testkit.QRISOrder()).Pending(t))
	}
	var purchases []string
	for _, e := range slices.Backward(orders) {
		o.Clock.Advance(time.Second)
		o.Pay(e, sim.Payment{Amount: new(money.Rupiah(50_000))})
		o.Notify()
		purchases = append(purchases, purchaseURL(e))
	}
	last := "/console/messages/" + o.lostMessage().ID
	admin := o.as("admin")

	records, pages := recordsIn(admin.open("/console/queue").says("23 waiting, oldest first"))

	assert.Equal(t, slices.Concat([]string{first}, purchases, []string{last}), records)
	assert.Equal(t, 2, pages)
	records, _ = recordsIn(admin.open("/console/queue").submit(entries{"kind": "purchases"}))
	assert.Equal(t, purchases, records)
	records, pages = recordsIn(admin.open("/console/purchases").submit(entries{"course": testkit.CourseID, "from": dayOf(o.opened)}))
	assert.ElementsMatch(t, purchases, records)
	assert.Equal(t, 2, pages)
	assert.NotEmpty(t, admin.open("/console/purchases").submit(entries{"from": "yesterday"}).wrong("from"))

	admin.open("/console/queue").click("Refund").complete(entries{"reason": "Too little"}).says("Rp50.000 has been refunded.")
	records, _ = recordsIn(admin.open("/console/queue").says("22 waiting"))
	require.NotContains(t, records, purchases[0])
}
