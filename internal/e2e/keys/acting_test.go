package keys

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

func post(user testkit.User, path, body string) testkit.Reply {
	return user.Send(http.MethodPost, path, body, testkit.Header("Idempotency-Key", testkit.NewKey()))
}

func TestAKeyActsUnderItsName(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	desk := api.WithToken(create(t, api, "desk", "support"))
	granted := testkit.Expect[sekali.Enrollment](t, post(desk, "/api/courses/go-101/grants", `{"learner_id": "ani", "reason": "Scholarship"}`), http.StatusCreated)
	assert.Equal(t, "key:desk", (*granted.History)[0].By)
	assert.Len(t, desk.List(t, sekali.ListEnrollmentsParams{LearnerID: new("ani")}).Data, 1)
	assert.Contains(t, w.Log(), `"user":"key:desk"`)

	lms := api.WithToken(create(t, api, "lms", "service"))
	assert.True(t, testkit.OK[sekali.Access](t, lms.Send(http.MethodGet, "/api/courses/go-101/access?learner_id=ani", "")).Access)
	lms.Send(http.MethodGet, "/api/courses/go-101/access?learner_id=", "").Invalid(t, "learner_id")
	assert.Empty(t, lms.List(t, sekali.ListEnrollmentsParams{ID: &granted.ID}).Data, "service is no staff role")
}

func TestEvenAnAdminKeyNeverBecomesALearner(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	root := api.WithToken(create(t, api, "root", "admin"))
	account := testkit.OK[sekali.Wallet](t, api.As("ani").Send(http.MethodGet, "/api/wallet", "")).Account

	root.Enroll(testkit.Order()).Refused(t, http.StatusForbidden, "forbidden")
	post(root, "/api/transfers", `{"recipient_account": "`+account+`", "amount_cents": 100}`).Refused(t, http.StatusForbidden, "forbidden")
	post(root, "/api/courses/go-101/grants", `{"learner_id": "key:root", "reason": "Mine"}`).Invalid(t, "learner_id")
	for _, path := range []string{"/credits", "/debits"} {
		reply := post(root, "/api/wallets/"+account+path, `{"amount_cents": 100, "reason": "Correction"}`)
		require.Equal(t, http.StatusCreated, reply.Status, reply)
	}
	assert.Empty(t, testkit.OK[sekali.WalletList](t, root.Send(http.MethodGet, "/api/wallets?learner_id=key:root", "")).Data)
	assert.EqualValues(t, testkit.Price, testkit.OK[sekali.Quote](t, root.Send(http.MethodGet, "/api/courses/go-101/quote", "")).AmountCents)

	assert.Empty(t, w.Records())
	assert.Len(t, w.Documents("wallets"), 1)
	api.As("key:root", "admin").Send(http.MethodGet, "/api/keys", "").Refused(t, http.StatusUnauthorized, "unauthenticated")
}

func TestEachKeyHasItsOwnRateAndAServiceNone(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	limited := w.Start(testkit.Setting("SEKALI_RATE_LIMIT", "1"))
	for name, want := range map[string][]int{"support": {200, 200, 429}, "finance": {200, 200, 429}, "service": {200, 200, 200}} {
		key := create(t, api, name, name)
		assert.Equal(t, want, []int{use(limited, key).Status, use(limited, key).Status, use(limited, key).Status}, name)
	}
}
