package console

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/console"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/session"
)

const elsewhere = "https://shop.example.com"

func assertGuarded(t *testing.T, p page) {
	t.Helper()
	policy := p.Header.Get("Content-Security-Policy")
	for _, directive := range []string{"default-src 'none'", "script-src 'self';", "frame-ancestors 'none'", "form-action 'self'", "base-uri 'none'"} {
		assert.Contains(t, policy, directive, p.url)
	}
	assert.NotContains(t, policy, "unsafe")
	assert.Equal(t, "nosniff", p.Header.Get("X-Content-Type-Options"), p.url)
	assert.Empty(t, p.Header.Get("Access-Control-Allow-Origin"), p.url)
	if !strings.HasPrefix(p.url, "/console/assets/") {
		assert.Contains(t, p.Header.Get("Cache-Control"), "no-store", p.url)
	}
}

func (b browser) signedIn() bool {
	b.t.Helper()
	return !b.get("/console/courses").expect(http.StatusOK).asksToSignIn()
}

func cookieOf(p page) *http.Cookie {
	cookie, err := http.ParseSetCookie(p.Header.Get("Set-Cookie"))
	require.NoError(p.b.t, err)
	return cookie
}

func (o *office) newKey(name, role string) string {
	made := o.as("admin").open("/console/keys").click("New key").complete(entries{"name": name, "roles": role})
	return made.says("It is not shown again.").texts("code")[0]
}

func TestASessionEndsWithWhatOpenedIt(t *testing.T) {
	t.Parallel()
	o := newOffice(t, shop.Stripe)
	other := o.another()

	o.within("after twelve hours, however busy", func(t *testing.T) {
		b := o.as("support")
		o.Clock.Advance(12*time.Hour - time.Second)
		require.True(t, b.via(other).signedIn())
		o.Clock.Advance(time.Second)
		assert.False(t, b.signedIn())
	})
	o.within("when its token expires", func(t *testing.T) {
		// A token runs on the real clock, so this stores what an earlier sign-in would have.
		holding := func(expires time.Time) browser {
			ticket, err := session.New(&mongodb.DB{Database: o.DB}, o.Clock.Now).Open(t.Context(), testkit.Tokens.Mint("finance-2", expires, "finance"))
			require.NoError(t, err)
			b := newBrowser(t, o.API)
			site, err := url.Parse(b.base)
			require.NoError(t, err)
			b.jar.SetCookies(site, []*http.Cookie{{Name: "sekali_session", Value: ticket, Path: "/console"}})
			return b
		}
		e := o.sale()
		review, press := holding(time.Now().Add(time.Hour)).open(purchaseURL(e) + "/refund").prepare(withReason())

		asked := press.in(holding(time.Now().Add(-time.Minute))).submit()

		require.True(t, asked.asksToSignIn(), asked.text())
		o.Expect(e, shop.Paid, shop.Price)
		assert.Equal(t, review.key(), asked.submit(entries{"secret": testkit.Tokens.Mint("finance-2", time.Now().Add(time.Hour), "finance")}).says("Refund").key())
	})
	o.within("when its key is revoked", func(t *testing.T) {
		key := o.newKey("support-2", "support")
		b := newBrowser(t, o.API).signIn(key)
		require.True(t, b.via(other).signedIn())
		b.get("/console/keys").expect(http.StatusForbidden)

		o.as("admin").open("/console/keys").click("Revoke").complete(nil).says("The key is revoked.", "Revoked")
		o.Clock.Advance(5 * time.Second)

		assert.False(t, b.signedIn())
		assert.False(t, b.via(other).signedIn())
		b.trySignIn(key).expect(http.StatusUnauthorized)
	})
	o.within("on signing out, even for a copy of its cookie", func(t *testing.T) {
		b, colleague := newBrowser(t, o.API), o.as("admin")
		cookie := cookieOf(b.staying().trySignIn(o.token("admin")))
		thief := newBrowser(t, other).with("Cookie", cookie.Name+"="+cookie.Value)
		require.True(t, thief.signedIn())

		assert.Negative(t, cookieOf(b.staying().post("/console/sign-out", nil)).MaxAge)

		assert.False(t, thief.signedIn())
		assert.True(t, colleague.signedIn())
	})
}

func TestAnOutageSignsNobodyOut(t *testing.T) {
	t.Parallel()
	o := newOffice(t, shop.Stripe)
	fragile := o.another(testkit.Fragile)
	b := newBrowser(t, fragile).signIn(o.newKey("support-2", "support"))
	unseen := o.newKey("finance-1", "finance")

	fragile.WithoutMongoDB(func() {
		// These would use up the allowance, were they counted as failures.
		for _, tried := range testkit.Race(10, func(int) page { return newBrowser(t, fragile).trySignIn(unseen) }) {
			tried.expect(http.StatusServiceUnavailable)
		}
		down := b.staying().get("/console/courses").expect(http.StatusServiceUnavailable)
		assert.Empty(t, down.Header.Get("Set-Cookie"))
		assertGuarded(t, down)
	})

	assert.True(t, b.via(o.API).signedIn())
	assert.NotEqual(t, http.StatusTooManyRequests, newBrowser(t, fragile).trySignIn("wrong").Status)
}

func TestSigningIn(t *testing.T) {
	t.Parallel()
	o := newOffice(t, shop.Stripe, testkit.Setting("SEKALI_CORS_ORIGINS", elsewhere))
	token, key := o.token("admin"), o.newKey("support-2", "finance")

	o.within("takes a secret as it is pasted", func(t *testing.T) {
		for _, pasted := range []string{" " + key + "\n", "Bearer " + token, token[:40] + "\r\n" + token[40:]} {
			assert.True(t, newBrowser(t, o.API).signIn(pasted).signedIn())
		}
	})
	o.within("refuses whoever is not staff", func(t *testing.T) {
		for secret, status := range map[string]int{
			o.token("learner"): http.StatusForbidden, o.newKey("platform", "service"): http.StatusForbidden,
			"": http.StatusUnauthorized, key + "x": http.StatusUnauthorized, token[:len(token)-5]: http.StatusUnauthorized,
		} {
			refused := newBrowser(t, o.API).trySignIn(secret).expect(status)
			assert.NotEmpty(t, refused.wrong("secret"))
			assert.False(t, refused.b.signedIn())
		}
	})
	o.within("sets a cookie that only the console gets", func(t *testing.T) {
		b := newBrowser(t, o.API).staying()
		cookie := cookieOf(b.trySignIn(token))
		assert.Equal(t, []any{true, false, http.SameSiteLaxMode, "/console", "", 12 * 60 * 60}, []any{cookie.HttpOnly, cookie.Secure, cookie.SameSite, cookie.Path, cookie.Domain, cookie.MaxAge})
		for _, secure := range []browser{b.with("X-Forwarded-Proto", "https"), b.with("Origin", strings.Replace(b.base, "http", "https", 1))} {
			assert.True(t, cookieOf(secure.trySignIn(token)).Secure)
		}

		for _, route := range console.Routes() {
			if method, path, _ := strings.Cut(route.APIRoute, " "); route.APIRoute != "GET /api/courses" {
				b.with("Cookie", cookie.Name+"="+cookie.Value).do(method, path, "", nil).expect(http.StatusUnauthorized)
			}
		}
		b.with("Authorization", "Bearer "+cookie.Value).get("/api/keys").expect(http.StatusUnauthorized)
	})
	o.within("leads on only within the console", func(t *testing.T) {
		const home, search, dots = "/console", "/console/search?q=a%2Fb", "/console/learner?id=.."
		for next, want := range map[string]string{
			search: search, dots: dots, "": home, elsewhere + "/console/": home, "//shop.example.com/console/": home, `/\shop.example.com`: home, "/console.example.com": home,
			"/docs": home, "/console/../docs": home, "/console/%2e%2E/docs": home, "/console/.\t./docs": home, `/console/..\docs`: home, "/console/\r\nSet-Cookie: a=b": home,
		} {
			reply := newBrowser(t, o.API).staying().post(signInPath+"?next="+url.QueryEscape(next), url.Values{"secret": {token}})
			assert.Equal(t, want, reply.Header.Get("Location"), next)
		}
	})
	o.within("lets no other site post", func(t *testing.T) {
		b, e := o.as("admin"), o.sale()
		_, press := b.open(purchaseURL(e) + "/refund").prepare(withReason())
		for _, forger := range []browser{b.with("Origin", elsewhere), b.with("Origin", "null"), b.with("Sec-Fetch-Site", "cross-site"), b.with("Sec-Fetch-Site", "same-site")} {
			for _, p := range []page{press.in(forger).submit(), forger.trySignIn(key), forger.post("/console/sign-out", nil)} {
				assertGuarded(t, p.expect(http.StatusForbidden).says("another site"))
				assert.Empty(t, p.Header.Get("Set-Cookie"))
			}
		}
		o.Expect(e, shop.Paid, shop.Price)
		press.in(b.with("Origin", b.base).with("Sec-Fetch-Site", "same-origin")).submit().says("has been refunded")
	})
	o.within("lets no other site read", func(t *testing.T) {
		b := o.as("admin").with("Origin", elsewhere).with("Access-Control-Request-Method", "POST").staying()
		require.Equal(t, elsewhere, b.get("/api/courses").Header.Get("Access-Control-Allow-Origin"))
		for _, method := range []string{http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodPost, http.MethodDelete} {
			for _, path := range []string{"/console", "/console/", "/console/keys", "/console/new/grant", "/console/nothing", "/console/assets/nothing", "/console/learner/export?id=learner-a"} {
				assertGuarded(t, b.do(method, path, "", nil))
			}
		}
	})
	o.within("stores and logs no secret", func(t *testing.T) {
		b := newBrowser(t, o.API)
		cookie := cookieOf(b.staying().trySignIn(key))
		b.open("/console/wallets/" + o.walletOf("finance-2", 0) + "/credit").complete(entries{"amount": "1.000", "reason": "Prize"}).says("has been added")
		require.Positive(t, o.count(session.Collection))
		names, err := o.DB.ListCollectionNames(t.Context(), bson.M{})
		require.NoError(t, err)
		kept := o.Log()
		for _, name := range names {
			for _, document := range o.Documents(name) {
				kept += string(document)
			}
		}
		require.Contains(t, kept, "Prize")
		for _, secret := range []string{key[len(key)-16:], token[len(token)-16:], cookie.Value} {
			assert.NotContains(t, kept, secret)
		}
	})
}

func TestOnlyFailedSignInsAreLimited(t *testing.T) {
	t.Parallel()
	o := newOffice(t, shop.Stripe)
	from := func(address string) browser { return newBrowser(t, o.API).staying().with("X-Forwarded-For", address) }
	// These are addresses for documentation, and are only ever written in a header.
	for _, network := range [][]string{{"203.0.113.7", "198.51.100.1, 203.0.113.7", "203.0.113.8"}, {"2001:db8::1", "2001:db8::2", "2001:db8:1::1"}} {
		guesser, disguised, neighbour := from(network[0]), from(network[1]), from(network[2])
		for range 10 {
			guesser.signIn(o.token("support")).signIn(o.token("finance"))
			guesser.trySignIn("guess").expect(http.StatusUnauthorized)
		}

		disguised.trySignIn("guess").expect(http.StatusTooManyRequests).says("Too many failed attempts.")
		guesser.trySignIn(o.token("admin")).expect(http.StatusTooManyRequests)
		assert.True(t, guesser.signedIn())
		neighbour.signIn(o.token("admin"))

		o.Clock.Advance(30 * time.Second)
		guesser.trySignIn("guess").expect(http.StatusUnauthorized)
		guesser.trySignIn("guess").expect(http.StatusTooManyRequests)
	}
}

func TestTheConsoleCanBeTurnedOff(t *testing.T) {
	t.Parallel()
	o := newOffice(t, shop.Stripe)
	off := o.as("admin").via(o.another(testkit.Setting("SEKALI_CONSOLE", "off")))
	open := []console.Route{{Method: http.MethodGet, Path: signInPath}, {Method: http.MethodPost, Path: signInPath}, {Method: http.MethodGet, Path: "/console/assets/console.css"}}

	for _, route := range append(console.Routes(), open...) {
		off.do(route.Method, route.Path, "", nil).Refused(t, http.StatusNotFound, "not_found")
	}
	off.get("/api/courses").expect(http.StatusOK)
}
