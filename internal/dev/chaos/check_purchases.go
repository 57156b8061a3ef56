package chaos

// purchases requires that of the orders through which a buyer went for one purchase,
// at most one keeps money with no refund due. Which orders those are is the buyer's
// word, and what they keep is the providers'.
func (c *checker) purchases() {
	kept, purchaseOf, stored := map[string]int64{}, map[string]*purchase{}, map[string]enrollmentDoc{}
	for _, s := range c.moved() {
		kept[s.reference] += s.Cents
	}
	for _, e := range c.enrollments {
		stored[e.Key] = e
	}
	for _, it := range c.intents {
		purchaseOf[it.key] = it.purchase
		c.unless(!it.outlivedItsSuccessor, twoPayable, "%v: %v", it, stored[it.key])
	}
	// A course that is sold once is sold again only to extend an enrollment, and once for each.
	type sale struct {
		pair
		renews string
	}
	unflagged, standing, opened := map[*purchase][]enrollmentDoc{}, map[pair]int{}, map[sale]int{}
	for _, e := range c.enrollments {
		if purchase := purchaseOf[e.Key]; kept[reference(e.Learner, e.Key)] > 0 && !e.flagged("refund_due") {
			unflagged[purchase] = append(unflagged[purchase], e)
		}
		standing[pair{e.Learner, e.Course}] += oneIf(e.stands())
		opened[sale{pair{e.Learner, e.Course}, e.Renews}] += oneIf(e.Access)
	}
	for _, orders := range unflagged {
		c.unless(len(orders) == 1, paidTwice, "%s paid %v", orders[0].Learner, orders)
	}
	once := map[string]bool{}
	for _, course := range c.courses {
		once[course.ID] = course.Repurchase == "once"
	}
	for _, e := range c.enrollments {
		if p := (pair{e.Learner, e.Course}); e.stands() {
			c.unless(standing[p] > 1 || !e.flagged("refund_due"), flagUnfounded, "%v", e)
			c.unless(opened[sale{p, e.Renews}] <= 1 || !once[e.Course], boughtTwice, "%v", e)
		}
	}
}
