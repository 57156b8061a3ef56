// Package console is the HTML door, for support, finance and the owner.
//
// Invariants:
//   - Each page and panel names the API route that shows the same, and opens only to
//     the roles that may call that route.
//   - A page reads from the services. Every change is made by the API's own handler,
//     called in process with the secret that signed in, so validation, roles, keys and
//     refusals exist once. No GET changes a record.
//   - A form's idempotency key is made once, and lives in its URL.
//   - Every word is written in both languages, side by side.
//   - Nothing is inline, and nothing comes from another host.
package console

import (
	"embed"
	"net/http"
	"sync"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/httpapi"
	"github.com/sekali-dev/sekali/internal/importer"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/outbox"
	"github.com/sekali-dev/sekali/internal/privacy"
	"github.com/sekali-dev/sekali/internal/ratelimit"
	"github.com/sekali-dev/sekali/internal/reconcile"
	"github.com/sekali-dev/sekali/internal/report"
	"github.com/sekali-dev/sekali/internal/session"
	"github.com/sekali-dev/sekali/internal/staffkey"
	"github.com/sekali-dev/sekali/internal/voucher"
	"github.com/sekali-dev/sekali/internal/wallet"
)

const (
	root = httpapi.ConsolePath

	policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

//go:embed assets
var assets embed.FS

// Config is what the console shows, and the API that makes its changes.
type Config struct {
	API      *httpapi.Server
	DB       *mongodb.DB
	Sessions *session.Sessions
	Setup    Setup

	Courses         *course.Catalog
	Enrollments     *enrollment.Service
	Wallets         *wallet.Ledger
	Vouchers        *voucher.Book
	Outbox          *outbox.Outbox
	Reports         *report.Reports
	Reconciliations *reconcile.Service
	Keys            *staffkey.Keys
	Imports         *importer.Service
	Privacy         *privacy.Service

	// Zone is the business's time zone.
	Zone *time.Location
	Now  func() time.Time
}

type console struct {
	Config
	// screens has each screen under its path.
	screens  map[string]screen
	origins  *http.CrossOriginProtection
	signIns  *ratelimit.Limiter
	checking sync.Mutex
}

// Add puts the console's routes beside the API's.
func Add(config Config) {
	s := &console{
		Config: config, screens: map[string]screen{}, origins: http.NewCrossOriginProtection(),
		signIns: ratelimit.New(1/signInInterval.Seconds(), maxFailedSignIns, config.Now),
	}
	g := config.API.Console()
	g.Use(protect)
	g.GET("/assets/:name", echo.WrapHandler(http.StripPrefix(root, http.FileServerFS(assets))))
	g.GET(signInPath, s.serve((*visit).showSignIn))
	g.POST(signInPath, s.serve((*visit).signIn))
	g.POST(signOutPath, s.serve((*visit).signOut))
	for _, sc := range screens() {
		if !config.API.Has(sc.route) {
			panic("the console's " + sc.path + " names no route of the API: " + sc.route)
		}
		s.screens[sc.path] = sc
		g.GET(sc.path, s.serve(sc.guard(sc.get)))
		if sc.post != nil {
			g.POST(sc.path, s.serve(sc.guard(sc.post)))
		}
	}
	g.RouteNotFound("/*", s.serve(s.screens[homePath].guard((*visit).noSuchPage)))
}

func protect(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		header := c.Response().Header()
		header.Set(echo.HeaderContentSecurityPolicy, policy)
		header.Set(echo.HeaderReferrerPolicy, "same-origin")
		// The back button must ask again whether a form's key is spent.
		header.Set(echo.HeaderCacheControl, "no-store")
		return next(c)
	}
}
