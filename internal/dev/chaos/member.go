package chaos

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/google/uuid"
)

const (
	memberRounds = 4
	// shortAccess is the least time that support leaves. Much less, and it would often be
	// over before the request had got through the faults.
	shortAccess = 4 * time.Second
)

// member is a new learner who buys several things from one shelf, and gives some back.
type member struct {
	shelf
	id string
	// paid are the orders that were paid at once, and that no step has yet given back.
	paid chan receipt
}

type receipt struct {
	order *intent
	answer
}

// join plays a member's steps, often two at once, so that they race with one another and
// with the end of the member's first access.
func (e errand) join(ctx, loading context.Context) {
	m := member{shelfOf(e.offer()), fmt.Sprint("member-", e.members.Add(1)), make(chan receipt, 1+2*memberRounds)}
	var steps sync.WaitGroup
	defer steps.Wait()
	start := func(step func(errand)) {
		own := e.fork()
		steps.Go(func() { step(own) })
	}
	// Only the first purchase is moved: one that extends another cannot end before it.
	if first := []string{m.club, m.pass, m.duo, m.season}[e.random.IntN(4)]; e.chance(40) {
		e.cutShort(ctx, &intent{kind: grant, path: "/api/courses/" + first + "/grants", body: object{"learner_id": m.id}})
	} else if a := e.buyFor(ctx, m, first, byCard); a.PaymentStatus == "paid" && e.chance(60) {
		it := &intent{kind: move, about: a.ID, path: "/api/enrollments/" + a.ID + "/move-access", body: object{}}
		if first == m.duo || first == m.season && e.chance(50) {
			it.body["course_id"] = m.club
		}
		start(func(e errand) { e.cutShort(ctx, it) })
	}
	for range memberRounds {
		if loading.Err() != nil {
			return
		}
		for range 1 + e.random.IntN(2) {
			start(func(e errand) { e.step(ctx, m) })
		}
		steps.Wait()
	}
}

// cutShort has support grant or move access so that it runs out within seconds. The key in
// the reason lets the checker tie a line of history to its intent.
func (e errand) cutShort(ctx context.Context, it *intent) {
	it.owner, it.role, it.key = "support-1", "support", uuid.NewString()
	it.until = time.Now().Add(shortAccess + time.Duration(e.random.Int64N(int64(shortAccess)))).Truncate(time.Second)
	it.body["reason"], it.body["access_until"] = it.key, it.until.Format(time.RFC3339)
	e.do(ctx, it)
}

func (e errand) step(ctx context.Context, m member) {
	if e.chance(30) {
		select {
		case r := <-m.paid:
			e.giveBack(ctx, r)
			return
		default:
		}
	}
	// The club comes often enough for a short run to renew it.
	courses := []string{m.book, m.club, m.club, m.club, m.pass, m.duo, m.season}
	kinds := []string{byCard, byCard, byCard, byCard, byPage, byQRIS}
	e.buyFor(ctx, m, courses[e.random.IntN(len(courses))], kinds[e.random.IntN(len(kinds))])
}

func (e errand) buyFor(ctx context.Context, m member, course, kind string) answer {
	it := newOrder(m.id, course)
	if course == m.club {
		access := e.retry(ctx, &intent{owner: m.id, method: http.MethodGet, path: "/api/courses/" + course + "/access"}, e.random.IntN(len(e.instances)))
		if access.acknowledged() && access.EnrollmentID != "" {
			it.body["renews"] = access.EnrollmentID
		}
	}
	e.chooseMethod(it, kind)
	a := e.do(ctx, it)
	if a.PaymentStatus == "paid" {
		m.paid <- receipt{it, a}
	} else {
		e.follow(ctx, it, a)
	}
	return a
}

// giveBack mostly returns all the money, which takes the days away. A half takes none.
func (e errand) giveBack(ctx context.Context, r receipt) {
	switch roll := e.random.IntN(100); {
	case roll < 20 && r.order.kind == byCard:
		e.chargeBack(r.order, r.answer)
	case roll < 35:
		e.refund(ctx, r.ID, r.order.cents/2)
	default:
		e.refund(ctx, r.ID, r.order.cents)
	}
}
