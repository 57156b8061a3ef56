package chaos

import (
	"context"
	"fmt"
	"net/http"
	"sync"
)

const (
	// roomyCourse has a limit, so that unpaid orders count there, and never fills.
	roomyCourse = "roomy"
	roomySeats  = 100_000
	// maxLimitTries doubles a limit of one until it is above what an offer can sell.
	maxLimitTries = 8

	limitsSet     = "seat limits set while selling"
	limitsRefused = "seat limits refused as too low"
)

// hoard is a learner who opens more unpaid orders than are allowed, all at once.
func (e errand) hoard(ctx context.Context) {
	owner := fmt.Sprint("hoarder-", e.members.Add(1))
	var orders sync.WaitGroup
	for range maxOpenOrders + 2 {
		it, own := newOrder(owner, roomyCourse), e.fork()
		it.payBy([]string{byPage, byQRIS}[e.random.IntN(2)])
		orders.Go(func() { own.do(ctx, it) })
	}
	orders.Wait()
}

// lateLimited names a course that is unlimited until halfway through its offer.
func lateLimited(offer int64) string { return fmt.Sprint("limited-later-", offer) }

// limitIfDue is an admin who looks for the lowest limit that the course will take. They stop
// at an attempt with no answer, since that may yet take effect, after any other.
func (e errand) limitIfDue(ctx context.Context) {
	offer := e.capped.Load()
	if e.Naive || offer == e.offers || e.varied() < offer*offerSpan+offerSpan/2 || !e.capped.CompareAndSwap(offer, offer+1) {
		return
	}
	admin := errand{e.crowd, newRandom(e.seed, ^uint64(offer))}
	for try := range maxLimitTries {
		it := &intent{kind: setLimit, owner: "admin-1", role: "admin", method: http.MethodPatch, about: lateLimited(offer), seats: 1 << try}
		it.path, it.body = "/api/courses/"+it.about, object{"seats": it.seats}
		admin.do(ctx, it)
		if it.told(answer.acknowledged) {
			e.effects.add(limitsSet, 1)
			return
		}
		if it.told(answer.unknown) {
			return
		}
		e.effects.add(limitsRefused, 1)
	}
}
