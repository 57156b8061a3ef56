package sekali

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"
)

// maxAwait bounds a wait whose context has no deadline.
const maxAwait = 25 * time.Hour

// AwaitEnrollment polls until the enrollment is no longer pending, and returns
// it whether it was paid or not. It outlasts outages, and stops at any other
// refusal, when ctx ends, or after 25 hours. An error says nothing about the
// payment, so keep the key.
func AwaitEnrollment(ctx context.Context, client ClientInterface, id string) (Enrollment, error) {
	ctx, cancel := context.WithTimeout(ctx, maxAwait)
	defer cancel()
	for polls := 1; ; polls++ {
		enrollment, err := readEnrollment(ctx, client, id)
		wait := backoff(polls)
		problem, refused := errors.AsType[*ProblemError](err)
		switch {
		case err == nil && enrollment.PaymentStatus != PaymentStatusPending:
			return enrollment, nil
		case refused && problem.Transient():
			wait += min(problem.RetryAfter, maxAwait)
		case err != nil && !errors.Is(err, ErrNoReply):
			return Enrollment{}, err
		}
		if stopped := sleep(ctx, wait); stopped != nil {
			return Enrollment{}, errors.Join(stopped, err)
		}
	}
}

func readEnrollment(ctx context.Context, client ClientInterface, id string) (Enrollment, error) {
	return enrollmentIn(client.GetEnrollment(ctx, id)) //nolint:bodyclose // enrollmentIn closes it.
}

func enrollmentIn(response *http.Response, failed error) (enrollment Enrollment, err error) {
	if failed != nil {
		return enrollment, failed
	}
	body, err := readBody(response)
	if err != nil {
		return enrollment, fmt.Errorf("%w: %w", ErrNoReply, err)
	}
	if problem := ReadProblem(response, body); problem != nil {
		return enrollment, problem
	}
	if json.Unmarshal(body, &enrollment) != nil || enrollment.PaymentStatus == "" {
		return enrollment, errors.New("sekali: the reply is not an enrollment")
	}
	return enrollment, nil
}
