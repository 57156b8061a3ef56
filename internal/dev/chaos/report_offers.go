package chaos

import "slices"

// What the report counts of bundles and timed access.
const (
	bundlesSold     = "bundles sold"
	bundlesReturned = "bundles refunded or reversed"
	partFull        = "bundles refused for a full part"
	ownedTwoWays    = "parts also held another way"
	renewalsSold    = "renewals sold with renews"
	runsShortened   = "runs that outlived a refund or reversal"
	expiriesSeen    = "expiries"
	expiriesInLoad  = "expiries under faults"
)

func countOffers(ev *evidence, counts map[string]int) {
	for _, it := range ev.intents {
		counts[partFull] += oneIf(it.told(func(a answer) bool { return a.Code == "course_full" && a.CourseID != "" }))
	}
	for _, e := range ev.enrollments {
		sold := !e.PaidAt.IsZero() && !e.granted()
		counts[bundlesSold] += oneIf(sold && len(e.Parts) > 0)
		counts[bundlesReturned] += oneIf(sold && len(e.Parts) > 0 && !e.stands())
		counts[renewalsSold] += oneIf(sold && e.Renews != "")
	}
	for _, held := range ev.holdings() {
		given := where(held, holding.given)
		parts, run := where(given, func(h holding) bool { return h.course != h.of.Course }), where(given, holding.timed)
		returned := slices.ContainsFunc(run, func(h holding) bool { return !h.of.stands() })
		counts[ownedTwoWays] += oneIf(len(parts) > 0 && len(given) > 1)
		counts[runsShortened] += oneIf(returned && slices.ContainsFunc(run, holding.open))
		for _, h := range given {
			for _, end := range h.of.expiries(h.course) {
				counts[expiriesSeen]++
				counts[expiriesInLoad] += oneIf(end.At.Before(ev.healed))
			}
		}
	}
}
