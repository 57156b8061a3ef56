package sekali

import (
	"encoding/json"
	"fmt"
	"net/http"
	"time"
)

// ProblemError is a reply that is not a success. Its Retry says what to do with the key.
type ProblemError struct {
	Problem
	// RetryAfter is the wait that the server asked for, or zero.
	RetryAfter time.Duration
}

// ReadProblem returns nil for a 2xx. A reply that is not Sekali's own, such as
// a proxy's page, proves nothing about the outcome: it has no Code, and its
// advice is RetrySameKey.
func ReadProblem(response *http.Response, body []byte) *ProblemError {
	if response.StatusCode/100 == 2 {
		return nil
	}
	var problem Problem
	if json.Unmarshal(body, &problem) != nil || problem.Code == "" || problem.Retry == "" {
		problem = Problem{Title: http.StatusText(response.StatusCode), Detail: "The reply is not a Sekali problem."}
	}
	if problem.Retry != RetryNewKey && problem.Retry != RetryNever {
		problem.Retry = RetrySameKey
	}
	problem.Status = response.StatusCode
	return &ProblemError{Problem: problem, RetryAfter: retryAfter(response.Header)}
}

// Transient reports whether waiting may be enough for the same request to succeed.
func (e *ProblemError) Transient() bool {
	return e.Status >= http.StatusInternalServerError ||
		e.Status == http.StatusRequestTimeout ||
		e.Status == http.StatusTooManyRequests ||
		e.Code == "request_in_progress"
}

func (e *ProblemError) Error() string {
	name := e.Code
	if name == "" {
		name = e.Title
	}
	return fmt.Sprintf("sekali: %d %s: %s", e.Status, name, e.Detail)
}
