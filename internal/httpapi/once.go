package httpapi

import (
	"bytes"
	"context"
	"maps"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/sekali-dev/sekali/internal/idempotency"
)

// lockMargin covers the store's own calls before and after a handler.
const lockMargin = 2 * time.Second

// LockTerm outlasts the slowest route's time limit, so that a key's lock expires
// only for a request that has died.
func LockTerm(gatewayTimeout time.Duration) time.Duration {
	return workTimeout + gatewayTime(gatewayTimeout) + lockMargin
}

// intent is a feature's request. Its own fingerprint guards the key here too, so
// the cache and the permanent record agree on what a retry is.
type intent interface{ Fingerprint() string }

// bindKeyed reads the Idempotency-Key header, then binds the body.
func (c *call) bindKeyed(body any) (idempotency.Caller, error) {
	sender, err := c.sender()
	if err != nil {
		return sender, err
	}
	return sender, c.Bind(body)
}

// once runs a Guarded operation, and sends what answer makes of the result.
func once[Request intent, Result any](s *server, c *call, request Request,
	operation func(context.Context, Request) (result Result, replayed bool, err error), answer func(Result) error,
) error {
	sender, err := c.sender()
	if err != nil {
		return err
	}
	err = Guarded(c.ctx, c, s.Guard, sender, request.Fingerprint(), func() (bool, error) {
		result, replayed, err := operation(idempotency.WithSubject(c.ctx, c.id()), request)
		if err != nil {
			return false, err
		}
		return replayed, answer(result)
	})
	s.countKey(c.Path(), c.Response().Header().Get(headerReplay) != "", err)
	return err
}

// Guarded is the Idempotency-Key middleware. It runs handle under the key's lock,
// or else repeats the stored response. An error from handle is answered as a
// problem, unless handle has answered it already, as a form does with a redirect.
func Guarded(ctx context.Context, c echo.Context, guard *idempotency.Guard, sender idempotency.Caller, fingerprint string,
	handle func() (replayed bool, err error),
) error {
	var failure error
	var rebuilt bool
	response, replayed, err := guard.Do(ctx, sender, fingerprint, func() (response idempotency.Response) {
		response, failure = record(c, func() (err error) {
			rebuilt, err = handle()
			return err
		})
		return response
	})
	if err != nil {
		return err
	}
	maps.Copy(c.Response().Header(), response.Header)
	markReplay(c, replayed || rebuilt)
	if err := c.Blob(response.Status, response.Header.Get(echo.HeaderContentType), response.Body); err != nil {
		return err
	}
	// The failure has been answered, and is returned only to be logged.
	return failure
}

// record returns what handle would have sent, so that it can be stored before
// the client sees it and retries.
func record(c echo.Context, handle func() error) (idempotency.Response, error) {
	client := c.Response()
	// A problem quotes the request's id, which it reads from the headers.
	held := &recorder{header: client.Header().Clone()}
	c.SetResponse(echo.NewResponse(held, c.Echo()))
	defer c.SetResponse(client)

	err := handle()
	if err != nil {
		writeProblem(err, c)
	}
	return idempotency.Response{Status: c.Response().Status, Header: held.header, Body: held.Bytes(), Refused: err != nil}, err
}

// recorder is a ResponseWriter that sends nothing. Echo keeps the status.
type recorder struct {
	bytes.Buffer
	header http.Header
}

func (r *recorder) Header() http.Header { return r.header }
func (r *recorder) WriteHeader(int)     {}
