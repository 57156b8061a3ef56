package auth

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha1"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

type (
	object   = map[string]any
	settings = map[string]string
)

// signer stands in for an identity provider.
type signer struct {
	method jwt.SigningMethod
	key    any
	// keyID is empty where the provider's tokens have no kid.
	keyID string
}

var (
	passportKey = sync.OnceValue(newRSAKey)
	hostedKey   = sync.OnceValue(newRSAKey)
	bySecret    = signer{jwt.SigningMethodHS256, []byte(testkit.Tokens.Secret), ""}
)

func byPassport() signer { return signer{jwt.SigningMethodRS256, passportKey(), ""} }
func byKeySet() signer   { return signer{jwt.SigningMethodRS256, hostedKey(), "current"} }

func newRSAKey() *rsa.PrivateKey {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		panic(err)
	}
	return key
}

// sign merges the claims into a token that lasts an hour. A nil claim is left out.
func (s signer) sign(t *testing.T, layers ...object) string {
	t.Helper()
	claims := jwt.MapClaims{"iat": time.Now().Unix(), "exp": time.Now().Add(time.Hour).Unix()}
	for _, layer := range layers {
		maps.Copy(claims, layer)
	}
	maps.DeleteFunc(claims, func(_ string, value any) bool { return value == nil })
	token := jwt.NewWithClaims(s.method, claims)
	if s.keyID != "" {
		token.Header["kid"] = s.keyID
	}
	text, err := token.SignedString(s.key)
	require.NoError(t, err)
	return text
}

// passportClaims has no iss, and times with a fraction, as league/oauth2-server writes them.
func passportClaims(client any, user string) object {
	at := func(d time.Duration) json.Number {
		return json.Number(fmt.Sprintf("%d.422283887863159", time.Now().Add(d).Unix()))
	}
	return object{"aud": client, "jti": rand.Text(), "iat": at(0), "nbf": at(0), "exp": at(time.Hour), "sub": user, "scopes": []string{"admin"}}
}

func passportPEM(t *testing.T) string {
	der, err := x509.MarshalPKIXPublicKey(passportKey().Public())
	require.NoError(t, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der}))
}

// serveKeySet publishes hostedKey as an old Auth0 tenant does, with its thumbprint in
// hex, after entries that cannot be read.
func serveKeySet(t *testing.T) string {
	key, encode := hostedKey(), base64.RawURLEncoding.EncodeToString
	certificate, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, key.Public(), key)
	require.NoError(t, err)
	set, err := json.Marshal(object{"keys": []object{
		{"kty": "RSA", "kid": "spoilt", "n": "not base64!", "e": "AQAB"},
		{"kty": "RSA", "kid": 7},
		{"kty": "AKP", "kid": "newer", "alg": "ML-DSA-44"},
		{
			"kty": "RSA", "kid": "current", "alg": "RS256", "use": "sig", "n": encode(key.N.Bytes()), "e": "AQAB",
			"x5c": [][]byte{certificate}, "x5t": encode(fmt.Appendf(nil, "%X", sha1.Sum(certificate))),
		},
	}})
	require.NoError(t, err)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(set) }))
	t.Cleanup(server.Close)
	return server.URL
}

// trusting takes settings without their SEKALI_JWT_. The kit's secret stays, with its
// issuer and audience as the shared ones, so every test has several sources.
func trusting(given settings) (options []testkit.Option) {
	for name, value := range given {
		options = append(options, testkit.Setting("SEKALI_JWT_"+name, value))
	}
	return options
}

func passportSettings(t *testing.T, clients string) settings {
	return settings{"PUBLIC_KEY": strings.ReplaceAll(passportPEM(t), "\n", `\n`), "PUBLIC_KEY_ISSUER": "*", "PUBLIC_KEY_AUDIENCE": clients}
}
