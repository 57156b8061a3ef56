package main

import (
	"context"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/dev/launch"
	"github.com/sekali-dev/sekali/internal/dev/sim/whatsappsim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

// hidden is in every secret that a test makes up.
const hidden = "hunter2"

var secretSetting = regexp.MustCompile(`_(KEY|SECRET|TOKEN|URI)$`)

// clinic is a deployment whose settings a test spoils.
type clinic struct {
	*testkit.World
	t       *testing.T
	environ map[string]string
}

func newClinic(t *testing.T) clinic {
	t.Parallel()
	w := testkit.New(t)
	return clinic{w, t, w.Settings()}
}

func (c clinic) set(name, value string) { c.environ["SEKALI_"+name] = value }

func (c clinic) serve(handler http.Handler) string {
	server := httptest.NewServer(handler)
	c.t.Cleanup(server.Close)
	return server.URL
}

// doctor runs the command, and requires that its status agrees with its lines and
// that it printed no secret.
func (c clinic) doctor(args ...string) string {
	c.t.Helper()
	status, out, stderr := sekali(c.t.Context(), c.environ, append([]string{"doctor"}, args...)...)
	require.Empty(c.t, stderr)
	if strings.Contains(out, "FAIL") {
		require.Equal(c.t, 1, status)
	} else {
		require.Equal(c.t, 0, status)
	}
	require.Regexp(c.t, `^((ok  |warn|FAIL|skip)  \S.*\n)+\n\d+ ok, \d+ failed.*\n$`, out)
	assert.NotContains(c.t, out, hidden)
	for name, value := range c.environ {
		if secretSetting.MatchString(name) && value != "" {
			assert.NotContains(c.t, out, value, name)
		}
	}
	return out
}

// says requires a line with that verdict and subject, whose text matches.
func (c clinic) says(out, verdict, subject, text string) {
	c.t.Helper()
	assert.Regexp(c.t, fmt.Sprintf(`(?m)^%s +%s  .*%s`, verdict, subject, text), out)
}

func (c clinic) hashes() (reply struct{ Collections map[string]string }) {
	require.NoError(c.t, c.DB.RunCommand(c.t.Context(), bson.M{"dbHash": 1}).Decode(&reply))
	return reply
}

func TestDoctorPassesAGoodShopAndChangesNothing(t *testing.T) {
	c := newClinic(t)
	c.Start().Sell(testkit.CourseID, testkit.Terms())
	before := c.hashes()
	out := c.doctor("--payments")
	assert.NotContains(t, out, "FAIL")
	c.says(out, "ok", "mongodb transactions", "")
	c.says(out, "ok", "mongodb migrations", "")
	c.says(out, "warn", "gateway", "without collecting money")
	assert.Equal(t, before, c.hashes())
}

// It runs alone because it changes the whole server.
func TestDoctorOnlyAdvisesOnTheTransactionLifetime(t *testing.T) {
	w := testkit.New(t)
	c := clinic{w, t, w.Settings()}
	admin := func(command ...bson.E) bson.Raw {
		reply, err := w.DB.Client().Database("admin").RunCommand(context.Background(), bson.D(command)).Raw()
		require.NoError(t, err)
		return reply
	}
	setLifetime := func(seconds any) (was any) {
		return admin(bson.E{Key: "setParameter", Value: 1}, bson.E{Key: "transactionLifetimeLimitSeconds", Value: seconds}).Lookup("was")
	}
	advises := func(verdict, text string) {
		out := c.doctor()
		c.says(out, verdict, "mongodb lock time", text)
		assert.NotContains(t, out, "FAIL")
	}
	defer setLifetime(setLifetime(60))
	advises("warn", "60 s or more: set transactionLifetimeLimitSeconds to 10")
	setLifetime(4)
	advises("warn", "after 4 s.* to 10")
	setLifetime(10)
	advises("ok", "after 10 s")

	const unauthorized = 13
	failPoint := bson.E{Key: "configureFailPoint", Value: "failCommand"}
	admin(failPoint, bson.E{Key: "mode", Value: "alwaysOn"}, bson.E{Key: "data", Value: bson.M{"failCommands": bson.A{"getParameter"}, "errorCode": unauthorized}})
	defer admin(failPoint, bson.E{Key: "mode", Value: "off"})
	advises("skip", "clusterMonitor.* to 10")
}

func TestDoctorListsEveryMistakeAndGoesOn(t *testing.T) {
	c := newClinic(t)
	maps.Copy(c.environ, map[string]string{
		"SEKALI_LEASE": "30", "SEKALI_GATEWAY_TIMEOUT": "-1s", "SEKALI_GATEWAY": "midtrans", "SEKALI_MIDTRANS_KEY": hidden,
		"SEKALI_JWT_SECRET": hidden, "SEKALI_REDIS_URL": ":" + hidden + "@cache",
		"SEKALI_EVENTS_URL": "http://" + testkit.Refusing(t) + "/?key=" + hidden, "SEKALI_EVENTS_SECRET": hidden,
	})
	out := c.doctor()
	for _, variable := range []string{"LEASE", "GATEWAY_TIMEOUT", "MIDTRANS_SERVER_KEY", "JWT_SECRET", "REDIS_URL"} {
		c.says(out, "FAIL", "settings", "SEKALI_"+variable+" must")
	}
	c.says(out, "warn", "settings", "SEKALI_MIDTRANS_KEY: check the spelling")
	c.says(out, "ok", "mongodb connection", "")
	c.says(out, "skip", "redis", "mend SEKALI_REDIS_URL")
	c.says(out, "FAIL", "events settings", "SEKALI_EVENTS_SECRET")

	clear(c.environ)
	c.says(c.doctor(), "skip", "mongodb", "mend SEKALI_MONGODB_URI")
}

func TestDoctorSaysWhyMongoDBCannotBeUsed(t *testing.T) {
	t.Parallel()
	for fix, spoil := range map[string]func(*testing.T, *url.URL){
		"connection was refused":  func(t *testing.T, u *url.URL) { u.Host, u.User = testkit.Refusing(t), url.UserPassword("shop", hidden) },
		"password was refused":    func(_ *testing.T, u *url.URL) { u.User = url.UserPassword("shop", hidden) },
		"mend its replicaSet":     func(_ *testing.T, u *url.URL) { u.RawQuery = "replicaSet=another" },
		"percent-encode the pass": func(_ *testing.T, u *url.URL) { u.Opaque = "//shop:" + hidden + "@:%zz@" + u.Host + "/" },
	} {
		t.Run(fix, func(t *testing.T) {
			c := newClinic(t)
			uri, err := url.Parse(c.environ["SEKALI_MONGODB_URI"])
			require.NoError(t, err)
			spoil(t, uri)
			c.set("MONGODB_URI", uri.String())
			out := c.doctor()
			c.says(out, "FAIL", "mongodb connection", fix)
			c.says(out, "ok", "token secret", "")
		})
	}
}

func TestDoctorReadsTheMigrationsAndAppliesNone(t *testing.T) {
	t.Parallel()
	w := testkit.Unmigrated(t)
	c := clinic{w, t, w.Settings()}
	migrate := func(args ...string) {
		status, _, stderr := sekali(t.Context(), c.environ, append([]string{"migrate"}, args...)...)
		require.Equal(t, 0, status, stderr)
	}
	c.says(c.doctor(), "warn", "mongodb migrations", "none is applied.*SEKALI_MONGODB_DATABASE")
	assert.Empty(t, c.hashes().Collections)

	migrate("up")
	migrate("down")
	c.says(c.doctor(), "warn", "mongodb migrations", `\d+ of \d+ are applied: run sekali migrate up`)
	migrate("up")
	c.says(c.doctor(), "warn", "mongodb upgrade", "run sekali migrate finish")
	migrate("finish")
	assert.NotContains(t, c.doctor(), "mongodb upgrade")
	migrate("unfinish")
	c.says(c.doctor(), "warn", "mongodb upgrade", "run sekali migrate finish")

	require.NoError(t, c.DB.Collection("enrollments").Indexes().DropAll(t.Context()))
	c.says(c.doctor(), "FAIL", "mongodb migrations", "createIndex")
}

func TestDoctorTriesEveryCommandThatRedisMustAllow(t *testing.T) {
	c := newClinic(t)
	server, err := launch.Redis(t.Context(), launch.Options{})
	require.NoError(t, err)
	t.Cleanup(server.Stop)
	address := strings.TrimPrefix(server.URI, "redis://")
	admin := redis.NewClient(&redis.Options{Addr: address, DB: 3})
	t.Cleanup(func() { _ = admin.Close() })

	require.NoError(t, admin.ACLSetUser(t.Context(), "shop", "on", ">"+hidden, "~sekali:*", "+@all").Err())
	c.set("REDIS_URL", "redis://shop:"+hidden+"@"+address+"/3")
	c.says(c.doctor(), "ok", "redis", "")
	assert.Zero(t, admin.DBSize(t.Context()).Val())
	for _, command := range []string{"get", "set", "del", "eval", "select"} {
		require.NoError(t, admin.ACLSetUser(t.Context(), "shop", "+@all", "-"+command).Err())
		c.says(c.doctor(), "FAIL", "redis", "lacks a permission")
	}
	for fix, url := range map[string]string{
		"password was refused":   "redis://shop:not-" + hidden + "@" + address,
		"no database":            "redis://" + address + "/99",
		"connection was refused": "redis://shop:" + hidden + "@" + testkit.Refusing(t),
		"percent-encode":         "redis://shop:" + hidden + "%zz@" + address,
	} {
		c.set("REDIS_URL", url)
		c.says(c.doctor(), "FAIL", "redis", fix)
	}
}

func TestDoctorWantsAKeyThatTokensCanBeVerifiedWith(t *testing.T) {
	c := newClinic(t)
	compose, err := os.ReadFile("../../docker-compose.yml")
	require.NoError(t, err)
	c.set("JWT_SECRET", string(regexp.MustCompile(`SEKALI_JWT_SECRET:-(.*)}`).FindSubmatch(compose)[1]))
	c.says(c.doctor(), "FAIL", "token secret", "anyone can sign")

	c.set("JWT_SECRET", "")
	public, _, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	key := `{"kty": "OKP", "crv": "Ed25519", "kid": "1", "x": "` + base64.RawURLEncoding.EncodeToString(public) + `", "use": `
	for reply, line := range map[string][2]string{
		`{"keys": [` + key + `"sig"}]}`:                 {"ok", "has 1"},
		`{"keys": [{"kty": "RSA"}, ` + key + `"sig"}]}`: {"ok", "has 1 to verify with, and 1 that cannot"},
		`{"keys": [` + key + `"enc"}]}`:                 {"FAIL", "no public signing key"},
		`{"issuer": "the wrong page"}`:                  {"FAIL", "jwks_uri"},
		`<html>`:                                        {"FAIL", "jwks_uri"},
	} {
		c.set("JWT_JWKS_URL", c.serve(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, reply) }))+"/?apikey="+hidden)
		c.says(c.doctor(), line[0], "token keys", line[1])
	}
}

func TestDoctorChecksEverySourceOfTokensAndWarnsOfTheirTraps(t *testing.T) {
	c := newClinic(t)
	public, _, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	der, err := x509.MarshalPKIXPublicKey(public)
	require.NoError(t, err)
	key := string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der}))
	c.set("JWT_PUBLIC_KEY", key)
	c.set("JWT_PUBLIC_KEY_AUDIENCE", "*")
	c.set("JWT_JWKS_URL", c.serve(http.NotFoundHandler()))
	c.set("JWT_JWKS_ISSUER", "https://securetoken.google.com/project-1")
	out := c.doctor()
	c.says(out, "ok", "token secret", "HS256")
	c.says(out, "ok", "token public key", "EdDSA")
	c.says(out, "FAIL", "token keys", "jwks_uri")
	c.says(out, "warn", "token issuer", "SEKALI_JWT_PUBLIC_KEY_ISSUER")
	c.says(out, "warn", "token audience", "SEKALI_JWT_PUBLIC_KEY_AUDIENCE")
	c.says(out, "warn", "token guests", "SEKALI_JWT_REFUSE_ANONYMOUS")

	c.set("JWT_PUBLIC_KEY_ISSUER", "*")
	c.set("JWT_PUBLIC_KEY_AUDIENCE", "3")
	c.set("JWT_REFUSE_ANONYMOUS", "on")
	assert.NotRegexp(t, "warn +token", c.doctor())

	c.set("JWT_PUBLIC_KEY", strings.ReplaceAll(key, "PUBLIC", "PRIVATE"))
	c.says(c.doctor(), "skip", "token", "mend SEKALI_JWT_PUBLIC_KEY")

	c.set("JWT_PUBLIC_KEY", "")
	c.set("JWT_ROLES_CLAIM", "scope")
	c.says(c.doctor(), "warn", "token roles", "scopes")
}

func TestDoctorChecksWhatsAppAndSendsNothing(t *testing.T) {
	c, meta := newClinic(t), whatsappsim.New(time.Now)
	maps.Copy(c.environ, meta.Settings(c.serve(meta)))
	c.says(c.doctor("--payments"), "ok", "whatsapp token", "accepted")
	meta.Faults.KeyRevoked.Store(true)
	c.says(c.doctor(), "FAIL", "whatsapp token", "SEKALI_WHATSAPP_TOKEN")
	c.set("WHATSAPP_APP_SECRET", "")
	c.says(c.doctor(), "skip", "whatsapp", "mend SEKALI_WHATSAPP_APP_SECRET")
	assert.Zero(t, meta.Faults.Calls(whatsappsim.OpSend))
}
