package auth

import (
	"slices"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// clockSkew is how far the issuer's clock may differ from ours.
const clockSkew = 30 * time.Second

var (
	rsaAlgorithms    = []string{"RS256", "RS384", "RS512", "PS256", "PS384", "PS512"}
	publicAlgorithms = slices.Concat(rsaAlgorithms, []string{"ES256", "ES384", "ES512", "EdDSA"})
)

// Expected is what the tokens of one source must name. What is empty is not checked.
type Expected struct {
	Issuer string
	// Audiences are alternatives, since Passport and Cognito name the client, and a
	// business has one for each of its apps.
	Audiences []string
}

// source is one signer of tokens.
type source struct {
	parser   *jwt.Parser
	key      jwt.Keyfunc
	expected Expected
}

// sources puts the JWKS last, so that no other's token waits for a fetch. Only the
// secret has an HMAC algorithm, so a public key can never be used as one.
func (c Config) sources(now func() time.Time) (sources []source) {
	if c.Secret != "" {
		sources = append(sources, newSource([]string{"HS256"}, fixedKey([]byte(c.Secret)), c.OfSecret))
	}
	if c.PublicKey != nil {
		sources = append(sources, newSource(algorithmsOf(c.PublicKey), fixedKey(c.PublicKey), c.OfPublicKey))
	}
	if c.JWKSURL != "" {
		sources = append(sources, newSource(publicAlgorithms, newKeySet(c.JWKSURL, now).key, c.OfJWKS))
	}
	return sources
}

func newSource(algorithms []string, key jwt.Keyfunc, expected Expected) source {
	return source{key: key, expected: expected, parser: jwt.NewParser(
		jwt.WithValidMethods(algorithms),
		jwt.WithExpirationRequired(),
		jwt.WithLeeway(clockSkew),
		// A float64 would round a long numeric sub to another learner's.
		jwt.WithJSONNumber(),
	)}
}

func fixedKey(key any) jwt.Keyfunc { return func(*jwt.Token) (any, error) { return key, nil } }

// check is not left to the parser, which cannot read Cognito's audience, and has one
// error for any claim that is missing.
func (e Expected) check(claims jwt.MapClaims) error {
	switch issuer, _ := claims.GetIssuer(); {
	case e.Issuer == "" || issuer == e.Issuer:
	case issuer == "":
		return refuse("names no issuer (iss), and this server expects one")
	default:
		return refuse("is from another issuer (iss)")
	}
	switch audiences := audiencesOf(claims); {
	case len(e.Audiences) == 0 || slices.ContainsFunc(audiences, e.accepts):
		return nil
	case len(audiences) == 0:
		return refuse("names no audience (aud), and this server expects one")
	}
	return refuse("is for another audience (aud)")
}

func (e Expected) accepts(audience string) bool { return slices.Contains(e.Audiences, audience) }

func audiencesOf(claims jwt.MapClaims) []string {
	// A Cognito access token has in client_id what its id token has in aud.
	if client, ok := claims["client_id"].(string); ok && claims["aud"] == nil && claims["token_use"] == "access" {
		return []string{client}
	}
	audiences, _ := claims.GetAudience()
	return audiences
}
