package privacy

import (
	"fmt"
	"net/http"
	"time"

	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/sim/stripesim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
)

// sent is a keyed request that has been answered, and can be sent again.
type sent struct {
	what  string
	first testkit.Reply
	again func() testkit.Reply
}

// past is a learner's years at a school that sells through Stripe.
type past struct {
	*school
	person
	requests []sent
}

// live leaves the learner's data in every place that can hold any.
func (s *school) live(p person) []sent {
	years := &past{school: s, person: p}
	years.moveIn()
	bought := years.buy()
	years.reconcile(bought)
	years.getHelp(bought)
	years.useWallet()
	s.Wait()
	return years.requests
}

func (p *past) request(what string, status int, send func() testkit.Reply) testkit.Reply {
	p.T.Helper()
	reply := send()
	require.Equal(p.T, status, reply.Status, "%s: %s", what, reply)
	p.requests = append(p.requests, sent{what, reply, send})
	return reply
}

// post sends a body in which %s stands for the person's words.
func (p *past) post(user testkit.User, path string, status int, body string) testkit.Reply {
	p.T.Helper()
	key := testkit.NewKey()
	return p.request(path, status, func() testkit.Reply { return post(user, path, key, fmt.Sprintf(body, p.words)) })
}

func (p *past) enroll(order sekali.EnrollmentRequest) func() testkit.Reply {
	return func() testkit.Reply { return p.as(p.person).Enroll(p.order(order)) }
}

func (p *past) upload(rows string) {
	file := "order_id,learner_id,course_id,amount,paid_at,email\n" + rows
	testkit.Expect[sekali.Import](p.T, p.admin().Send(http.MethodPost, "/api/imports", file, testkit.Header("Content-Type", "text/csv")), http.StatusAccepted)
}

func (p *past) moveIn() {
	p.upload(fmt.Sprintf("INV-%[1]s,%[1]s,go-101,199000,2025-04-30,%s\n", p.id, p.email))
	p.Wait()
}

func (p *past) buy() sekali.Enrollment {
	e := p.request("a purchase", http.StatusCreated, p.enroll(testkit.CardOrder(p.token))).Paid(p.T)
	p.post(p.admin(), "/api/enrollments/"+e.ID+"/refunds", http.StatusCreated, `{"amount_cents": 100000, "reason": "%s"}`)
	return e
}

// reconcile has finance close a difference about the purchase.
func (p *past) reconcile(e sekali.Enrollment) {
	p.Simulator.Provider.(*stripesim.Simulator).Shared().Books.Misstate(testkit.Reference(e), sim.Charge, shop.Part)
	p.Clock.Advance(time.Hour)
	from, to := p.Clock.Now().AddDate(0, 0, -2).Format(time.DateOnly), p.Clock.Now().In(time.FixedZone("WIB", 7*3600)).Format(time.DateOnly)
	testkit.Expect[sekali.Reconciliation](p.T, p.admin().Send(http.MethodPost, "/api/reconciliations?provider=stripe&from="+from+"&to="+to, ""), http.StatusAccepted)
	p.Wait()
	open := testkit.OK[sekali.DifferenceList](p.T, p.admin().Send(http.MethodGet, "/api/differences?status=open", "")).Data
	require.Len(p.T, open, 1)
	p.post(p.admin(), "/api/differences/"+open[0].ID+"/close", http.StatusCreated, `{"reason": "%s"}`)
}

func (p *past) beMessaged() {
	p.post(p.admin(), "/api/notifications", http.StatusCreated, `{"phone": "0`+p.digits+`", "template": "class_reminder", "parameters": ["%s"]}`)
}

func (p *past) getHelp(e sekali.Enrollment) {
	const reason = `{"reason": "%s"}`
	p.API.Sell("gift", testkit.Terms())
	gift := p.post(p.admin(), "/api/courses/gift/grants", http.StatusCreated, `{"learner_id": "`+p.id+`", "access_until": "2090-01-31", "reason": "%s"}`).Paid(p.T)
	p.post(p.admin(), "/api/enrollments/"+gift.ID+"/move-access", http.StatusCreated, `{"access_until": "2090-02-28", "reason": "%s"}`)
	p.post(p.admin(), "/api/enrollments/"+e.ID+"/end-access", http.StatusCreated, reason)
	p.beMessaged()
	events := testkit.OK[sekali.NotificationList](p.T, p.admin().Send(http.MethodGet, "/api/notifications?channel=event&enrollment_id="+e.ID, "")).Data
	p.post(p.admin(), "/api/notifications/"+events[0].ID+"/redeliver", http.StatusCreated, reason)
	all := post(p.admin(), "/api/notifications/redeliver", testkit.NewKey(), fmt.Sprintf(`{"reason": "%s (0%s) has no access"}`, p.email, p.digits))
	require.Less(p.T, all.Status, 300, all)
}

func (p *past) useWallet() {
	friend := p.API.As("friend-of-" + p.id)
	account := func(u testkit.User) string {
		return testkit.OK[sekali.Wallet](p.T, u.Send(http.MethodGet, "/api/wallet", "")).Account
	}
	own, friends := account(p.as(p.person)), account(friend)
	transfer := func(to string, cents int) string {
		return fmt.Sprintf(`{"recipient_account": "%s", "amount_cents": %d, "notes": "%%s"}`, to, cents)
	}
	p.post(p.admin(), "/api/wallets/"+own+"/credits", http.StatusCreated, `{"amount_cents": 5000, "reason": "%s"}`)
	p.post(p.admin(), "/api/wallets/"+own+"/debits", http.StatusCreated, `{"amount_cents": 100, "reason": "%s"}`)
	p.post(p.as(p.person), "/api/transfers", http.StatusCreated, transfer(friends, 1000))
	p.post(p.as(p.person), "/api/transfers", http.StatusPaymentRequired, transfer(friends, 1_000_000))
	p.post(friend, "/api/transfers", http.StatusCreated, transfer(own, 500))
	p.post(friend, "/api/transfers", http.StatusPaymentRequired, transfer(own, 1_000_000))
}
