package main

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

// keysOf runs sekali keys with the database's settings, a zone and a broken other setting.
func keysOf(t *testing.T, w *testkit.World) func(line string) (status int, stdout, stderr string) {
	environ := map[string]string{
		"SEKALI_MONGODB_URI": w.Settings()["SEKALI_MONGODB_URI"], "SEKALI_MONGODB_DATABASE": w.DB.Name(),
		"SEKALI_TIME_ZONE": "Asia/Makassar", "SEKALI_LEASE": "soon",
	}
	return func(line string) (int, string, string) {
		return sekali(t.Context(), environ, strings.Fields("keys "+line)...)
	}
}

func TestAKeyIsMadeOnAFreshDatabaseUsedAndRevoked(t *testing.T) {
	t.Parallel()
	w := testkit.Unmigrated(t)
	keys := keysOf(t, w)
	status, key, stderr := keys("create --name lms --role service --role Support --expires 2099-12-31")
	require.Equal(t, 0, status, stderr)
	require.Regexp(t, `^sekali_key_[0-9a-f]{72}\n$`, key)
	key = strings.TrimSpace(key)
	assert.NotContains(t, stderr, key)
	_, list, _ := keys("list")
	assert.Regexp(t, `\nlms +service,support +active +never +2099-12-31T23:59:59\+08:00 `, list)

	holder := w.Start().WithToken(key)
	assert.Equal(t, http.StatusOK, holder.Send(http.MethodGet, "/api/notifications", "").Status)
	assert.EventuallyWithT(t, func(t *assert.CollectT) {
		_, list, _ := keys("list")
		assert.Regexp(t, `\nlms +service,support +active +20\d\d-`, list)
	}, 10*time.Second, 10*time.Millisecond, "the use is written in the background")

	status, revoked, _ := keys("revoke lms")
	assert.Equal(t, 0, status)
	assert.Regexp(t, `\nlms +service,support +revoked `, revoked)
	w.Clock.Advance(5 * time.Second)
	holder.Send(http.MethodGet, "/api/notifications", "").Refused(t, http.StatusUnauthorized, "unauthenticated")
}

func TestARefusedKeysCommandPrintsOnlyItsReason(t *testing.T) {
	t.Parallel()
	keys := keysOf(t, testkit.New(t))
	_, key, _ := keys("create --name lms --role service")

	for line, reason := range map[string]string{
		"create --name lms --role admin":                      "sekali: A key named lms is in use",
		"create --name ops --role learner":                    "admin or finance or service or support",
		"create --name ops --role admin --expires 2020-01-01": "in the future",
		"revoke " + key: "No key has this name",
	} {
		status, stdout, stderr := keys(line)
		assert.Equal(t, 1, status, line)
		assert.Empty(t, stdout, line)
		assert.Contains(t, stderr, reason)
		assert.NotContains(t, stderr, "sekali_key_")
	}
}
