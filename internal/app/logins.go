package app

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/sekali-dev/sekali/internal/auth"
)

const (
	// minSecretBytes is the size of the hash, as RFC 7518 requires for HS256.
	minSecretBytes = 32
	// unchecked lifts the shared issuer or audience from one source.
	unchecked = "*"
)

// Logins are the settings that say which tokens to trust.
type Logins struct {
	JWTSecret    string `env:"JWT_SECRET"`
	JWTPublicKey string `env:"JWT_PUBLIC_KEY"`
	JWTJWKSURL   string `env:"JWT_JWKS_URL"`

	JWTIssuer            string `env:"JWT_ISSUER"`
	JWTAudience          string `env:"JWT_AUDIENCE"`
	JWTSecretIssuer      string `env:"JWT_SECRET_ISSUER"`
	JWTSecretAudience    string `env:"JWT_SECRET_AUDIENCE"`
	JWTPublicKeyIssuer   string `env:"JWT_PUBLIC_KEY_ISSUER"`
	JWTPublicKeyAudience string `env:"JWT_PUBLIC_KEY_AUDIENCE"`
	JWTJWKSIssuer        string `env:"JWT_JWKS_ISSUER"`
	JWTJWKSAudience      string `env:"JWT_JWKS_AUDIENCE"`

	JWTRolesClaim      string `env:"JWT_ROLES_CLAIM" envDefault:"roles"`
	JWTRoleMap         string `env:"JWT_ROLE_MAP"`
	JWTRefuseAnonymous string `env:"JWT_REFUSE_ANONYMOUS" envDefault:"off"`
}

func (l Logins) checkLogins(found *mistakes) {
	found.unless(l.JWTSecret+l.JWTPublicKey+l.JWTJWKSURL != "", "JWT_SECRET", "or SEKALI_JWT_PUBLIC_KEY or SEKALI_JWT_JWKS_URL must be set")
	found.unless(l.JWTSecret == "" || len(l.JWTSecret) >= minSecretBytes,
		"JWT_SECRET", fmt.Sprintf("must be at least %d bytes: make one with openssl rand -hex 32", minSecretBytes))
	if l.JWTPublicKey != "" {
		_, err := auth.ParsePublicKey(l.JWTPublicKey)
		found.unless(err == nil, "JWT_PUBLIC_KEY", fmt.Sprint(err))
		found.unless(!l.rolesAreScopes(), "JWT_ROLES_CLAIM", "must not name the scopes when SEKALI_JWT_PUBLIC_KEY is set, since a Passport user can ask for any scope")
	}
	if l.JWTJWKSURL != "" {
		l.checkKeySet(found)
	}
	_, err := auth.ParseRoleMap(l.JWTRoleMap)
	found.unless(err == nil, "JWT_ROLE_MAP", fmt.Sprint(err))
	found.unless(isOn(l.JWTRefuseAnonymous) || strings.EqualFold(l.JWTRefuseAnonymous, "off"), "JWT_REFUSE_ANONYMOUS", "must be on or off")
}

func (l Logins) checkKeySet(found *mistakes) {
	address, err := url.Parse(l.JWTJWKSURL)
	found.unless(err == nil && address.Host != "" && address.User == nil && (address.Scheme == "https" || address.Scheme == "http"),
		"JWT_JWKS_URL", "must be an https or http URL with no password in it")
	// Firebase, for one, signs every customer's tokens with the same keys.
	const reason = " of your tokens when SEKALI_JWT_JWKS_URL is set, or tokens made for other applications would pass"
	expected := l.expected(l.JWTJWKSIssuer, l.JWTJWKSAudience)
	found.unless(expected.Issuer != "", "JWT_ISSUER", "or SEKALI_JWT_JWKS_ISSUER must be set to the iss"+reason)
	found.unless(len(expected.Audiences) > 0, "JWT_AUDIENCE", "or SEKALI_JWT_JWKS_AUDIENCE must be set to the aud"+reason)
}

func (l Logins) rolesAreScopes() bool {
	return slices.Contains([]string{"scopes", "scope", "scp"}, l.JWTRolesClaim)
}

// expected puts a source's own issuer and audiences before the shared ones. The
// shared audience is never split, since it was released as one exact value.
func (l Logins) expected(issuer, audiences string) auth.Expected {
	var e auth.Expected
	if issuer != unchecked {
		e.Issuer = cmp.Or(issuer, l.JWTIssuer)
	}
	if audiences == unchecked {
		return e
	}
	for audience := range strings.SplitSeq(audiences, ",") {
		if audience = strings.TrimSpace(audience); audience != "" {
			e.Audiences = append(e.Audiences, audience)
		}
	}
	if e.Audiences == nil && l.JWTAudience != "" {
		e.Audiences = []string{l.JWTAudience}
	}
	return e
}

// auth leaves out a key or a map that checkLogins has refused.
func (l Logins) auth() auth.Config {
	key, _ := auth.ParsePublicKey(l.JWTPublicKey)
	roleMap, _ := auth.ParseRoleMap(l.JWTRoleMap)
	return auth.Config{
		Secret: l.JWTSecret, OfSecret: l.expected(l.JWTSecretIssuer, l.JWTSecretAudience),
		PublicKey: key, OfPublicKey: l.expected(l.JWTPublicKeyIssuer, l.JWTPublicKeyAudience),
		JWKSURL: l.JWTJWKSURL, OfJWKS: l.expected(l.JWTJWKSIssuer, l.JWTJWKSAudience),
		RolesClaim: l.JWTRolesClaim, RoleMap: roleMap, RefuseAnonymous: isOn(l.JWTRefuseAnonymous),
	}
}
