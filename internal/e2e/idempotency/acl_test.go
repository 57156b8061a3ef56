package idempotency_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheDocumentedRedisUserWorksOnAnotherDatabaseThanZero(t *testing.T) {
	t.Parallel()
	manual, err := os.ReadFile("../../../docs/settings.md")
	require.NoError(t, err)
	var command []any
	for word := range strings.FieldsSeq(regexp.MustCompile(`(?m)^ACL SETUSER .*$`).FindString(string(manual))) {
		command = append(command, word)
	}
	address := strings.TrimPrefix(startRedis(t).URI, "redis://")
	admin := redis.NewClient(&redis.Options{Addr: address, DB: 3})
	t.Cleanup(func() { _ = admin.Close() })
	require.NoError(t, admin.Do(t.Context(), command...).Err())

	b, key := openBank(t, "redis://sekali:password@"+address+"/3"), uuid.NewString()
	replays(t, b.transfer(0, key), b.transfer(1, key))

	assert.NotContains(t, b.Log(), storeFailed)
	assert.NotEmpty(t, admin.Keys(t.Context(), "sekali:response:*").Val())
	assert.Empty(t, admin.Keys(t.Context(), "sekali:lock:*").Val())
}
