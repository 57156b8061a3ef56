// Package privacy tests exporting and erasing a learner's personal data.
package privacy

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/launch"
	"github.com/sekali-dev/sekali/internal/dev/sim/whatsappsim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
)

func TestMain(m *testing.M) { testkit.Main(m) }

// person is a learner, and what only they could have left behind.
type person struct {
	id, email, token string
	// digits are the phone without its prefix, so they are found however it is written.
	digits string
	// words stand in every field that takes free text.
	words string
}

var (
	leaver = person{"auth0|leaver", "leaver@example.com", "tok_of_leaver", "81234567890", "Typed about the leaver"}
	stayer = person{"stayer", "stayer@example.com", "tok_of_stayer", "81298765432", "Typed about the stayer"}
)

func (p person) data() []string { return []string{p.email, p.token, p.digits, p.words} }

func (p person) path(action string) string {
	return "/api/learners/" + url.PathEscape(p.id) + "/" + action
}

// order pays by card if it has a token, and asks for a receipt.
func (p person) order(order sekali.EnrollmentRequest) sekali.EnrollmentRequest {
	order.Phone, order.WhatsappOptIn = new("0"+p.digits), new(true)
	return order
}

// school is a shop with WhatsApp and a platform that hears its events.
type school struct {
	*shop.Shop
	whatsApp *whatsappsim.Simulator
	options  []testkit.Option
	// redis is nil while MongoDB caches the responses.
	redis *redis.Client
}

func on(t *testing.T, providers []string, test func(*testing.T, *school)) {
	shop.On(t, providers, func(t *testing.T, base *shop.Shop) {
		s := &school{Shop: base, whatsApp: whatsappsim.New(base.Clock.Now)}
		meta := httptest.NewServer(s.whatsApp)
		platform := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
		t.Cleanup(meta.Close)
		t.Cleanup(platform.Close)
		settings := s.whatsApp.Settings(meta.URL)
		settings["SEKALI_EVENTS_URL"], settings["SEKALI_EVENTS_SECRET"] = platform.URL, "whsec_dGhpcnR5LXR3by1ieXRlcy1mb3ItdGhlLXRlc3RzLTE="
		s.set(settings)
		test(t, s)
		s.Wait()
		s.RequireCleanAudit()
	})
}

// set replaces the shop's instance with one that has these settings too.
func (s *school) set(settings map[string]string) {
	for name, value := range settings {
		s.options = append(s.options, testkit.Setting(name, value))
	}
	s.API = s.Another(s.options...)
	s.Finance = s.API.As("finance-1", "finance")
}

func (s *school) cacheInRedis() *launch.Server {
	server, err := launch.Redis(s.T.Context(), launch.Options{})
	require.NoError(s.T, err)
	s.T.Cleanup(server.Stop)
	opts, err := redis.ParseURL(server.URI)
	require.NoError(s.T, err)
	s.redis = redis.NewClient(opts)
	s.T.Cleanup(func() { _ = s.redis.Close() })
	s.set(map[string]string{"SEKALI_REDIS_URL": server.URI})
	return server
}

func (s *school) admin() testkit.User { return s.API.As("admin-1", "admin") }

func (s *school) as(p person) testkit.User { return s.SignedInWithEmail(p.id, p.email) }

func post(user testkit.User, path, key, body string) testkit.Reply {
	return user.Send(http.MethodPost, path, body, testkit.Header("Idempotency-Key", key))
}

func erase(in *testkit.Instance, p person, key string) testkit.Reply {
	return post(in.As("admin-1", "admin"), p.path("erase"), key, fmt.Sprintf(`{"reason": "Asked on 2026-12-01 by %s, 0%s"}`, p.email, p.digits))
}

func (s *school) erase(p person) sekali.Erasure {
	s.T.Helper()
	return testkit.OK[sekali.Erasure](s.T, erase(s.API, p, testkit.NewKey()))
}

func (s *school) export(p person) sekali.LearnerExport {
	s.T.Helper()
	return testkit.OK[sekali.LearnerExport](s.T, s.admin().Send(http.MethodGet, p.path("export"), ""))
}

// holders names every place whose bytes have one of the texts: a collection, Redis or the log.
func (s *school) holders(texts ...string) (places []string) {
	s.T.Helper()
	ctx := s.T.Context()
	search := func(place string, stored []byte) {
		// A cached response has its body in base64.
		if _, body, cached := bytes.Cut(stored, []byte(`"body":"`)); cached {
			encoded, _, _ := bytes.Cut(body, []byte(`"`))
			decoded, err := base64.StdEncoding.AppendDecode(slices.Clone(stored), encoded)
			require.NoError(s.T, err)
			stored = decoded
		}
		if slices.ContainsFunc(texts, func(text string) bool { return bytes.Contains(stored, []byte(text)) }) {
			places = append(places, place)
		}
	}
	collections, err := s.DB.ListCollectionNames(ctx, bson.M{})
	require.NoError(s.T, err)
	for _, name := range collections {
		for _, document := range s.Documents(name) {
			search(name, document)
		}
	}
	if s.redis != nil {
		names, err := s.redis.Keys(ctx, "*").Result()
		require.NoError(s.T, err)
		for _, name := range names {
			value, err := s.redis.Get(ctx, name).Bytes()
			require.NoError(s.T, err)
			search("Redis", append(value, name...))
		}
	}
	search("the log", []byte(s.Log()))
	slices.Sort(places)
	return slices.Compact(places)
}

func (s *school) requireGone(p person) {
	s.T.Helper()
	for _, text := range p.data() {
		require.Empty(s.T, s.holders(text), "these still hold %q", text)
	}
}
