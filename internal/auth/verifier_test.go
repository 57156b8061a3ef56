package auth

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	stdjson "encoding/json"
	"errors"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/MicahParks/jwkset"
	"github.com/go-json-experiment/json"
	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/fault"
)

const testSecret = "0123456789abcdef0123456789abcdef"

// number is written into a token as it is spelt.
type number = stdjson.Number

// sign returns a token that lasts an hour unless claims
// say otherwise, and a nil claim is left out.
func sign(t *testing.T, method jwt.SigningMethod, key any, keyID string, claims jwt.MapClaims) string {
	t.Helper()
	all := jwt.MapClaims{"exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(all, claims)
	maps.DeleteFunc(all, func(_ string, value any) bool { return value == nil })
	token := jwt.NewWithClaims(method, all)
	token.Header["kid"] = keyID
	text, err := token.SignedString(key)
	require.NoError(t, err)
	return text
}

// identityProvider serves a JWKS on loopback, or a 502 while it has none.
type identityProvider struct {
	url     string
	keys    atomic.Pointer[jwkset.JWKSMarshal]
	fetches atomic.Int64
}

func newIdentityProvider(t *testing.T) *identityProvider {
	p := &identityProvider{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		p.fetches.Add(1)
		if keys := p.keys.Load(); keys != nil {
			assert.NoError(t, json.MarshalWrite(w, keys))
			return
		}
		w.WriteHeader(http.StatusBadGateway)
	}))
	t.Cleanup(server.Close)
	p.url = server.URL
	return p
}

func (p *identityProvider) publish(t *testing.T, publicKeys map[string]any) {
	var set jwkset.JWKSMarshal
	for id, key := range publicKeys {
		jwk, err := jwkset.NewJWKFromKey(key, jwkset.JWKOptions{Metadata: jwkset.JWKMetadataOptions{KID: id}})
		require.NoError(t, err)
		set.Keys = append(set.Keys, jwk.Marshal())
	}
	p.keys.Store(&set)
}

func newECKey(t *testing.T) *ecdsa.PrivateKey {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	return key
}

func TestBadTokensAreRefusedWithTheirCause(t *testing.T) {
	v := NewVerifier(Config{Secret: testSecret, OfSecret: Expected{"us", []string{"sekali"}}}, time.Now)
	good := jwt.MapClaims{"sub": "learner-1", "iss": "us", "aud": "sekali"}
	with := func(name string, value any) string {
		claims := maps.Clone(good)
		claims[name] = value
		return sign(t, jwt.SigningMethodHS256, []byte(testSecret), "", claims)
	}
	_, err := v.Verify(with("name", "any"))
	require.NoError(t, err)

	for name, c := range map[string]struct{ token, cause string }{
		"not a JWT":        {"undefined", "not a JWT"},
		"expired":          {with("exp", time.Now().Add(-time.Hour).Unix()), "expired"},
		"no expiry":        {with("exp", nil), "exp"},
		"early":            {with("nbf", time.Now().Add(time.Hour).Unix()), "not valid yet"},
		"other issuer":     {with("iss", "them"), "issuer"},
		"other audience":   {with("aud", "them"), "audience"},
		"no audience":      {with("aud", nil), "aud"},
		"no subject":       {with("sub", nil), "sub"},
		"no issuer":        {with("iss", nil), "no issuer"},
		"fraction":         {with("sub", number("7.0")), "numeric sub"},
		"exponent":         {with("sub", number("1e3")), "numeric sub"},
		"negative":         {with("sub", -7), "numeric sub"},
		"list of subjects": {with("sub", []int{7}), "sub"},
		"a key's name":     {with("sub", KeyActor+"platform"), "kept for keys"},
		"long subject":     {with("sub", strings.Repeat("a", maxSubjectBytes+1)), "sub"},
		"two-line subject": {with("sub", "a\nb"), "sub"},
		"other secret":     {sign(t, jwt.SigningMethodHS256, []byte("other"), "", good), "not signed"},
		"other algorithm":  {sign(t, jwt.SigningMethodHS512, []byte(testSecret), "", good), "not signed"},
		"unsigned":         {sign(t, jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, "", good), "not signed"},
	} {
		_, err := v.Verify(c.token)
		assert.Equal(t, fault.Unauthenticated, fault.CodeOf(err), name)
		assert.ErrorContains(t, err, c.cause, name)
	}
}

func TestNumericSubjectIsItsExactDigits(t *testing.T) {
	v := NewVerifier(Config{Secret: testSecret}, time.Now)
	for _, digits := range []string{"0", "7", "9007199254740993", strings.Repeat("9", maxSubjectBytes)} {
		for _, sub := range []any{number(digits), digits} {
			got, err := v.Verify(sign(t, jwt.SigningMethodHS256, []byte(testSecret), "", jwt.MapClaims{"sub": sub}))
			require.NoError(t, err)
			assert.Equal(t, Caller{ID: digits, Roles: Learner}, got)
		}
	}
}

func TestOutageOfTheKeySetTouchesNoOtherSource(t *testing.T) {
	provider, key := newIdentityProvider(t), newECKey(t)
	v := NewVerifier(Config{Secret: testSecret, PublicKey: &key.PublicKey, JWKSURL: provider.url}, time.Now)
	for method, key := range map[jwt.SigningMethod]any{jwt.SigningMethodHS256: []byte(testSecret), jwt.SigningMethodES256: key} {
		_, err := v.Verify(sign(t, method, key, "", jwt.MapClaims{"sub": "learner-1"}))
		assert.NoError(t, err)
		_, err = v.Verify(sign(t, method, key, "", jwt.MapClaims{"sub": "learner-1", "exp": 1}))
		assert.ErrorContains(t, err, "expired")
	}
	assert.Zero(t, provider.fetches.Load(), "none of them waited for it")

	_, err := v.Verify(sign(t, jwt.SigningMethodES256, newECKey(t), "", jwt.MapClaims{"sub": "learner-1"}))
	assert.ErrorIs(t, err, ErrKeysUnreachable)
}

func TestKeySetWithNoReadableKeyIsAnOutage(t *testing.T) {
	provider := newIdentityProvider(t)
	provider.keys.Store(&jwkset.JWKSMarshal{Keys: []jwkset.JWKMarshal{{KTY: jwkset.KtyEC, KID: "first"}}})
	_, err := NewVerifier(Config{JWKSURL: provider.url}, time.Now).Verify(sign(t, jwt.SigningMethodES256, newECKey(t), "first", nil))
	assert.ErrorIs(t, err, ErrKeysUnreachable)
}

func TestKeySetFollowsOutagesAndRotation(t *testing.T) {
	provider, first, second := newIdentityProvider(t), newECKey(t), newECKey(t)
	now := time.Now()
	v := NewVerifier(Config{JWKSURL: provider.url}, func() time.Time { return now })
	answer := func(method jwt.SigningMethod, key any, keyID string) fault.Code {
		_, err := v.Verify(sign(t, method, key, keyID, jwt.MapClaims{"sub": "learner-1"}))
		switch {
		case err == nil:
			return ""
		case errors.Is(err, ErrKeysUnreachable):
			return fault.Unavailable
		}
		return cmp.Or(fault.CodeOf(err), fault.Internal)
	}
	es256 := jwt.SigningMethodES256

	assert.Equal(t, fault.Unavailable, answer(es256, first, "first"), "an outage is not the token's fault")

	provider.publish(t, map[string]any{"first": &first.PublicKey})
	now = now.Add(keysPause)
	assert.Empty(t, answer(es256, first, "first"))
	assert.Equal(t, fault.Unauthenticated, answer(es256, second, "second"))
	assert.Equal(t, fault.Unauthenticated, answer(es256, second, "first"))
	assert.Equal(t, fault.Unauthenticated, answer(jwt.SigningMethodHS256, []byte{}, "first"))
	assert.EqualValues(t, 2, provider.fetches.Load(), "unknown keys cause one fetch a pause")

	provider.keys.Store(nil)
	now = now.Add(keysPause)
	assert.Equal(t, fault.Unavailable, answer(es256, second, "second"))
	assert.Empty(t, answer(es256, first, "first"), "known keys outlast an outage")

	provider.publish(t, map[string]any{"second": &second.PublicKey})
	now = now.Add(keysPause)
	assert.Empty(t, answer(es256, second, "second"))
	assert.Equal(t, fault.Unauthenticated, answer(es256, first, "first"))
}

func TestWithdrawnKeyAgesOutThoughNoOtherIsAskedFor(t *testing.T) {
	provider, key := newIdentityProvider(t), newECKey(t)
	provider.publish(t, map[string]any{"first": &key.PublicKey})
	now := time.Now()
	set := newKeySet(provider.url, func() time.Time { return now })
	token := &jwt.Token{Header: map[string]any{"alg": "ES256", "kid": "first"}}
	_, err := set.key(token)
	require.NoError(t, err)

	provider.publish(t, map[string]any{"second": &newECKey(t).PublicKey})
	now = now.Add(keysMaxAge)
	_, err = set.key(token)
	require.NoError(t, err, "the request that starts a refresh does not wait for it")
	// This joins the refresh if it is still running, and starts none.
	<-set.fetches.DoChan("", func() (any, error) { return nil, nil })
	_, err = set.key(token)
	assert.ErrorIs(t, err, jwkset.ErrKeyNotFound)
}
