package sekali_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
)

type step func(*http.Request) (*http.Response, error)

func answer(status int, body, retryAfter string) step {
	return func(*http.Request) (*http.Response, error) {
		header := http.Header{"Content-Type": {"application/json"}, "Retry-After": {retryAfter}}
		return &http.Response{StatusCode: status, Header: header, Body: io.NopCloser(strings.NewReader(body))}, nil
	}
}

func refuse(status int, code, retryAfter string) step {
	return answer(status, `{"code": "`+code+`", "retry": "same_key"}`, retryAfter)
}

func lose(*http.Request) (*http.Response, error) { return nil, io.EOF }

func hang(request *http.Request) (*http.Response, error) {
	<-request.Context().Done()
	return nil, request.Context().Err()
}

func cutOff(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusCreated, Body: io.NopCloser(iotest.ErrReader(io.ErrUnexpectedEOF))}, nil
}

var created = answer(201, `{}`, "")

// script plays its steps in turn, and repeats the last.
type script struct {
	steps                []step
	keys, bodies, tokens []string
	times                []time.Time
}

func (s *script) Do(request *http.Request) (*http.Response, error) {
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return nil, err
	}
	s.keys = append(s.keys, request.Header.Get("Idempotency-Key"))
	s.tokens = append(s.tokens, request.Header.Get("Authorization"))
	s.bodies = append(s.bodies, string(body))
	s.times = append(s.times, time.Now())
	return s.steps[min(len(s.times), len(s.steps))-1](request)
}

func play(t *testing.T, config sekali.RetryConfig, steps ...step) (*sekali.ClientWithResponses, *script) {
	s := &script{steps: steps}
	client, err := sekali.NewClientWithResponses("http://127.0.0.1/prefix", sekali.WithHTTPClient(s), sekali.WithRetries(config))
	require.NoError(t, err)
	return client, s
}

// transfer's body can be read only once.
func transfer(ctx context.Context, client *sekali.ClientWithResponses, key string) (*sekali.CreateTransferResponse, error) {
	return client.CreateTransferWithBodyWithResponse(ctx, &sekali.CreateTransferParams{IdempotencyKey: key},
		"application/json", iotest.OneByteReader(strings.NewReader(`{"amount_cents": 100}`)))
}

// bubble runs a subtest on a fake clock.
func bubble(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

func TestTransientFailuresAreRetriedWithTheSameKeyAndBytes(t *testing.T) {
	for name, failure := range map[string]step{
		"lost": lose, "timeout": hang, "cut off": cutOff, "half the JSON": answer(201, `{"id":`, ""),
		"408": answer(408, `{}`, ""), "429": refuse(429, "rate_limited", ""), "500": refuse(500, "internal_error", ""),
		"502": answer(502, `{}`, ""), "in progress": refuse(409, "request_in_progress", "1"),
	} {
		bubble(t, name, func(t *testing.T) {
			client, s := play(t, sekali.RetryConfig{}, failure, created)
			reply, err := transfer(t.Context(), client, "key")
			require.NoError(t, err)
			require.NotNil(t, reply.JSON201)
			require.Equal(t, []string{"key", "key"}, s.keys)
			require.Equal(t, []string{`{"amount_cents": 100}`, `{"amount_cents": 100}`}, s.bodies)
		})
	}
}

func TestOtherRefusalsAndLongWaitsGoToTheCaller(t *testing.T) {
	for name, refusal := range map[string]step{
		"unauthenticated":    refuse(401, "unauthenticated", ""),
		"insufficient_funds": refuse(402, "insufficient_funds", ""),
		"course_full":        refuse(409, "course_full", ""),
		"validation_failed":  refuse(422, "validation_failed", ""),
		"rate_limited":       refuse(429, "rate_limited", "31"),
		"dated":              refuse(429, "dated", "Sat, 01 Jan 2000 01:00:00 GMT"),
		"unavailable":        refuse(503, "unavailable", "99999999999999999999"),
	} {
		bubble(t, name, func(t *testing.T) {
			client, s := play(t, sekali.RetryConfig{}, refusal, created)
			reply, err := transfer(t.Context(), client, "key")
			require.NoError(t, err)
			require.Equal(t, name, sekali.ReadProblem(reply.HTTPResponse, reply.Body).Code)
			require.Len(t, s.times, 1)
		})
	}
}

func TestWaits(t *testing.T) {
	bubble(t, "double up to a limit, with jitter", func(t *testing.T) {
		client, s := play(t, sekali.RetryConfig{Attempts: 80}, lose)
		_, err := transfer(t.Context(), client, "key")
		require.ErrorIs(t, err, sekali.ErrNoReply)
		require.Len(t, s.times, 80)
		distinct := map[time.Duration]bool{}
		for i := range 79 {
			wait, ceiling := s.times[i+1].Sub(s.times[i]), 500*time.Millisecond<<min(i, 4)
			require.True(t, ceiling/2 <= wait && wait < ceiling, "wait %d was %s", i, wait)
			distinct[wait] = true
		}
		require.Greater(t, len(distinct), 40)
	})
	// The fake clock starts at midnight on 1 January 2000.
	for _, header := range []string{"20", "Sat, 01 Jan 2000 00:00:20 GMT"} {
		bubble(t, "obey Retry-After "+header, func(t *testing.T) {
			client, s := play(t, sekali.RetryConfig{}, refuse(429, "rate_limited", header), created)
			_, err := transfer(t.Context(), client, "key")
			require.NoError(t, err)
			require.Equal(t, 20*time.Second, s.times[1].Sub(s.times[0]).Truncate(time.Second))
		})
	}
	bubble(t, "end with the last reply", func(t *testing.T) {
		client, s := play(t, sekali.RetryConfig{}, refuse(503, "unavailable", ""))
		reply, err := transfer(t.Context(), client, "key")
		require.NoError(t, err)
		require.Equal(t, 503, reply.StatusCode())
		require.Len(t, s.times, 6)
	})
	for name, failure := range map[string]step{"sending": hang, "waiting": refuse(503, "unavailable", "20")} {
		bubble(t, "end with the context while "+name, func(t *testing.T) {
			client, s := play(t, sekali.RetryConfig{}, failure)
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			_, err := transfer(ctx, client, "key")
			require.ErrorIs(t, err, context.DeadlineExceeded)
			require.ErrorIs(t, err, sekali.ErrNoReply)
			require.Len(t, s.times, 1)
			require.Equal(t, time.Second, time.Since(s.times[0]))
		})
	}
}

func TestA401RefreshesTheTokenOnceAndKeepsTheKey(t *testing.T) {
	token := func(_ context.Context, refresh bool) (string, error) {
		if refresh {
			return "new", nil
		}
		return "old", nil
	}
	client, s := play(t, sekali.RetryConfig{Token: token, Attempts: 1}, refuse(401, "unauthenticated", ""))
	reply, err := transfer(t.Context(), client, "key")
	require.NoError(t, err)
	require.Equal(t, 401, reply.StatusCode())
	require.Equal(t, []string{"Bearer old", "Bearer new"}, s.tokens)
	require.Equal(t, []string{"key", "key"}, s.keys)
}

func TestNothingIsSentWithoutAToken(t *testing.T) {
	signedOut := errors.New("signed out")
	client, s := play(t, sekali.RetryConfig{Token: func(context.Context, bool) (string, error) { return "", signedOut }}, created)
	_, err := transfer(t.Context(), client, "key")
	require.ErrorIs(t, err, signedOut)
	require.Empty(t, s.times)
}

func TestOnlyWhatIsSafeToRepeatIsRetried(t *testing.T) {
	for _, c := range []struct {
		method, path, body string
		sends              int
	}{
		{"GET", "wallet", "", 2},
		{"PUT", "courses/go-101", `{}`, 2},
		{"PATCH", "courses/go-101", `{}`, 2},
		{"POST", "enrollments/1/cancel", "", 2},
		{"POST", "enrollments/1/recheck", "", 2},
		{"POST", "vouchers/HEMAT50/withdraw", "", 2},
		{"POST", "enrollments", `{"idempotency_key": "key"}`, 2},
		{"POST", "enrollments", `{"idempotency_key": ""}`, 1},
		{"POST", "enrollments/1/refunds", `{}`, 1},
		{"POST", "transfers", `{"idempotency_key": "key"}`, 1},
	} {
		bubble(t, c.path+c.body, func(t *testing.T) {
			client, s := play(t, sekali.RetryConfig{Attempts: 2}, lose)
			request, err := http.NewRequestWithContext(t.Context(), c.method, "http://127.0.0.1/prefix/api/"+c.path, strings.NewReader(c.body))
			require.NoError(t, err)
			_, err = client.ClientInterface.(*sekali.Client).Client.Do(request) //nolint:bodyclose // No reply comes.
			require.ErrorIs(t, err, sekali.ErrNoReply)
			require.Equal(t, make([]string, c.sends), s.keys, "no key is invented")
		})
	}
}

func TestNegativeLimitsAreRefused(t *testing.T) {
	for _, config := range []sekali.RetryConfig{{Attempts: -1}, {Timeout: -1}} {
		_, err := sekali.NewClient("http://127.0.0.1", sekali.WithRetries(config))
		require.ErrorContains(t, err, "negative")
	}
}
