package sekali

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	defaultAttempts = 6
	defaultTimeout  = 30 * time.Second
	firstBackoff    = 500 * time.Millisecond
	maxBackoff      = 8 * time.Second
	maxRetryAfter   = 30 * time.Second
	maxReplyBytes   = 16 << 20
)

// ErrNoReply means that no whole reply came. The request may have taken
// effect, so keep its key and send it again later.
var ErrNoReply = errors.New("sekali: no reply, so the outcome is unknown")

// RetryConfig configures WithRetries. The zero value sends no token.
type RetryConfig struct {
	// Token gives the bearer token for each attempt. Refresh is true once a
	// call, after a 401. Concurrent calls ask concurrently.
	Token func(ctx context.Context, refresh bool) (string, error)
	// Attempts limits the sends of one call, apart from the one that follows a
	// refreshed token. The default is 6.
	Attempts int
	// Timeout limits one send and the reading of its reply. The default is 30 s.
	Timeout time.Duration
}

// WithRetries repeats a request, with the same key and bytes, while its outcome
// is unknown or the server asks for patience. It wraps the client's doer, so it
// must come after WithHTTPClient.
func WithRetries(config RetryConfig) ClientOption {
	return func(c *Client) error {
		if config.Attempts < 0 || config.Timeout < 0 {
			return errors.New("sekali: Attempts and Timeout must not be negative")
		}
		r := retrier{RetryConfig: config, next: c.Client}
		r.Attempts = cmp.Or(r.Attempts, defaultAttempts)
		r.Timeout = cmp.Or(r.Timeout, defaultTimeout)
		if r.next == nil {
			// Following a redirect could turn a purchase into a GET that answers 200.
			r.next = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
		}
		c.Client = r
		return nil
	}
}

type retrier struct {
	RetryConfig
	next HttpRequestDoer
}

// Do returns the last reply, whatever its status, or an error if none came.
func (r retrier) Do(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	var body []byte
	if request.Body != nil {
		var err error
		body, err = io.ReadAll(request.Body)
		if err = errors.Join(err, request.Body.Close()); err != nil {
			return nil, fmt.Errorf("sekali: reading the request's body: %w", err)
		}
	}
	attempts := 1
	if repeatable(request, body) {
		attempts = r.Attempts
	}

	refresh, refreshed := false, false
	for failures := 0; ; {
		attempt := request.Clone(ctx)
		if r.Token != nil {
			token, err := r.Token(ctx, refresh)
			if err != nil {
				return nil, fmt.Errorf("sekali: getting a token: %w", err)
			}
			attempt.Header.Set("Authorization", "Bearer "+token)
		}
		response, reply, err := r.send(attempt, body)

		// A 401 ran nothing, so even a write with no key may be sent again.
		refresh = err == nil && response.StatusCode == http.StatusUnauthorized && r.Token != nil && !refreshed
		if refresh {
			refreshed = true
			continue
		}

		var asked time.Duration
		if err == nil {
			refusal := ReadProblem(response, reply)
			// Coming back sooner than asked cannot help, so a long wait is the caller's.
			if refusal == nil || !refusal.Transient() || refusal.RetryAfter > maxRetryAfter {
				return response, nil
			}
			asked = refusal.RetryAfter
		}
		if failures++; failures >= attempts {
			return response, err
		}
		if stopped := sleep(ctx, asked+backoff(failures-1)); stopped != nil {
			return nil, fmt.Errorf("%w: %w", ErrNoReply, stopped)
		}
	}
}

// send reads the whole reply, because one that is cut off is as good as lost.
func (r retrier) send(request *http.Request, body []byte) (*http.Response, []byte, error) {
	ctx, cancel := context.WithTimeout(request.Context(), r.Timeout)
	defer cancel()
	request = request.WithContext(ctx)
	request.Body, request.GetBody, request.ContentLength = http.NoBody, nil, int64(len(body))
	if len(body) > 0 {
		request.Body = io.NopCloser(bytes.NewReader(body))
	}

	response, err := r.next.Do(request)
	if err != nil {
		return nil, nil, fmt.Errorf("%w: %w", ErrNoReply, err)
	}
	reply, err := readBody(response)
	if err != nil {
		return nil, nil, fmt.Errorf("%w: %w", ErrNoReply, err)
	}
	response.Body = io.NopCloser(bytes.NewReader(reply))
	if response.Header.Values("Retry-After") != nil {
		// A proxy may send a date, and the generated parser fails on anything but seconds.
		response.Header.Set("Retry-After", strconv.FormatFloat(math.Ceil(retryAfter(response.Header).Seconds()), 'f', 0, 64))
	}
	return response, reply, nil
}

func readBody(response *http.Response) ([]byte, error) {
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes+1))
	switch {
	case err != nil:
		return nil, err
	case len(body) > maxReplyBytes:
		return nil, fmt.Errorf("the reply is over %d bytes", maxReplyBytes)
	case strings.Contains(response.Header.Get("Content-Type"), "json") && !json.Valid(body):
		// A proxy may end a truncated body cleanly, and then only the JSON shows it.
		return nil, errors.New("the reply is not whole JSON")
	}
	return body, nil
}

// backoff is random in the upper half of a ceiling that doubles, so that
// clients which failed together do not return together.
func backoff(earlier int) time.Duration {
	ceiling := firstBackoff
	for ; earlier > 0 && ceiling < maxBackoff; earlier-- {
		ceiling *= 2
	}
	return ceiling/2 + rand.N(ceiling/2) //nolint:gosec // Jitter is no secret.
}

// retryAfter reads seconds or a date. Anything else is no wait.
func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 31); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second //nolint:gosec // 31 bits of seconds fit.
	}
	if date, err := http.ParseTime(value); err == nil {
		return max(time.Until(date), 0)
	}
	return 0
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
