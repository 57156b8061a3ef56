package console

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/httpapi/wire"
	"github.com/sekali-dev/sekali/internal/idempotency"
)

// A browser shows only the answer to the second click of a double click, so that
// request waits for its twin: at most twinWait, asking again after each twinPause.
const (
	twinWait  = 5 * time.Second
	twinPause = 200 * time.Millisecond
)

// call is a request to the API.
type call struct {
	// route is such as "POST /api/keys/:name/revoke", and id goes in its parameter.
	route, id string
	query     url.Values
	key       idempotency.Key
	ifMatch   string
	// A call has a body, a file or neither.
	body body
	file io.Reader
}

// body is a JSON object.
type body map[string]any

func (b body) text(name string) string {
	text, _ := b[name].(string)
	return text
}

func (b body) number(name string) int64 {
	n, _ := b[name].(int64)
	return n
}

// take removes a field that belongs elsewhere in the call.
func (b body) take(name string) string {
	defer delete(b, name)
	return b.text(name)
}

// reply is what the console reads of the API's answers.
type reply struct {
	ID       string `json:"id"`
	Key      string `json:"key"`
	replayed bool
}

// send has the API make a change. A refusal comes back as the error that it was.
func (v *visit) send(c call) (reply, error) {
	for waited := time.Duration(0); ; waited += twinPause {
		answer := v.newAnswer("")
		// The browser drops the first click's request, and the change must not stop half way.
		err := v.dispatch(context.WithoutCancel(v.ctx), c, answer)
		if fault.CodeOf(err) == fault.RequestInProgress && waited < twinWait && v.c.Request().Context().Err() == nil {
			time.Sleep(twinPause)
			continue
		}
		got := reply{replayed: answer.header.Get("X-Idempotency-Replay") != ""}
		if err == nil {
			err = json.Unmarshal(answer.held.Bytes(), &got)
		}
		return got, err
	}
}

// download streams the API's answer to the browser, as a file of that name.
func (v *visit) download(c call, name string) error {
	return v.dispatch(v.c.Request().Context(), c, v.newAnswer(name))
}

func (v *visit) dispatch(ctx context.Context, c call, answer *answer) error {
	method, path, _ := strings.Cut(c.route, " ")
	path, _ = fill(path, []string{c.id})
	content := c.file
	if c.body != nil {
		text, err := json.Marshal(c.body)
		if err != nil {
			return fmt.Errorf("encode a form: %w", err)
		}
		content = bytes.NewReader(text)
	}
	if content == nil {
		content = http.NoBody
	}
	request, err := http.NewRequestWithContext(ctx, method, withQuery(path, c.query, nil), content)
	if err != nil {
		return fmt.Errorf("address %s: %w", c.route, err)
	}
	for name, value := range map[string]string{
		echo.HeaderAuthorization: "Bearer " + v.secret,
		echo.HeaderContentType:   echo.MIMEApplicationJSON,
		echo.HeaderXRequestID:    v.requestID(),
		"Idempotency-Key":        string(c.key),
		"If-Match":               c.ifMatch,
	} {
		if value != "" {
			request.Header.Set(name, value)
		}
	}
	v.API.Call(answer, request)
	return answer.refusal()
}

func (v *visit) requestID() string { return v.c.Response().Header().Get(echo.HeaderXRequestID) }

// answer is the ResponseWriter of a call. It holds what the API writes, unless that is a
// file to pass on.
type answer struct {
	browser  http.ResponseWriter
	fileName string
	header   http.Header
	status   int
	held     bytes.Buffer
}

func (v *visit) newAnswer(fileName string) *answer {
	return &answer{browser: v.c.Response(), fileName: fileName, header: http.Header{}}
}

func (a *answer) Header() http.Header { return a.header }

// Unwrap lets an upload or a download move the connection's deadlines.
func (a *answer) Unwrap() http.ResponseWriter { return a.browser }

func (a *answer) passesOn() bool { return a.fileName != "" && a.status == http.StatusOK }

func (a *answer) WriteHeader(status int) {
	if a.status = status; a.passesOn() {
		maps.Copy(a.browser.Header(), a.header)
		attach(a.browser, a.fileName)
		a.browser.WriteHeader(status)
	}
}

func (a *answer) Write(piece []byte) (int, error) {
	if a.passesOn() {
		return a.browser.Write(piece)
	}
	return a.held.Write(piece)
}

func (a *answer) refusal() error {
	if a.status < http.StatusBadRequest {
		return nil
	}
	var problem wire.Problem
	if err := json.Unmarshal(a.held.Bytes(), &problem); err != nil {
		return fmt.Errorf("read the API's %d: %w", a.status, err)
	}
	return &fault.Error{Code: fault.Code(problem.Code), Message: problem.Detail, Fields: problem.Errors, EnrollmentID: problem.EnrollmentID}
}

// attach takes only names of our own, which need no escaping.
func attach(w http.ResponseWriter, name string) {
	w.Header().Set(echo.HeaderContentDisposition, `attachment; filename="`+name+`"`)
}
