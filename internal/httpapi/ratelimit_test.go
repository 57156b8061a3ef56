package httpapi

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestEachUserHasTheirOwnRate(t *testing.T) {
	r := newRig(Config{RateLimit: 1})
	// With no body, a request that is admitted ends in a 415.
	const admitted, limited = http.StatusUnsupportedMediaType, http.StatusTooManyRequests
	statuses := func(n int, token string) (got []int) {
		for range n {
			got = append(got, r.send("POST", "/api/enrollments", "Authorization", token).Code)
		}
		return got
	}

	assert.Equal(t, []int{admitted, admitted, limited}, statuses(3, bearerFor(t, "learner-1")))
	assert.Equal(t, []int{admitted}, statuses(1, bearerFor(t, "learner-2")))
	assert.NotContains(t, statuses(10, bearerFor(t, "lms", "service")), limited)

	r.now = r.now.Add(time.Second)
	assert.Equal(t, []int{admitted, limited}, statuses(2, bearerFor(t, "learner-1")))
	reply := r.send("POST", "/api/enrollments", "Authorization", bearerFor(t, "learner-1"))
	assert.Equal(t, "1", reply.Header().Get("Retry-After"))
}

func TestAnonymousCallersShareNoBucket(t *testing.T) {
	r := newRig(Config{RateLimit: 1})
	for range 10 {
		assert.Equal(t, http.StatusUnprocessableEntity, r.send("GET", "/api/courses?limit=0").Code)
	}
}
