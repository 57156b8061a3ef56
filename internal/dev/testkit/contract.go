package testkit

import (
	"bytes"
	"io"
	"net/http"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/api"
)

// idleConnections lets a crowd of users keep their connections between requests.
const idleConnections = 64

var contract = sync.OnceValues(func() (routers.Router, error) {
	document, err := openapi3.NewLoader().LoadFromData(api.OpenAPI)
	if err != nil {
		return nil, err
	}
	// The document lets later releases add fields. This one may send only its own.
	for _, schema := range document.Components.Schemas {
		if extra := &schema.Value.AdditionalProperties; extra.Schema == nil {
			extra.Has = new(false)
		}
	}
	document.Servers = nil
	// The library's own decoder knows no separator but the comma.
	openapi3filter.RegisterBodyDecoder("text/csv", openapi3filter.PlainBodyDecoder)
	return legacy.NewRouter(document)
})

// checker fails the test for any response that openapi.yaml does not describe.
type checker struct {
	t      testing.TB
	router routers.Router
	next   http.RoundTripper
}

func newClient(t testing.TB) *http.Client {
	router, err := contract()
	require.NoError(t, err)
	transport := &http.Transport{MaxIdleConnsPerHost: idleConnections}
	t.Cleanup(transport.CloseIdleConnections)
	return &http.Client{Transport: checker{t: t, router: router, next: transport}, Timeout: patience}
}

func (c checker) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := c.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(response.Body)
	_ = response.Body.Close()
	if err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	// A browser's preflight is no operation of the API.
	if request.Method != http.MethodOptions {
		assert.NoError(c.t, c.check(request, response, body), "%s %s answered %d %s", request.Method, request.URL.Path, response.StatusCode, body)
	}
	return response, nil
}

func (c checker) check(request *http.Request, response *http.Response, body []byte) error {
	route, params, err := c.router.FindRoute(request)
	if err != nil {
		return err
	}
	return openapi3filter.ValidateResponse(request.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{Request: request, PathParams: params, Route: route},
		Status:                 response.StatusCode,
		Header:                 response.Header,
		Body:                   io.NopCloser(bytes.NewReader(body)),
		Options:                &openapi3filter.Options{IncludeResponseStatus: true},
	})
}
