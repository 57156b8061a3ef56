package demo

import (
	"context"
	"net/http"
	"sync"

	"github.com/google/uuid"
	"github.com/hashicorp/golang-lru/v2/expirable"
	"github.com/labstack/echo/v4"

	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/money"
	"github.com/sekali-dev/sekali/internal/wallet"
)

const (
	cookieName = "demo_user"
	// The least recently used go first. A forgotten learner keeps their wallet,
	// and starts again with the switches off.
	maxLearners       = 1000
	maxKeysPerLearner = 1000
	openingRupiah     = 1_000_000
)

type switches struct {
	LoseReply   bool `json:"lose_reply"`
	SlowGateway bool `json:"slow_gateway"`
}

// traffic is what the demo itself knows of a learner's requests.
type traffic struct {
	switches
	Requests int `json:"requests"`
	Keys     int `json:"keys"`
}

type learner struct {
	id   string
	seen *expirable.LRU[idempotency.Key, struct{}]

	mu      sync.Mutex
	traffic traffic
	flashed map[string]string
}

func (l *learner) snapshot() traffic {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.traffic
}

func (l *learner) set(to switches) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.traffic.switches = to
}

// count notes one request, whose key may be empty, and decides its reply's fate.
func (l *learner) count(key idempotency.Key) (loseReply bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.traffic.Requests++
	if key == "" || l.seen.Contains(key) {
		return false
	}
	l.seen.Add(key, struct{}{})
	l.traffic.Keys++
	return l.traffic.LoseReply
}

// flash keeps a form's errors for the next page, and returns those it replaces.
func (l *learner) flash(errors map[string]string) (previous map[string]string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	previous, l.flashed = l.flashed, errors
	return previous
}

type learners struct {
	*expirable.LRU[string, *learner]
	// admitting makes two tabs that arrive together one learner.
	admitting sync.Mutex
}

func newLearners() *learners {
	return &learners{LRU: expirable.NewLRU[string, *learner](maxLearners, nil, 0)}
}

// admit returns the learner with this id, with a funded wallet.
func (s *server) admit(ctx context.Context, id idempotency.Key) (*learner, error) {
	s.learners.admitting.Lock()
	defer s.learners.admitting.Unlock()
	if l, known := s.learners.Get(string(id)); known {
		return l, nil
	}
	opened, err := s.api.Wallets.Get(ctx, string(id))
	if err != nil {
		return nil, err
	}
	// The id is the credit's key, so a learner who comes back is not paid again.
	_, _, err = s.api.Wallets.Credit(ctx, wallet.CreditRequest{
		Caller:  idempotency.Caller{Owner: "demo-finance", Key: id},
		Account: opened.Account, AmountCents: money.Rupiah(openingRupiah).Cents, Reason: "Opening balance",
	})
	if err != nil {
		return nil, err
	}
	l := &learner{id: string(id), flashed: map[string]string{}, seen: expirable.NewLRU[idempotency.Key, struct{}](maxKeysPerLearner, nil, 0)}
	s.learners.Add(l.id, l)
	return l, nil
}

// cookieID is empty unless the request has a cookie that a demo could have set.
func cookieID(r *http.Request) idempotency.Key {
	cookie, err := r.Cookie(cookieName)
	if err != nil {
		return ""
	}
	id, _ := idempotency.ParseKey(cookie.Value)
	return id
}

// identify gives each request a learner. A cookie from an earlier run is honoured,
// so that a page left open across a restart stays the same user.
func (s *server) identify(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		id := cookieID(c.Request())
		if id == "" {
			id = idempotency.Key(uuid.NewString())
			c.SetCookie(&http.Cookie{Name: cookieName, Value: string(id), Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode})
		}
		l, err := s.admit(c.Request().Context(), id)
		if err != nil {
			return err
		}
		c.Set(cookieName, l)
		c.Response().Header().Set(echo.HeaderCacheControl, "no-store")
		return next(c)
	}
}

func learnerOf(c echo.Context) *learner { return c.Get(cookieName).(*learner) }
