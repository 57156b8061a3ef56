// Package catchup tests how a platform catches up after an outage, and how support
// finds an enrollment by its receipt.
package catchup

import (
	"context"
	"io"
	"net/http"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/journal"
)

func TestMain(m *testing.M) { testkit.Main(m) }

// plant stores enrollments that no provider saw, so they go before the balance check.
func plant[T any](t *testing.T, w *testkit.World, documents []T) {
	_, err := w.DB.Collection(enrollment.Collection).InsertMany(t.Context(), documents)
	require.NoError(t, err)
	t.Cleanup(func() {
		for _, name := range []string{enrollment.Collection, journal.Collection} {
			_, err := w.DB.Collection(name).DeleteMany(context.Background(), bson.M{})
			assert.NoError(t, err)
		}
	})
}

func notifications(t *testing.T, api *testkit.Instance, query string) []sekali.Notification {
	t.Helper()
	return testkit.OK[sekali.NotificationList](t, api.As("support-1", "support").Send(http.MethodGet, "/api/notifications?"+query, "")).Data
}

type delivery struct{ id, body string }

// platform answers every event as it was last told to.
type platform struct {
	mu         sync.Mutex
	status     int
	deliveries []delivery
	// during, if set, runs while the next event waits for its answer.
	during func()
}

func (p *platform) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	p.mu.Lock()
	p.deliveries = append(p.deliveries, delivery{r.Header.Get("webhook-id"), string(body)})
	status, during := p.status, p.during
	p.during = nil
	p.mu.Unlock()
	if during != nil {
		during()
	}
	if status == http.StatusTooManyRequests {
		w.Header().Set("Retry-After", "600")
	}
	w.WriteHeader(status)
}

func (p *platform) answer(status int, during func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.status, p.during = status, during
}

// take returns the deliveries since the last call.
func (p *platform) take() []delivery {
	p.mu.Lock()
	defer p.mu.Unlock()
	taken := slices.Clone(p.deliveries)
	p.deliveries = nil
	return taken
}
