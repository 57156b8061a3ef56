// Package rest makes JSON calls to providers. One call is one request on the
// wire: nothing here, or beneath, ever sends a request that moves money twice.
package rest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	"github.com/sekali-dev/sekali/internal/tracing"
)

const (
	maxReplyBytes      = 1 << 20
	maxIdleConnections = 64
)

// NewHTTPClient returns a client that follows no redirect and resends no POST.
// It has no timeout of its own: every call's context has one.
func NewHTTPClient() *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = maxIdleConnections
	return &http.Client{
		Transport:     metered{sendOnce{transport}},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

type sendOnce struct{ http.RoundTripper }

// RoundTrip hides the means to rewind the body. With it, net/http quietly resends
// a POST that has an Idempotency-Key when a reused connection drops.
func (s sendOnce) RoundTrip(request *http.Request) (*http.Response, error) {
	once := *request
	once.GetBody = nil
	if tracing.Sampled(request.Context()) {
		return sendTraced(s.RoundTripper, &once)
	}
	return s.RoundTripper.RoundTrip(&once)
}

// Client calls one provider.
type Client struct {
	http   *http.Client
	header http.Header
}

// New returns a Client that adds header to every request.
func New(header http.Header) *Client { return &Client{http: NewHTTPClient(), header: header} }

// With returns a Client on the same connections that adds one more header.
func (c *Client) With(name, value string) *Client {
	header := c.header.Clone()
	header.Set(name, value)
	return &Client{http: c.http, header: header}
}

// Call sends body, if not nil, as JSON, and decodes the reply into reply whatever
// its status. A reply that is not JSON is an error: it may come from a proxy, and
// says nothing of what the provider did.
func (c *Client) Call(ctx context.Context, method, url string, body, reply any) (status int, err error) {
	var payload []byte
	if body != nil {
		if payload, err = json.Marshal(body); err != nil {
			return 0, fmt.Errorf("encode request: %w", err)
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(payload))
	if err != nil {
		return 0, err
	}
	request.Header = c.header.Clone()
	request.Header.Set("Accept", "application/json")
	request.Header.Set("Content-Type", "application/json")
	response, err := c.http.Do(request)
	if err != nil {
		return 0, err
	}
	defer func() { _ = response.Body.Close() }()
	if err := json.NewDecoder(io.LimitReader(response.Body, maxReplyBytes)).Decode(reply); err != nil {
		return response.StatusCode, fmt.Errorf("read reply with status %d: %w", response.StatusCode, err)
	}
	return response.StatusCode, nil
}
