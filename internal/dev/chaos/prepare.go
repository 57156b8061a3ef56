package chaos

import (
	"context"
	"fmt"
	"net/http"

	"github.com/google/uuid"
)

// prepare makes the courses, vouchers and wallets through the API. It goes one at a time,
// because edits of courses take turns anyway, and a crowd of them would time out.
func (c *crowd) prepare(ctx context.Context) (err error) {
	setUp := func(owner, role, method, path string, body object) (a answer) {
		if err != nil {
			return a
		}
		if a = c.retry(ctx, &intent{owner: owner, role: role, key: uuid.NewString(), method: method, path: path, body: body}, 0); !a.acknowledged() {
			err = fmt.Errorf("set up with %s %s: %v", method, path, a)
		}
		return a
	}
	sell := func(id string, terms object) {
		terms["title"], terms["price_cents"] = id, priceCents
		setUp("admin-1", "admin", http.MethodPut, "/api/courses/"+id, terms)
	}
	for i := range int64(openCourses) {
		sell(fmt.Sprint("open-", i), object{"repurchase": repurchase(i)})
	}
	if c.Naive {
		return err
	}
	sell(roomyCourse, object{"seats": roomySeats})
	for i := range c.offers {
		sell(fmt.Sprint("limited-", i), object{"seats": offerLimit, "repurchase": repurchase(i)})
		sell(lateLimited(i), object{})
		setUp("admin-1", "admin", http.MethodPost, "/api/vouchers", object{"code": fmt.Sprint("HALFOFF", i), "percent_off": 50, "max_uses": offerLimit})
		// A bundle's parts must exist before it does.
		for _, courses := range []map[string]object{shelfOf(i).parts(), shelfOf(i).bundles()} {
			for id, terms := range courses {
				sell(id, terms)
			}
		}
	}
	for i := range c.accounts {
		c.accounts[i] = setUp(learner(i), "", http.MethodGet, "/api/wallet", nil).Account
	}
	return err
}

// repurchase has one course in four bought once.
func repurchase(course int64) string {
	if course%4 == 1 {
		return "once"
	}
	return "allowed"
}
