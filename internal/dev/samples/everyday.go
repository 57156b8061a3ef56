package samples

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/sekali-dev/sekali/internal/gateway"
)

const (
	everydaySales = 110
	// The learners after these each have a story of their own.
	firstLearner, lastLearner = 10, 69
)

// An entry is repeated to make it likelier.
var (
	courseMix = []string{basics, basics, basics, basics, basics, basics, club, club, club, club, intro, intro, certification, certification, bundle}
	methodMix = []gateway.Method{qris, qris, qris, bca, bca, bri, mandiri, gopay, gopay, shopeepay, card, card, card}
)

// planEverydaySales plans the sales in which nothing goes wrong.
func (m *month) planEverydaySales() {
	random := rand.New(rand.NewPCG(1, 1))
	// Buying a course twice would be refused, or flagged.
	owned := map[int][]string{firstLearner: {basics}}
	for _, at := range m.saleTimes() {
		course := courseMix[random.IntN(len(courseMix))]
		gives := []string{course}
		if course == bundle {
			gives = []string{basics, certification, club}
		}
		for _, offset := range random.Perm(lastLearner - firstLearner + 1) {
			learner := firstLearner + offset
			if slices.ContainsFunc(owned[learner], func(c string) bool { return slices.Contains(gives, c) }) {
				continue
			}
			owned[learner] = append(owned[learner], gives...)
			p := purchase{learner: learner, course: course, method: gateway.Method{Type: gateway.Hosted}}
			if course != intro {
				p.method, p.voucher, p.receipt = methodMix[random.IntN(len(methodMix))], random.IntN(7) == 0, learner%6 == 0
			}
			m.sell(at, p)
			break
		}
	}
}

// saleTimes cuts the month's demand into equal shares, with a sale in each. Drawn
// freely, so few sales would show chance more than any rhythm.
func (m *month) saleTimes() (times []time.Time) {
	const step = 10 * time.Minute
	var slots []time.Time
	for at := m.start.Add(step); at.Before(m.end.Add(-step - timeToPay)); at = at.Add(step) {
		slots = append(slots, slices.Repeat([]time.Time{at}, demand(at))...)
	}
	random, share := rand.New(rand.NewPCG(2, 2)), len(slots)/everydaySales
	for i := range everydaySales {
		times = append(times, slots[i*share+random.IntN(share)].Add(time.Duration(random.Int64N(int64(step)))))
	}
	slices.SortFunc(times, time.Time.Compare)
	return times
}

// demand is how likely a sale is at a time, against other times.
func demand(at time.Time) int {
	weight := [...]int{time.Sunday: 5, time.Monday: 4, time.Tuesday: 3, time.Wednesday: 3, time.Thursday: 2, time.Friday: 2, time.Saturday: 4}[at.Weekday()]
	// Most salaries are paid on the 25th.
	if at.Day() >= 25 && at.Day() <= 27 {
		weight += 6
	}
	switch hour := at.Hour(); {
	case hour < 6:
		return 0
	case hour >= 19 && hour < 22:
		return 2 * weight
	}
	return weight
}
