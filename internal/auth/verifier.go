// Package auth says who a token speaks for, and with which roles.
//
// It only verifies tokens that an identity provider issued, and does not know how
// one reached the server. A refusal never quotes the token, and an outage of the
// provider is never reported as a bad token.
package auth

import (
	"cmp"
	"crypto"
	"errors"
	"log/slog"
	"strings"
	"time"
	"unicode"

	"github.com/golang-jwt/jwt/v5"

	"github.com/sekali-dev/sekali/internal/fault"
)

const maxEmailBytes = 254

// Config says which bearer tokens to trust. Any of Secret, PublicKey and JWKSURL
// may be set, each with what its tokens must name.
type Config struct {
	Secret string
	// PublicKey comes from ParsePublicKey.
	PublicKey crypto.PublicKey
	JWKSURL   string

	OfSecret, OfPublicKey, OfJWKS Expected

	// RolesClaim is a claim's exact name or a dotted path to it.
	RolesClaim string
	// RoleMap is nil if tokens use our names for roles.
	RoleMap         RoleMap
	RefuseAnonymous bool
	// Logger hears of ignored roles. Nil is slog's default.
	Logger *slog.Logger
}

// Verifier checks tokens. It is safe for concurrent use.
type Verifier struct {
	sources         []source
	roles           *roleReader
	refuseAnonymous bool
}

// NewVerifier uses now only to age the key set. A token's own times are
// compared with the wall clock, which is the one that its issuer reads.
func NewVerifier(config Config, now func() time.Time) *Verifier {
	return &Verifier{
		sources:         config.sources(now),
		roles:           newRoleReader(config.RolesClaim, config.RoleMap, cmp.Or(config.Logger, slog.Default())),
		refuseAnonymous: config.RefuseAnonymous,
	}
}

// Verify returns the caller that a token speaks for. Its error is
// fault.Unauthenticated, or else wraps ErrKeysUnreachable.
func (v *Verifier) Verify(token string) (Caller, error) {
	for _, s := range v.sources {
		claims := jwt.MapClaims{}
		_, err := s.parser.ParseWithClaims(token, claims, s.key)
		switch {
		case errors.Is(err, ErrKeysUnreachable):
			// The token may be good, and a 401 would sign its user out.
			return Caller{}, err
		case errors.Is(err, jwt.ErrTokenSignatureInvalid), errors.Is(err, jwt.ErrTokenUnverifiable):
			// Another source may have signed it. The one that did has the last word.
			continue
		case err != nil:
			return Caller{}, tokenError(err)
		}
		return v.callerOf(claims, s.expected)
	}
	return Caller{}, refuse("is not signed with a key and an algorithm that this server trusts")
}

// callerOf takes claims whose signature and times are good.
func (v *Verifier) callerOf(claims jwt.MapClaims, expected Expected) (Caller, error) {
	if err := expected.check(claims); err != nil {
		return Caller{}, err
	}
	id, err := subjectOf(claims)
	if err != nil {
		return Caller{}, err
	}
	if v.refuseAnonymous && isAnonymous(claims) {
		return Caller{}, refuse("is an anonymous user's, and this server needs an account")
	}
	machine, err := isMachine(claims, id, expected)
	if err != nil {
		return Caller{}, err
	}
	roles := v.roles.read(claims)
	switch {
	case machine && roles == 0:
		return Caller{}, refuse("is a machine's, which is no learner, and has no role")
	case machine:
		return Caller{ID: id, Roles: roles}, nil
	}
	// The email only helps staff find a learner, so an odd one blocks no sale.
	email, _ := claims["email"].(string)
	if len(email) > maxEmailBytes || strings.ContainsFunc(email, unicode.IsControl) {
		email = ""
	}
	return Caller{ID: id, Email: email, Roles: Learner | roles}, nil
}

// tokenError names the cause in our own words, which never quote the token.
func tokenError(err error) error {
	switch {
	case errors.Is(err, jwt.ErrTokenMalformed):
		return refuse("is not a JWT")
	case errors.Is(err, jwt.ErrTokenExpired):
		return refuse("has expired")
	case errors.Is(err, jwt.ErrTokenNotValidYet):
		return refuse("is not valid yet")
	}
	return refuse("has no exp, or an exp or nbf that is not a number")
}

func refuse(cause string) error { return fault.New(fault.Unauthenticated, "The token %s.", cause) }
