package ratelimit

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestMemoryIsBounded(t *testing.T) {
	l := New(1, 2, time.Now)
	for i := range MaxCallers + 100 {
		l.Allow(strconv.Itoa(i))
	}
	assert.Equal(t, MaxCallers, l.buckets.Len())
}

func TestARefilledTokenCanBeTakenOnce(t *testing.T) {
	now := time.Now()
	l := New(1, 1, func() time.Time { return now })
	assert.True(t, l.Allow("a"))
	l.Refill("a")
	assert.Equal(t, []bool{true, false}, []bool{l.Allow("a"), l.Allow("a")})
}
