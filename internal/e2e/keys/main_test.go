// Package keys tests the keys of staff and services end to end.
package keys

import (
	"net/http"
	"testing"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func admin(api *testkit.Instance) testkit.User { return api.As("admin-1", "admin") }

func ask(t *testing.T, api *testkit.Instance, request sekali.KeyRequest) testkit.Reply {
	return testkit.Read(admin(api).CreateKey(t.Context(), request))
}

// create returns the key itself.
func create(t *testing.T, api *testkit.Instance, name string, roles ...string) string {
	t.Helper()
	return *testkit.Expect[sekali.Key](t, ask(t, api, sekali.KeyRequest{Name: name, Roles: roles}), http.StatusCreated).Key
}

func revoke(t *testing.T, user testkit.User, name string) sekali.Key {
	t.Helper()
	return testkit.OK[sekali.Key](t, testkit.Read(user.RevokeKey(t.Context(), name)))
}

func list(t *testing.T, api *testkit.Instance) []sekali.Key {
	t.Helper()
	return testkit.OK[sekali.KeyList](t, testkit.Read(admin(api).ListKeys(t.Context(), nil))).Data
}

// use makes a request that any role may.
func use(api *testkit.Instance, key string) testkit.Reply {
	return api.WithToken(key).Send(http.MethodGet, "/api/access", "")
}

func whyRefused(t *testing.T, api *testkit.Instance, key string) string {
	t.Helper()
	return use(api, key).Refused(t, http.StatusUnauthorized, "unauthenticated").Detail
}
