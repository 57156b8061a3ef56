package audit

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

func TestDamageToBundlesAndTimedAccessIsNamed(t *testing.T) {
	t.Parallel()
	s := open(t, testkit.New(t))
	terms, order := testkit.Terms(), testkit.Order()
	terms.Includes, terms.AccessDays, order.CourseID = &[]string{testkit.CourseID}, new(int64(1)), "bundle"
	s.api.Sell("bundle", terms)
	s.api.As("owner").Enroll(testkit.Order()).Paid(t)
	s.api.As("owner").Enroll(order).Paid(t)
	e := s.api.As("other").Enroll(order).Paid(t)
	s.requireClean(nil)
	audit := func() string {
		lines, _ := s.audit(nil)
		return strings.ReplaceAll(strings.Join(lines, "\n"), fmt.Sprintf(" enrollment=%q", e.ID), "")
	}

	for want, damage := range map[string]bson.M{
		`access part="go-101": expected true, found false` + "\n" + `seats_taken course="go-101": expected 1, found 2`: set("parts.0.access", false),
		`access part="go-101": expected an end after 1 days, found none`:                                               {"$unset": bson.M{"parts.0.access_until": ""}},
		`stuck_expiry: expected a worker on its way or a flag, found no worker due`:                                    {"$unset": bson.M{"ends_at": ""}},
		`stuck_expiry part="go-101": expected a worker due by`:                                                         set("parts.0.access_until", e.AccessUntil.Add(-time.Hour)),
	} {
		restore := s.keep("enrollments")
		s.plant("enrollments", id(e.ID), damage)
		assert.Contains(t, audit(), want)
		restore()
	}

	s.Clock.Advance(e.AccessUntil.Sub(s.Clock.Now()) + time.Minute)
	assert.Empty(t, audit(), "the worker is not late yet")
	s.Clock.Advance(time.Hour)
	assert.Contains(t, audit(), `stuck_expiry part="go-101": expected a worker on its way or a flag, found a worker due since`)
	s.api.Work()
	s.requireClean(nil)
}
