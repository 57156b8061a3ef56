package outbox

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/dev/sim/whatsappsim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/lease"
	"github.com/sekali-dev/sekali/internal/metrics"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/outbox"
	"github.com/sekali-dev/sekali/internal/outbox/whatsapp"
)

// atEveryStep traces the work that prepare returns, then kills it at each of its
// steps in a new shop, lets the surviving instance work, and has verify judge.
func atEveryStep(t *testing.T, prepare func(*shop, *testkit.Instance) func(), verify func(*testing.T, *shop)) {
	t.Parallel()
	rehearsal := newShop(t)
	victim := rehearsal.another(testkit.Fragile)
	steps := victim.Trace(prepare(rehearsal, victim))
	require.Subset(t, steps, []string{"before provider POST", "after provider POST"})

	for i, step := range steps {
		t.Run(fmt.Sprint(i, " ", step), func(t *testing.T) {
			t.Parallel()
			s := newShop(t)
			victim := s.another(testkit.Fragile)
			victim.KillAt(i, prepare(s, victim))
			s.api.WorkAfter(testkit.Lease)
			verify(t, s)
		})
	}
}

// requireBilledOnceOrShown requires one message that was either billed once and
// delivered, or never billed and is before staff.
func requireBilledOnceOrShown(t *testing.T, s *shop) {
	t.Helper()
	s.api.WorkAfter(time.Hour)
	s.deliver(s.whatsApp.Webhooks.Take()...)
	m := s.only("whatsapp")
	if billed := s.whatsApp.Billed(); len(billed) > 0 {
		assert.Len(t, billed, 1)
		assert.Equal(t, "delivered", m.Status)
		assert.False(t, m.NeedsAttention)
	} else {
		assert.Equal(t, "unknown", m.Status)
		assert.True(t, m.NeedsAttention)
	}
}

func requireOneEventDelivered(t *testing.T, s *shop) {
	t.Helper()
	stored, distinct := s.only("event"), s.received()
	assert.Equal(t, "delivered", stored.Status)
	distinct = slices.CompactFunc(distinct, func(a, b event) bool { return a.ID == b.ID && a.Body == b.Body })
	require.Len(t, distinct, 1)
	assert.Equal(t, stored.ID, distinct[0].ID)
}

func TestKilledAtAnyStepOfANotification(t *testing.T) {
	key := uuid.NewString()
	atEveryStep(t, func(s *shop, victim *testkit.Instance) func() {
		return func() { s.send(victim, key, reminder()) }
	}, func(t *testing.T, s *shop) {
		// The dead instance's lock on the key runs out before the retry.
		s.Clock.Advance(time.Hour)
		retry := s.send(s.api, key, reminder())
		require.Contains(t, []int{http.StatusCreated, http.StatusAccepted}, retry.Status, retry)
		requireBilledOnceOrShown(t, s)
	})
}

func TestKilledAtAnyStepOfSendingAReceipt(t *testing.T) {
	atEveryStep(t, func(s *shop, victim *testkit.Instance) func() {
		s.buy(optedIn("tok_visa"))
		return func() { _, _ = victim.App.WhatsApp.RunOnce(s.t.Context()) }
	}, requireBilledOnceOrShown)
}

func TestKilledAtAnyStepOfSendingAnEvent(t *testing.T) {
	atEveryStep(t, func(s *shop, victim *testkit.Instance) func() {
		s.buy(testkit.CardOrder("tok_visa"))
		return func() { _, _ = victim.App.Events.RunOnce(s.t.Context()) }
	}, requireOneEventDelivered)
}

func TestKilledAtAnyStepOfThePurchaseThatCausesThem(t *testing.T) {
	order := optedIn("tok_visa")
	atEveryStep(t, func(_ *shop, victim *testkit.Instance) func() {
		return func() { victim.As("learner-1").Enroll(order) }
	}, func(t *testing.T, s *shop) {
		s.buy(order)
		s.api.Work()
		requireOneEventDelivered(t, s)
		assert.Len(t, s.whatsApp.Billed(), 1)
	})
}

// A holder can be frozen wherever it reads the clock. Meanwhile its lease runs
// out and another instance does what is due.
func TestAFrozenHolderThatWakesSendsNoSecondMessage(t *testing.T) {
	t.Parallel()
	for frozenAt, froze := 0, true; froze; frozenAt++ {
		s := newShop(t)
		db, err := mongodb.Connect(t.Context(), s.World.Settings()["SEKALI_MONGODB_URI"], s.DB.Name())
		require.NoError(t, err)
		t.Cleanup(db.Close)
		readings, billedOnWaking := 0, 0
		now := func() time.Time {
			if readings++; readings == frozenAt+1 {
				s.api.WorkAfter(testkit.Lease)
				billedOnWaking = len(s.whatsApp.Billed())
			}
			return s.Clock.Now()
		}
		_, _, err = s.sender(db, now).Send(t.Context(), whatsapp.SendRequest{Phone: phone, Template: "class_reminder"})
		require.NoError(t, err)
		// From the third reading on, the message is committed with a lease to lose.
		if froze = readings > frozenAt; froze && frozenAt >= 2 {
			assert.Len(t, s.whatsApp.Billed(), billedOnWaking, "frozen at reading %d", frozenAt)
		}
		requireBilledOnceOrShown(t, s)
	}
}

// sender is on a clock of its own.
func (s *shop) sender(db *mongodb.DB, now func() time.Time) *whatsapp.Sender {
	server := httptest.NewServer(s.whatsApp)
	s.t.Cleanup(server.Close)
	box := outbox.New(db, lease.Config{Term: testkit.Lease, CallTimeout: time.Minute, Now: now, Logger: slog.New(slog.DiscardHandler), Metrics: metrics.New()})
	sender, err := whatsapp.New(box, whatsapp.Config{
		APIURL: s.whatsApp.Settings(server.URL)["SEKALI_WHATSAPP_API_URL"], Token: whatsappsim.Token,
		PhoneNumberID: whatsappsim.PhoneNumberID, AppSecret: whatsappsim.AppSecret, VerifyToken: whatsappsim.VerifyToken,
	})
	require.NoError(s.t, err)
	return sender
}
