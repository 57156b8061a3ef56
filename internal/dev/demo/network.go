package demo

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"

	"github.com/sekali-dev/sekali/internal/idempotency"
)

const (
	keyHeader = "Idempotency-Key"
	// maxPeekBytes is more than any body that the API takes.
	maxPeekBytes = 32 << 10
	// brokenReply has two lengths, which every client must treat as a network
	// error. Closing the connection would not do: Chromium then sends the request
	// again by itself. Nor would a cut body: it follows a 303 from the headers.
	brokenReply = "HTTP/1.1 200 OK\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\n"
)

// network counts a browser's requests, and loses the replies that it asked to lose.
func (s *server) network(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		l, known := s.learners.Get(string(cookieID(r)))
		if !known || !l.count(keyOf(r)) {
			next.ServeHTTP(w, r)
			return
		}
		next.ServeHTTP(httptest.NewRecorder(), r)
		conn, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			panic(http.ErrAbortHandler)
		}
		// If these fail, the reply is lost all the same.
		_, _ = io.WriteString(conn, brokenReply)
		_ = conn.Close()
	})
}

// keyOf finds the key in the header, or in the body, where an enrollment may have
// it. It is empty if there is no valid one. The body can still be read.
func keyOf(r *http.Request) idempotency.Key {
	if key, err := idempotency.ParseKey(r.Header.Get(keyHeader)); err == nil {
		return key
	}
	// Whatever is wrong with the body is for the handler to report.
	head, _ := io.ReadAll(io.LimitReader(r.Body, maxPeekBytes))
	r.Body = io.NopCloser(io.MultiReader(bytes.NewReader(head), r.Body))
	var body struct {
		Key string `json:"idempotency_key"`
	}
	_ = json.Unmarshal(head, &body)
	key, _ := idempotency.ParseKey(body.Key)
	return key
}
