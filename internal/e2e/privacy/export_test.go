package privacy

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

func TestAnExportHasTheLearnersRecordsAndNobodyElses(t *testing.T) {
	on(t, stripe, func(t *testing.T, s *school) {
		s.live(leaver)
		s.live(stayer)

		for _, user := range []testkit.User{s.as(leaver), s.admin()} {
			reply := user.Send(http.MethodGet, leaver.path("export"), "")
			x := testkit.OK[sekali.LearnerExport](t, reply)
			assert.Equal(t, "no-store", reply.Header.Get("Cache-Control"))
			assert.Equal(t, [][]string{{leaver.email}, {"+62" + leaver.digits}}, [][]string{x.Emails, x.Phones})
			assert.Len(t, x.Enrollments, 3)
			assert.EqualValues(t, 4400, x.Wallet.BalanceCents)
			assert.Len(t, x.WalletEntries, 4)
			assert.Len(t, x.Differences, 1)
			assert.Len(t, x.Notifications, len(s.Documents("outbox"))/2)
			assert.Contains(t, string(reply.Body), leaver.words)
			for _, foreign := range append(stayer.data(), stayer.id, leaver.token) {
				assert.NotContains(t, string(reply.Body), foreign)
			}
		}
		for _, other := range []testkit.User{s.as(stayer), s.Finance, s.API.As("platform", "service")} {
			other.Send(http.MethodGet, leaver.path("export"), "").Refused(t, http.StatusNotFound, "not_found")
		}
	})
}

// The learner may have typed somebody else's phone.
func TestOnlyAnAdminsExportHasWhatSupportWrote(t *testing.T) {
	on(t, shop.AnyOne, func(t *testing.T, s *school) {
		s.as(leaver).Enroll(leaver.order(shop.Card())).Paid(t)
		(&past{school: s, person: leaver}).beMessaged()

		assert.NotContains(t, string(s.as(leaver).Send(http.MethodGet, leaver.path("export"), "").Body), leaver.words)
		assert.Equal(t, &[]string{leaver.words}, s.export(leaver).Notifications[0].Parameters)
	})
}

func TestAnExportOfAStrangerIsEmptyAndWritesNothing(t *testing.T) {
	on(t, shop.AnyOne, func(t *testing.T, s *school) {
		x := testkit.OK[sekali.LearnerExport](t, s.as(leaver).Send(http.MethodGet, leaver.path("export"), ""))

		assert.Empty(t, x.Enrollments)
		assert.Nil(t, x.Wallet)
		assert.Empty(t, s.Documents("wallets"))
	})
}

func TestMoreThanAPageOfEnrollmentsIsExportedAndErased(t *testing.T) {
	on(t, shop.AnyOne, func(t *testing.T, s *school) {
		const purchases = mongodb.MaxPageSize + 1
		s.Sell(purchases)
		rows := ""
		for range purchases {
			rows += testkit.NewKey() + "," + leaver.id + ",go-101,199000,2025-04-30," + leaver.email + "\n"
		}
		(&past{school: s}).upload(rows)
		s.Wait()
		require.Len(t, s.export(leaver).Enrollments, purchases)

		s.erase(leaver)

		s.requireGone(leaver)
	})
}
