package httpapi

import (
	"context"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/sekali-dev/sekali/internal/auth"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/staffkey"
)

type roles = auth.Roles

// Short names keep each row of the route table on one line.
const (
	anyone  = auth.Anyone
	learner = auth.Learner
	support = auth.Support
	finance = auth.Finance
	service = auth.Service
	admin   = auth.Admin
	staff   = auth.Staff
	// anyRole admits a learner, and a key or a machine that has a role.
	anyRole = learner | staff | service
)

// caller is an auth.Caller on which the views hang, since what a reply shows
// depends on who reads it.
type caller struct {
	id    string
	email string
	roles roles
}

func (c caller) is(wanted roles) bool { return c.roles.Satisfy(wanted) }

// admit identifies the caller and checks their rate and their roles. Open
// routes have no rate limit: behind a proxy all anonymous callers look alike,
// so one of them could shut out the rest.
func (s *server) admit(c echo.Context, needed roles) (caller, error) {
	if needed == anyone {
		return caller{}, nil
	}
	who, err := s.identify(c.Request().Context(), c.Request().Header.Get(echo.HeaderAuthorization))
	if err != nil {
		return caller{}, err
	}
	if err := s.count(c, who.id, who.roles); err != nil {
		return caller{}, err
	}
	switch {
	case who.is(needed):
		return who, nil
	case needed == learner:
		return caller{}, fault.New(fault.Forbidden, "This needs a learner's token. A key or a machine cannot buy, transfer or own a wallet.")
	}
	return caller{}, fault.New(fault.Forbidden, "This needs the role %s.", needed|admin)
}

// count puts a request down to its user, in the log and against their rate.
func (s *server) count(c echo.Context, user string, held roles) error {
	c.Set(userKey, user)
	// A service asks on behalf of every learner, so one user's rate cannot fit it.
	if held&service == 0 && !s.limiter.Allow(user) {
		return fault.New(fault.RateLimited, "Too many requests. Wait a second and send it again.")
	}
	return nil
}

// visitor is the caller of an open route. Without a good token that is nobody, and no
// refusal, since the route needs none.
func (s *server) visitor(c *call) caller {
	who, err := s.identify(c.ctx, c.Request().Header.Get(echo.HeaderAuthorization))
	if err != nil {
		return caller{}
	}
	return who
}

// identify returns the caller that an Authorization header speaks for.
func (s *server) identify(ctx context.Context, header string) (caller, error) {
	scheme, token, _ := strings.Cut(header, " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return caller{}, fault.New(fault.Unauthenticated, "Send a token in the header Authorization: Bearer TOKEN.")
	}
	who, err := s.verify(ctx, strings.TrimSpace(token))
	return caller{id: who.ID, email: who.Email, roles: who.Roles}, err
}

func (s *server) verify(ctx context.Context, token string) (auth.Caller, error) {
	if strings.HasPrefix(token, staffkey.Prefix) {
		return s.Keys.Verify(ctx, token)
	}
	return s.tokens.Verify(token)
}
