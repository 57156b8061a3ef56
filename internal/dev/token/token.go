// Package token mints bearer tokens for the sandbox and the tests. In
// production Sekali only verifies tokens, so this is never linked into it.
package token

import (
	"fmt"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// Issuer stands in for the identity provider that the API is set to trust.
type Issuer struct {
	Secret, Issuer, Audience string
}

// Mint returns an HS256 token for subject. With no roles it is a learner's.
func (i Issuer) Mint(subject string, expires time.Time, roles ...string) string {
	claims := jwt.MapClaims{
		"sub":   subject,
		"exp":   expires.Unix(),
		"iss":   i.Issuer,
		"aud":   i.Audience,
		"roles": append([]string{}, roles...),
	}
	signed, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(i.Secret))
	if err != nil {
		// Strings always encode and HMAC takes any key, so only a bug gets here.
		panic(fmt.Errorf("sign token: %w", err))
	}
	return signed
}
