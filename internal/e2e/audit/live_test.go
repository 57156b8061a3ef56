package audit

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

func TestSalesInFlightAreNoDiscrepancy(t *testing.T) {
	t.Parallel()
	const buyers, rounds = 3, 8
	s := open(t, testkit.New(t))
	s.issueVoucher()
	users, accounts := make([]testkit.User, buyers), make([]string, buyers)
	for i := range users {
		users[i] = s.api.As(fmt.Sprint("learner-", i))
		accounts[i] = s.fund(users[i], rounds*price)
	}

	selling := testkit.Go(func() []int {
		return testkit.Race(buyers, func(i int) (refunded int) {
			for range rounds {
				s.transfer(users[i], accounts[(i+1)%buyers], part)
				bought := users[i].Enroll(halved(byBalance()))
				if bought.Status == http.StatusCreated && s.refund(testkit.Expect[sekali.Enrollment](t, bought, bought.Status).ID, price/2).Status == http.StatusCreated {
					refunded++
				}
			}
			return refunded
		})
	})
	for len(selling) == 0 {
		lines, _, err := s.tryAudit(nil)
		if !assert.NoError(t, err) || !assert.Empty(t, lines) {
			break
		}
	}
	assert.NotContains(t, testkit.Await(t, selling), 0)
	s.requireClean(nil)
}
