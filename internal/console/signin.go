package console

import (
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/sekali-dev/sekali/internal/auth"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/session"
)

const (
	sessionCookie = "sekali_session"
	// One address may fail maxFailedSignIns times at once, and then once in each signInInterval.
	maxFailedSignIns = 10
	signInInterval   = 30 * time.Second
)

// clientIP believes X-Forwarded-For only from loopback and private addresses.
var clientIP = echo.ExtractIPFromXFFHeader()

func (v *visit) showSignIn() error { return v.show(v.signInPage("")) }

func (v *visit) signIn() error {
	typed, err := v.readForm()
	if err == nil {
		err = v.openSession(typed.Get("secret"))
	}
	if err != nil {
		refused := v.refusalOf(err)
		if drawErr := v.render(refused.status, v.signInPage(refused.message)); drawErr != nil {
			return drawErr
		}
		return err
	}
	// Any other place could be another site. A browser climbs out by dots that are escaped, too.
	next := v.query("next")
	if to, err := url.Parse(next); err == nil && strings.HasPrefix(next, root+"/") && !strings.Contains(to.Path, "..") {
		return v.redirect(next)
	}
	return v.redirect(root)
}

func (v *visit) openSession(pasted string) error {
	from := networkOf(clientIP(v.c.Request()))
	if !v.signIns.Allow(from) {
		return v.refuse(http.StatusTooManyRequests, v.t("Too many failed attempts. Wait half a minute and try again.", "Terlalu banyak percobaan yang gagal. Tunggu setengah menit, lalu coba lagi."))
	}
	// A long token is often copied with its scheme, or broken over lines.
	secret := strings.TrimPrefix(strings.Join(strings.Fields(pasted), ""), "Bearer")
	err := v.identify(secret)
	// Only a refusal counts. An outage has no code, and says nothing of the secret.
	if fault.CodeOf(err) == "" {
		v.signIns.Refill(from)
	}
	if err != nil {
		return err
	}
	ticket, err := v.Sessions.Open(v.ctx, secret)
	if err == nil {
		v.setCookie(sessionCookie, ticket, session.Life)
	}
	return err
}

// networkOf takes an IPv6 network for one address, since each host has a whole one.
func networkOf(ip string) string {
	if address, err := netip.ParseAddr(ip); err == nil && address.Is6() {
		return netip.PrefixFrom(address, 64).Masked().String()
	}
	return ip
}

func (v *visit) identify(secret string) error {
	who, err := v.API.Identify(v.ctx, v.c, secret)
	if err != nil {
		return err
	}
	if !who.Roles.Satisfy(auth.Staff) {
		return v.refuse(http.StatusForbidden, v.t("This has no staff role. The console needs support, finance or admin.", "Ini tidak punya peran staf. Konsol memerlukan peran dukungan, keuangan, atau admin."))
	}
	v.caller, v.secret = who, secret
	return nil
}

// resume finds the caller, or else sends the browser to sign in and come back. An
// outage is an error, and signs nobody out.
func (v *visit) resume() (signedIn bool, err error) {
	if ticket := v.cookie(sessionCookie); ticket != "" {
		secret, open, err := v.Sessions.Secret(v.ctx, ticket)
		if open {
			err = v.identify(secret)
		}
		if open && err == nil || err != nil && fault.CodeOf(err) != fault.Unauthenticated {
			return err == nil, err
		}
	}
	return false, v.redirect(at(signInPath, "next", v.here()))
}

func (v *visit) signOut() error {
	if err := v.Sessions.Close(v.ctx, v.cookie(sessionCookie)); err != nil {
		return err
	}
	v.setCookie(sessionCookie, "", -time.Second)
	return v.redirect(at(signInPath))
}

func (v *visit) cookie(name string) string {
	cookie, err := v.c.Cookie(name)
	if err != nil {
		return ""
	}
	return cookie.Value
}

// setCookie is Lax so that a link from a chat opens signed in. A browser's Origin tells
// of HTTPS behind a proxy that does not.
func (v *visit) setCookie(name, value string, life time.Duration) {
	secure := v.c.Scheme() == "https" || strings.HasPrefix(v.c.Request().Header.Get(echo.HeaderOrigin), "https://")
	v.c.SetCookie(&http.Cookie{Name: name, Value: value, Path: root, MaxAge: int(life.Seconds()), HttpOnly: true, Secure: secure, SameSite: http.SameSiteLaxMode})
}
