// Package auth says who a token speaks for, and with which roles.
//
// It only verifies tokens that an identity provider issued, and does not know how
// one reached the server. A refusal never quotes the token, and an outage of the
// provider is never reported as a bad token.
package auth

import (
	"errors"
	"strings"
	"time"
	"unicode"

	"github.com/golang-jwt/jwt/v5"

	"github.com/sekali-dev/sekali/internal/fault"
)

const (
	// maxSubjectBytes is OpenID Connect's limit for sub.
	maxSubjectBytes = 255
	maxEmailBytes   = 254
	// clockSkew is how far the issuer's clock may differ from ours.
	clockSkew = 30 * time.Second
)

// Config says which bearer tokens to trust. Exactly one of Secret and JWKSURL is
// set. An empty Issuer or Audience is not checked.
type Config struct {
	Secret   string
	JWKSURL  string
	Issuer   string
	Audience string
	// RolesClaim is a claim's exact name or a dotted path to it.
	RolesClaim string
}

// Verifier checks tokens. It is safe for concurrent use.
type Verifier struct {
	parser     *jwt.Parser
	key        jwt.Keyfunc
	rolesClaim string
}

// NewVerifier uses now only to age the key set. A token's own times are
// compared with the wall clock, which is the one that its issuer reads.
func NewVerifier(config Config, now func() time.Time) *Verifier {
	// The two lists share no algorithm, so a public key can never be used as
	// an HMAC secret.
	algorithms := []string{"HS256"}
	secret := []byte(config.Secret)
	key := func(*jwt.Token) (any, error) { return secret, nil }
	if config.JWKSURL != "" {
		algorithms = []string{"RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"}
		key = newKeySet(config.JWKSURL, now).key
	}
	options := []jwt.ParserOption{
		jwt.WithValidMethods(algorithms),
		jwt.WithExpirationRequired(),
		jwt.WithLeeway(clockSkew),
		jwt.WithIssuer(config.Issuer),
	}
	if config.Audience != "" {
		options = append(options, jwt.WithAudience(config.Audience))
	}
	return &Verifier{parser: jwt.NewParser(options...), key: key, rolesClaim: config.RolesClaim}
}

// Verify returns the caller that a token speaks for. Its error is
// fault.Unauthenticated, or else wraps ErrKeysUnreachable.
func (v *Verifier) Verify(token string) (Caller, error) {
	claims := jwt.MapClaims{}
	if _, err := v.parser.ParseWithClaims(token, claims, v.key); err != nil {
		return Caller{}, tokenError(err)
	}
	subject, _ := claims["sub"].(string)
	if subject == "" || len(subject) > maxSubjectBytes || strings.ContainsFunc(subject, unicode.IsControl) {
		return Caller{}, fault.New(fault.Unauthenticated, "The token's sub must be a string of 1 to %d bytes with no control characters.", maxSubjectBytes)
	}
	// The email only helps staff find a learner, so an odd one blocks no sale.
	email, _ := claims["email"].(string)
	if len(email) > maxEmailBytes || strings.ContainsFunc(email, unicode.IsControl) {
		email = ""
	}
	return Caller{ID: subject, Email: email, Roles: Learner | rolesIn(claims, v.rolesClaim)}, nil
}

// tokenError names the cause in our own words, which never quote the token.
func tokenError(err error) error {
	var cause string
	switch {
	case errors.Is(err, ErrKeysUnreachable):
		// The token may be good, and a 401 would sign its user out.
		return err
	case errors.Is(err, jwt.ErrTokenMalformed):
		cause = "is not a JWT"
	case errors.Is(err, jwt.ErrTokenExpired):
		cause = "has expired"
	case errors.Is(err, jwt.ErrTokenNotValidYet):
		cause = "is not valid yet"
	case errors.Is(err, jwt.ErrTokenInvalidIssuer):
		cause = "is from another issuer (iss)"
	case errors.Is(err, jwt.ErrTokenInvalidAudience):
		cause = "is for another audience (aud)"
	case errors.Is(err, jwt.ErrTokenInvalidClaims):
		cause = "lacks a well-formed exp, iss or aud"
	default:
		cause = "is not signed with a key and an algorithm that this server trusts"
	}
	return fault.New(fault.Unauthenticated, "The token %s.", cause)
}
