package rest_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/gateway/rest"
)

// dropping serves /charge, counting each request and dropping the connection of
// the first after reading it. Any other path only leaves a connection to reuse.
func dropping(t *testing.T) (url string, charges *atomic.Int32) {
	charges = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		if r.URL.Path == "/charge" && charges.Add(1) == 1 {
			panic(http.ErrAbortHandler)
		}
		w.WriteHeader(http.StatusNoContent)
	}))
	t.Cleanup(server.Close)
	return server.URL, charges
}

func post(t *testing.T, client *http.Client, url string) error {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader("{}"))
	require.NoError(t, err)
	request.Header.Set("Idempotency-Key", "key-1")
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

func TestAPostIsNotResentWhenAReusedConnectionDrops(t *testing.T) {
	url, charges := dropping(t)
	client := rest.NewHTTPClient()
	require.NoError(t, post(t, client, url+"/warm"))

	assert.Error(t, post(t, client, url+"/charge"))
	assert.EqualValues(t, 1, charges.Load())
}

func TestThePlainClientResendsThatPost(t *testing.T) {
	url, charges := dropping(t)
	client := &http.Client{Transport: &http.Transport{}}
	require.NoError(t, post(t, client, url+"/warm"))

	assert.NoError(t, post(t, client, url+"/charge"))
	assert.EqualValues(t, 2, charges.Load())
}

func TestCallSendsOnceEvenWithAnIdempotencyKey(t *testing.T) {
	url, charges := dropping(t)
	client := rest.New(http.Header{"Idempotency-Key": {"key-1"}})
	status, _ := client.Call(t.Context(), http.MethodPost, url+"/warm", struct{}{}, new(any))
	require.Equal(t, http.StatusNoContent, status)

	_, err := client.Call(t.Context(), http.MethodPost, url+"/charge", struct{}{}, new(any))
	assert.Error(t, err)
	assert.EqualValues(t, 1, charges.Load())
}
