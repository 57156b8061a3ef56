package keys

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/staffkey"
)

func TestAKeyIsShownOnceAndKeptNowhere(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	reply := admin(api).Send(http.MethodPost, "/api/keys", `{"name": " lms ", "roles": ["Support", "service", "support"], "expires_at": ""}`,
		testkit.Header("Idempotency-Key", testkit.NewKey()))
	made := testkit.Expect[sekali.Key](t, reply, http.StatusCreated)
	key := *made.Key
	assert.Equal(t, "no-store", reply.Header.Get("Cache-Control"))
	made.Key = nil
	assert.Equal(t, sekali.Key{Name: "lms", Roles: []string{"service", "support"}, CreatedBy: "admin-1", CreatedAt: made.CreatedAt}, made)
	assert.Equal(t, []sekali.Key{made}, list(t, api))

	assert.Equal(t, http.StatusOK, use(api, key).Status)
	revoke(t, admin(api), "lms")
	told := whyRefused(t, api, key) + w.Log()
	collections, err := w.DB.ListCollectionNames(t.Context(), bson.M{})
	require.NoError(t, err)
	for _, name := range collections {
		for _, document := range w.Documents(name) {
			told += string(document)
		}
	}
	assert.Contains(t, told, "key:lms")
	assert.NotContains(t, told, key[len(staffkey.Prefix):][:16])
}

func TestBadRequestsNameTheirField(t *testing.T) {
	t.Parallel()
	_, api := testkit.StartSelling(t)
	for _, name := range []string{"", "two words", "..", "-x", "a/b", "key:lms", strings.Repeat("a", 65)} {
		ask(t, api, sekali.KeyRequest{Name: name, Roles: []string{"admin"}}).Invalid(t, "name")
	}
	for _, roles := range [][]string{nil, {}, {""}, {"learner"}, {"admin", "root"}} {
		ask(t, api, sekali.KeyRequest{Name: "lms", Roles: roles}).Invalid(t, "roles")
	}
	for _, expiry := range []string{"2020-01-01", "soon"} {
		ask(t, api, sekali.KeyRequest{Name: "lms", Roles: []string{"admin"}, ExpiresAt: &expiry}).Invalid(t, "expires_at")
	}
	assert.Empty(t, list(t, api))
}

func TestARevokedKeyEndsOnEveryInstanceAndFreesItsName(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	other, key := w.Start(), create(t, api, "lms", "service")
	for _, instance := range []*testkit.Instance{api, other} {
		require.Equal(t, http.StatusOK, use(instance, key).Status)
	}
	ask(t, api, sekali.KeyRequest{Name: "lms", Roles: []string{"admin"}}).Refused(t, http.StatusConflict, "key_name_taken")

	revoked := revoke(t, api.As("$admin", "admin"), "lms")
	assert.Equal(t, new("$admin"), revoked.RevokedBy)
	assert.Contains(t, whyRefused(t, api, key), "revoked")
	w.Clock.Advance(5 * time.Second)
	assert.Contains(t, whyRefused(t, other, key), "revoked")
	assert.Equal(t, revoked, revoke(t, admin(api), "lms"))

	next := create(t, api, "lms", "service")
	assert.Equal(t, http.StatusOK, use(other, next).Status)
	assert.Contains(t, whyRefused(t, other, key), "revoked")
	assert.Equal(t, []sekali.Key{revoked}, list(t, api)[1:])
	revoke(t, admin(other), "lms")
	assert.Contains(t, whyRefused(t, other, next), "revoked")
}

func TestAKeyExpiresOnTimeAndFreesItsName(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	made := testkit.Expect[sekali.Key](t, ask(t, api, sekali.KeyRequest{Name: "lms", Roles: []string{"service"}, ExpiresAt: new("1h")}), http.StatusCreated)
	w.Clock.Advance(time.Hour - time.Second)
	assert.Equal(t, http.StatusOK, use(api, *made.Key).Status)
	w.Clock.Advance(time.Second)
	assert.Contains(t, whyRefused(t, api, *made.Key), "expired")
	assert.Equal(t, http.StatusOK, use(api, create(t, api, "lms", "service")).Status)
}

func TestRacingCreatesOfOneNameMakeOneKey(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	instances := []*testkit.Instance{api, w.Start()}
	// The second round races for a name that has been used before.
	for round := 1; round <= 2; round++ {
		replies := testkit.Race(16, func(i int) testkit.Reply {
			return ask(t, instances[i%2], sekali.KeyRequest{Name: "lms", Roles: []string{"service"}})
		})
		losers := slices.DeleteFunc(replies, func(r testkit.Reply) bool { return r.Status == http.StatusCreated })
		assert.Len(t, losers, 15)
		for _, reply := range losers {
			reply.Refused(t, http.StatusConflict, "key_name_taken")
		}
		assert.Len(t, list(t, api), round)
		revoke(t, admin(api), "lms")
	}
}

func TestAnOutageIsNoBadKeyAndAMistypedKeyNeedsNoDatabase(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	key, cutOff := create(t, api, "lms", "service"), w.Start(testkit.Fragile)
	cutOff.WithoutMongoDB(func() {
		use(cutOff, key).Unavailable(t)
		for _, wrong := range []string{staffkey.Prefix, key[:len(key)-1], key + "0", key[:20] + "x" + key[21:]} {
			assert.Contains(t, whyRefused(t, cutOff, wrong), "mistyped")
		}
	})
	_, elsewhere := testkit.StartSelling(t)
	assert.Equal(t, "The key is unknown.", whyRefused(t, elsewhere, key))
}

func TestLastUseIsWrittenOnceAMinute(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	key, other := create(t, api, "lms", "service"), w.Start()
	useAndSee := func(instance *testkit.Instance) time.Time {
		require.Equal(t, http.StatusOK, use(instance, key).Status)
		return *list(t, instance)[0].LastUsedAt
	}
	first := useAndSee(api)
	assert.WithinDuration(t, w.Clock.Now(), first, time.Second)
	require.Eventually(t, func() bool { return list(t, other)[0].LastUsedAt != nil }, 10*time.Second, time.Millisecond, "it is written in the background")

	w.Clock.Advance(59 * time.Second)
	assert.Equal(t, first, useAndSee(api))
	assert.Equal(t, first, useAndSee(other))
	w.Clock.Advance(time.Second)
	assert.Equal(t, first.Add(time.Minute), useAndSee(api))
}
