package tutorial

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/sim/midtranssim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func TestTheFinanceGuideClosesAMonth(t *testing.T) {
	shop.On(t, shop.OnlyMidtrans, func(t *testing.T, s *shop.Shop) {
		const day = 24 * time.Hour
		from := s.Clock.Now().Add(-day)
		s.Buy()
		s.Buy()
		s.Refund(s.Buy(), shop.Amount(shop.Part))
		account := testkit.OK[sekali.Wallet](t, s.Learner.Send(http.MethodGet, "/api/wallet", "")).Account
		credit := s.Finance.Send(http.MethodPost, "/api/wallets/"+account+"/credits", `{"amount_cents":10000000,"reason":"Prize"}`,
			testkit.Header("Idempotency-Key", testkit.NewKey()))
		require.Equal(t, http.StatusCreated, credit.Status, credit)
		// Both are paid so late that nothing polls for them, and their notifications are lost.
		qris, dana := s.Open(), s.API.As("learner-2").Enroll(testkit.Order()).Pending(t)
		s.PassDeadline(dana)
		s.API.WorkAfter(2 * day)
		s.Pay(qris, sim.Payment{Late: true})
		s.Pay(dana, sim.Payment{Late: true, Channel: "dana"})
		to := s.Clock.Now().Add(day)
		s.Clock.Advance(4 * day)

		dir := t.TempDir()
		export := s.Simulator.Provider.(*midtranssim.Simulator).Export(from, to)
		require.NoError(t, os.WriteFile(filepath.Join(dir, "midtrans.csv"), export, 0o600))
		stop, stopped := s.API.Serve(t)
		pasted := strings.NewReplacer(
			"https://YOUR_HOST", s.API.URL, "YOUR_TOKEN", testkit.Tokens.Mint("finance-1", s.Clock.Now().Add(time.Hour), "finance"),
			"2027-01-01", from.Format(time.DateOnly), "2027-01-31", to.Format(time.DateOnly),
		)
		steps := append([]step{{commands: "cd '" + dir + "'\n"}}, stepsOf(t, pasted.Replace(read(t, filepath.Join(root, "docs", "finance.md"))))...)

		follow(t, steps)

		assert.True(t, s.API.As("learner-2").HasAccess(t))
		workbook, err := excelize.OpenFile(filepath.Join(dir, "january.xlsx"))
		require.NoError(t, err)
		rows, err := workbook.GetRows(workbook.GetSheetName(0))
		require.NoError(t, err)
		assert.Len(t, rows, 1+4)
		stop()
		require.NoError(t, testkit.Await(t, stopped))
	})
}
