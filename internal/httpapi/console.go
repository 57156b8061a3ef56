package httpapi

import (
	"bytes"
	"context"
	"io"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/sekali-dev/sekali/internal/auth"
	"github.com/sekali-dev/sekali/internal/fault"
)

const (
	// ConsolePath is where the console is, if it is on.
	ConsolePath = "/console"
	// SignInPath, beneath it, is the one form that is read before its sender is known.
	SignInPath = "/sign-in"
	// MaxFormBytes has room for the longest token, and for a voucher of many courses.
	MaxFormBytes = 64 << 10

	// admissionKey holds a console request's admission in the Echo context.
	admissionKey = "admission"
)

// Server is the API, and what it lends the console so that the two doors have one
// table of roles, one check of a secret and one meaning for each error.
type Server struct {
	*http.Server
	api    *server
	router *echo.Echo
	// table has each route under its method and path.
	table map[string]route
}

// Console returns the place for the console's routes. They share the API's log, and are
// one route in its metrics. A request counts as a stranger's until Identify accepts it.
func (s *Server) Console() *echo.Group {
	const pattern = ConsolePath + "/*"
	s.api.Metrics.AddRoute(http.MethodGet, pattern)
	s.api.Metrics.AddRoute(http.MethodPost, pattern)
	return s.router.Group(ConsolePath, func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			open := route{strangers: s.api.places.consoleVisitors}
			if c.Path() == ConsolePath+SignInPath {
				open.maxBody = MaxFormBytes
			}
			c.SetPath(pattern)
			var ticket admission
			defer s.api.dismiss(&ticket)
			if err := s.api.admitToOpen(c, &open, &ticket); err != nil {
				return err
			}
			if open.maxBody > 0 {
				c.Request().Body = io.NopCloser(bytes.NewReader(ticket.body.bytes))
			}
			c.Set(admissionKey, &ticket)
			return next(c)
		}
	})
}

// Identify returns whom a key or a token speaks for. The request counts against their
// rate, and is logged as theirs.
func (s *Server) Identify(ctx context.Context, c echo.Context, secret string) (auth.Caller, error) {
	who, err := s.api.verify(ctx, secret)
	if err != nil {
		return who, err
	}
	heedBody(c)
	if err := s.api.count(c, who.ID, who.Roles); err != nil {
		return who, err
	}
	return who, c.Get(admissionKey).(*admission).place.move(s.api.places.identified)
}

// Allows reports whether the roles may call a route, such as "GET /api/keys", about
// somebody else's record. A route that does not exist is for admins, as is one that
// names no role.
func (s *Server) Allows(held auth.Roles, name string) bool {
	r := s.table[name]
	return (r.who == anyone || held.Satisfy(r.who)) && (r.others == 0 || held.Satisfy(r.others))
}

// Has reports whether there is such a route.
func (s *Server) Has(name string) bool { return s.table[name].handle != nil }

// Call answers a request that never left the process, as it would any other.
func (s *Server) Call(w http.ResponseWriter, r *http.Request) { s.router.ServeHTTP(w, r) }

// Refusal returns what the API would say of an error, and with which status.
func Refusal(err error) (*fault.Error, int) {
	refusal := refusalOf(err)
	return refusal, answers[refusal.Code].status
}
