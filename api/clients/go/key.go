package sekali

import (
	"encoding/json"
	"net/http"
	"regexp"
	"strings"

	"github.com/google/uuid"
)

// NewKey makes the key of one intent. Save it before the first send, and use it
// for every later one. The client never makes a key by itself, because one made
// for each call would turn the caller's own retry into a second purchase.
func NewKey() string { return uuid.NewString() }

// safeWithoutKey matches the POSTs that have no further effect when repeated.
var safeWithoutKey = regexp.MustCompile(`/api/(enrollments/[^/]+/(cancel|recheck)|vouchers/[^/]+/withdraw)$`)

// repeatable reports whether sending the request twice has the effect of once.
func repeatable(request *http.Request, body []byte) bool {
	path := request.URL.EscapedPath()
	switch {
	case request.Method == http.MethodGet, request.Method == http.MethodPut:
		return true
	case request.Method == http.MethodPatch:
		// A merge patch sets terms, and adds to none.
		return true
	case request.Header.Get("Idempotency-Key") != "":
		return true
	case strings.HasSuffix(path, "/api/enrollments"):
		var order struct {
			Key string `json:"idempotency_key"`
		}
		return json.Unmarshal(body, &order) == nil && order.Key != ""
	}
	return safeWithoutKey.MatchString(path)
}
