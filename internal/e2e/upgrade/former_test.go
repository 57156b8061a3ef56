//go:build former

package upgrade

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/app"
	"github.com/sekali-dev/sekali/internal/dev/launch"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// release is the URL of an instance. The former's replies are not held against today's contract.
type release string

func (r release) send(t *testing.T, user, key, method, path, body string, args ...any) testkit.Reply {
	request, err := http.NewRequestWithContext(t.Context(), method, string(r)+path, strings.NewReader(fmt.Sprintf(body, args...)))
	require.NoError(t, err)
	var roles []string
	if user == "admin" {
		roles = []string{"admin"}
	}
	request.Header.Set("Authorization", "Bearer "+testkit.Tokens.Mint(user, time.Now().Add(time.Hour), roles...))
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Idempotency-Key", key)
	return testkit.Read(http.DefaultClient.Do(request))
}

func (r release) offer(t *testing.T, id, terms string) testkit.Reply {
	return r.send(t, "admin", testkit.NewKey(), http.MethodPut, "/api/courses/"+id, `{"title": "Course", "price_cents": %d, %s}`, testkit.Price, terms)
}

func (r release) buy(t *testing.T, learner, key, courseID string) testkit.Reply {
	return r.send(t, learner, key, http.MethodPost, "/api/enrollments",
		`{"course_id": %q, "amount_cents": %d, "payment_method": {"type": "card", "token": "tok_visa"}}`, courseID, testkit.Price)
}

// rush sends each learner's order to every release, under keys of its own, and counts the sales.
func rush(t *testing.T, courseID string, learners int, releases ...release) (sold int) {
	for _, reply := range testkit.Race(learners*len(releases), func(i int) testkit.Reply {
		return releases[i%len(releases)].buy(t, testkit.Learner(i/len(releases)), testkit.NewKey(), courseID)
	}) {
		if reply.Status != http.StatusConflict {
			require.Equal(t, http.StatusCreated, reply.Status, reply)
			sold++
		}
	}
	return sold
}

// It needs the former release's binary, so make check-upgrade runs it.
func TestUpgradeBesideTheFormerReleaseAndRollBackToIt(t *testing.T) {
	w, binary := testkit.Unmigrated(t), os.Getenv("SEKALI_DEV_FORMER")
	db := &mongodb.DB{Database: w.DB}
	var environ []string
	for name, value := range w.Settings() {
		environ = append(environ, name+"="+value)
	}
	startFormer := func() (old release, stop func()) {
		node, err := launch.Service{Path: binary, Args: []string{"serve"}, ReadyText: `"listening"`, Env: func(address string) []string {
			old = release("http://" + address)
			return append(environ, "SEKALI_LISTEN="+address)
		}}.Start(t.Context())
		require.NoError(t, err)
		t.Cleanup(node.Stop)
		return old, node.Stop
	}
	old, stop := startFormer()
	for id, terms := range map[string]string{"open": `"seats": null`, "later": `"seats": null`, "once": `"repurchase": "once"`, "few": `"seats": 25`} {
		require.Equal(t, http.StatusCreated, old.offer(t, id, terms).Status)
	}
	oldKey, newKey := testkit.NewKey(), testkit.NewKey()
	first := testkit.Expect[sekali.Enrollment](t, old.buy(t, "ana", oldKey, "later"), http.StatusCreated)
	current := release(w.Start(testkit.Sandbox).URL)

	assert.Equal(t, 100, rush(t, "once", 100, old, current))
	assert.Equal(t, 25, rush(t, "few", 40, old, current))
	assert.Equal(t, 60, rush(t, "open", 30, old, current))
	require.Equal(t, http.StatusOK, old.offer(t, "open", `"seats": 65`).Status)
	assert.Equal(t, 5, rush(t, "open", 30, old, current))
	account := testkit.OK[sekali.Wallet](t, old.send(t, "ana", oldKey, http.MethodGet, "/api/wallet", "")).Account
	for _, reply := range testkit.Race(40, func(i int) testkit.Reply {
		key := fmt.Sprintf("%s%02d", oldKey[:len(oldKey)-2], i/2)
		return []release{old, current}[i%2].send(t, "admin", key, http.MethodPost, "/api/wallets/"+account+"/credits", `{"amount_cents": 100, "reason": "Prize"}`)
	}) {
		assert.Contains(t, []int{http.StatusCreated, http.StatusConflict}, reply.Status, reply)
	}
	assert.EqualValues(t, 2000, testkit.OK[sekali.Wallet](t, old.send(t, "ana", oldKey, http.MethodGet, "/api/wallet", "")).BalanceCents)

	stop()
	require.NoError(t, app.FinishUpgrade(t.Context(), db))
	assert.Equal(t, first.ID, current.buy(t, "ana", oldKey, "later").Paid(t).ID)
	second := current.buy(t, "ana", newKey, "later").Paid(t)
	assert.Equal(t, 30, rush(t, "later", 30, current))

	require.NoError(t, app.UnfinishUpgrade(t.Context(), db))
	old, _ = startFormer()
	assert.Equal(t, second.ID, testkit.Expect[sekali.Enrollment](t, old.buy(t, "ana", newKey, "later"), http.StatusCreated).ID)
	old.offer(t, "later", `"seats": 31`).Invalid(t, "seats")
	require.Equal(t, http.StatusOK, old.offer(t, "later", `"seats": 35`).Status)
	assert.Equal(t, 3, rush(t, "later", 10, old, current))

	audit := exec.CommandContext(t.Context(), binary, "audit")
	audit.Env = environ
	output, err := audit.CombinedOutput()
	require.NoError(t, err, "%s", output)
	(&shop.Shop{World: w, T: t}).RequireCleanAudit()
	_, err = w.Start(testkit.Sandbox).App.Enrollments.CatchUpJournal(t.Context())
	require.NoError(t, err)
}
