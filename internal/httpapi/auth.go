package httpapi

import (
	"errors"
	"strings"
	"time"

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

// Auth says which bearer tokens to trust. Exactly one of Secret and JWKSURL is
// set. An empty Issuer or Audience is not checked.
type Auth struct {
	Secret   string
	JWKSURL  string
	Issuer   string
	Audience string
	// RolesClaim is a claim's exact name or a dotted path to it.
	RolesClaim string
}

type verifier struct {
	parser     *jwt.Parser
	key        jwt.Keyfunc
	rolesClaim string
}

// newVerifier uses now only to age the key set. A token's own times are
// compared with the wall clock, which is the one that its issuer reads.
func newVerifier(auth Auth, now func() time.Time) *verifier {
	// The two lists share no algorithm, so a public key can never be used as
	// an HMAC secret.
	algorithms := []string{"HS256"}
	secret := []byte(auth.Secret)
	key := func(*jwt.Token) (any, error) { return secret, nil }
	if auth.JWKSURL != "" {
		algorithms = []string{"RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"}
		key = newKeySet(auth.JWKSURL, now).key
	}
	options := []jwt.ParserOption{
		jwt.WithValidMethods(algorithms),
		jwt.WithExpirationRequired(),
		jwt.WithLeeway(clockSkew),
		jwt.WithIssuer(auth.Issuer),
	}
	if auth.Audience != "" {
		options = append(options, jwt.WithAudience(auth.Audience))
	}
	return &verifier{parser: jwt.NewParser(options...), key: key, rolesClaim: auth.RolesClaim}
}

// verify returns the caller that an Authorization header speaks for.
func (v *verifier) verify(header string) (caller, error) {
	scheme, token, _ := strings.Cut(header, " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return caller{}, fault.New(fault.Unauthenticated, "Send a token in the header Authorization: Bearer TOKEN.")
	}
	claims := jwt.MapClaims{}
	if _, err := v.parser.ParseWithClaims(strings.TrimSpace(token), claims, v.key); err != nil {
		return caller{}, tokenError(err)
	}
	subject, _ := claims["sub"].(string)
	if subject == "" || len(subject) > maxSubjectBytes || !isText(subject) {
		return caller{}, fault.New(fault.Unauthenticated, "The token's sub must be a string of 1 to %d bytes with no control characters.", maxSubjectBytes)
	}
	// The email only helps staff find a learner, so an odd one blocks no sale.
	email, _ := claims["email"].(string)
	if len(email) > maxEmailBytes || !isText(email) {
		email = ""
	}
	return caller{id: subject, email: email, roles: learner | rolesIn(claims, v.rolesClaim)}, nil
}

// tokenError names the cause in our own words, which never quote the token.
func tokenError(err error) error {
	var cause string
	switch {
	case errors.Is(err, errKeysUnreachable):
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
