package httpapi

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/auth"
)

func TestTokenIsReadFromABearerHeaderOnly(t *testing.T) {
	token := strings.TrimPrefix(bearerFor(t, "learner-1"), "Bearer ")
	send := func(header string) *httptest.ResponseRecorder {
		return newRig(Config{}).send("POST", "/api/enrollments", "Authorization", header)
	}
	for _, scheme := range []string{"Bearer ", "bearer ", "BEARER   "} {
		assert.Equal(t, http.StatusUnsupportedMediaType, send(scheme+token).Code, "%q reaches the handler", scheme)
	}
	for _, header := range []string{"", token, "Basic " + token} {
		reply := send(header)
		assert.Equal(t, http.StatusUnauthorized, reply.Code)
		assert.Contains(t, reply.Body.String(), "Authorization: Bearer TOKEN")
	}
}

func TestOutageOfTheIdentityProviderSignsNobodyOut(t *testing.T) {
	provider := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(provider.Close)
	// The keys are fetched before the signature is read, so any will do.
	unsigned, err := jwt.New(jwt.SigningMethodES256).SigningString()
	require.NoError(t, err)

	r := newRig(Config{Auth: auth.Config{JWKSURL: provider.URL}})
	reply := r.send("GET", "/api/wallet", "Authorization", "Bearer "+unsigned+".AAAA")
	assert.Equal(t, http.StatusServiceUnavailable, reply.Code)
}
