package vouchers

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/voucher"
)

func wrong(i int) string { return fmt.Sprint("WRONG", i) }

func TestTooManyUnknownCodesRefuseEveryCodeUntilTheWindowEnds(t *testing.T) {
	t.Parallel()
	s, bought := open(t), halved(testkit.Order())
	s.issue(halfOff())
	s.learner.Enroll(bought).Paid(t)
	elsewhere := s.Start().As(testkit.Learner(1))
	// The window runs from the first unknown code, not from that right one.
	s.Clock.Advance(time.Minute)
	for i := 0; i < voucher.MaxGuesses; i += 2 {
		refused(t, s.quote(s.learner, wrong(i)), "no such")
		assert.EqualValues(t, half, s.total(code))
		refused(t, elsewhere.Enroll(with(testkit.Order(), wrong(i+1), half)), "no such")
	}

	s.Clock.Advance(voucher.GuessWindow - time.Second)
	limited := func(reply testkit.Reply) *map[string][]string {
		return reply.Refused(t, http.StatusTooManyRequests, "rate_limited").Errors
	}
	assert.Equal(t, limited(s.quote(s.learner, code)), limited(s.quote(s.learner, "WRONG")))
	limited(elsewhere.Enroll(halved(testkit.Order())))

	assert.True(t, s.learner.Enroll(bought).Replayed())
	s.learner.Enroll(testkit.Order()).Paid(t)
	testkit.OK[sekali.Quote](t, s.quote(s.buyer(2), code))
	s.Clock.Advance(time.Second)
	assert.EqualValues(t, half, s.total(code))
}

func TestParallelGuessesStopExactlyAtTheLimit(t *testing.T) {
	t.Parallel()
	s := open(t)
	users := []testkit.User{s.learner, s.Start().As(testkit.Learner(1))}

	statuses := map[int]int{}
	for _, reply := range testkit.Race(4*voucher.MaxGuesses, func(i int) testkit.Reply { return s.quote(users[i%2], wrong(i)) }) {
		statuses[reply.Status]++
	}

	assert.Equal(t, map[int]int{http.StatusUnprocessableEntity: voucher.MaxGuesses, http.StatusTooManyRequests: 3 * voucher.MaxGuesses}, statuses)
}

func TestOneTypoOrRealCodesLockNobodyOut(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.issue(halfOff())
	for range voucher.MaxGuesses + 1 {
		ended := s.issue(sekali.VoucherRequest{PercentOff: new(int64(5)), ValidUntil: new("2020-01-01")})
		refused(t, s.quote(s.learner, ended.Code), "expired")
		refused(t, s.quote(s.learner, "$hemat5o"), "no such")
		assert.EqualValues(t, half, s.total(code))
	}
}
