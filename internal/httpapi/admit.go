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

// admission is what a request holds while it is in flight.
type admission struct {
	who   caller
	place place
	body  received
}

func (s *server) dismiss(a *admission) {
	a.place.leave()
	s.intake.drop(a.body)
}

// admit finds a request its place. One with a bad token never takes a buyer's.
func (s *server) admit(c echo.Context, r *route, a *admission) (err error) {
	if r.who == anyone {
		return s.admitToOpen(c, r, a)
	}
	if a.who, err = s.authorize(c, r.who); fault.CodeOf(err) == fault.Unauthenticated {
		ignoreBody(c)
	}
	if err != nil {
		return err
	}
	return a.place.move(s.places.identified)
}

// admitToOpen applies no rate limit: behind a proxy all anonymous callers look alike,
// so one of them could shut out the rest. Nor does it refuse a bad token, since the
// route needs none.
func (s *server) admitToOpen(c echo.Context, r *route, a *admission) (err error) {
	ignoreBody(c)
	if r.showsMore {
		if who, err := s.identify(c.Request().Context(), c.Request().Header.Get(echo.HeaderAuthorization)); err == nil {
			a.who = who
			return a.place.move(s.places.identified)
		}
	}
	if r.maxBody > 0 {
		if a.body, err = s.intake.receive(c, r.maxBody); err != nil {
			return err
		}
	}
	return a.place.move(r.strangers)
}

// authorize identifies the caller and checks their rate and their roles.
func (s *server) authorize(c echo.Context, needed roles) (caller, error) {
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
		if !s.places.keyChecks.TryAcquire(1) {
			return auth.Caller{}, errTooBusy()
		}
		defer s.places.keyChecks.Release(1)
		return s.Keys.Verify(ctx, token)
	}
	return s.tokens.Verify(token)
}
