package httpapi

import (
	"context"
	"errors"
	"math"
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/sekali-dev/sekali/internal/auth"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/httpapi/wire"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// retryAfterSeconds is the pause suggested with a 202, a 429, a 503 or a key in use.
const retryAfterSeconds = "1"

// answers is the only place where a code gets its status and retry advice.
// new_key is for when it is certain that no money moved or will move under the
// key. Whatever leaves the key unspent or its fate unknown is same_key.
var answers = map[fault.Code]struct {
	status int
	retry  wire.Retry
}{
	fault.MalformedRequest:     {http.StatusBadRequest, wire.RetrySameKey},
	fault.InvalidKey:           {http.StatusBadRequest, wire.RetrySameKey},
	fault.InvalidSignature:     {http.StatusUnauthorized, wire.RetryNever},
	fault.Unauthenticated:      {http.StatusUnauthorized, wire.RetrySameKey},
	fault.PaymentDeclined:      {http.StatusPaymentRequired, wire.RetryNewKey},
	fault.InsufficientFunds:    {http.StatusPaymentRequired, wire.RetryNewKey},
	fault.MethodUnavailable:    {http.StatusPaymentRequired, wire.RetryNewKey},
	fault.RefundDeclined:       {http.StatusPaymentRequired, wire.RetryNewKey},
	fault.Forbidden:            {http.StatusForbidden, wire.RetryNever},
	fault.NotFound:             {http.StatusNotFound, wire.RetryNever},
	fault.MethodNotAllowed:     {http.StatusMethodNotAllowed, wire.RetryNever},
	fault.PreconditionFailed:   {http.StatusPreconditionFailed, wire.RetryNever},
	fault.ReferenceUsed:        {http.StatusConflict, wire.RetryNever},
	fault.CourseFull:           {http.StatusConflict, wire.RetrySameKey},
	fault.CourseNotOnSale:      {http.StatusConflict, wire.RetrySameKey},
	fault.AlreadyEnrolled:      {http.StatusConflict, wire.RetryNever},
	fault.AlreadyReplaced:      {http.StatusConflict, wire.RetryNever},
	fault.TooManyOpenOrders:    {http.StatusConflict, wire.RetrySameKey},
	fault.NotCancellable:       {http.StatusConflict, wire.RetryNever},
	fault.NotRefundable:        {http.StatusConflict, wire.RetrySameKey},
	fault.RequestInProgress:    {http.StatusConflict, wire.RetrySameKey},
	fault.VoucherCodeTaken:     {http.StatusConflict, wire.RetrySameKey},
	fault.KeyNameTaken:         {http.StatusConflict, wire.RetryNever},
	fault.NotApplicable:        {http.StatusConflict, wire.RetryNever},
	fault.NotConfigured:        {http.StatusConflict, wire.RetryNever},
	fault.BodyTooLarge:         {http.StatusRequestEntityTooLarge, wire.RetrySameKey},
	fault.UnsupportedMediaType: {http.StatusUnsupportedMediaType, wire.RetrySameKey},
	fault.ValidationFailed:     {http.StatusUnprocessableEntity, wire.RetrySameKey},
	fault.PriceMismatch:        {http.StatusUnprocessableEntity, wire.RetrySameKey},
	fault.VoucherRefused:       {http.StatusUnprocessableEntity, wire.RetrySameKey},
	fault.RefundExceedsPayment: {http.StatusUnprocessableEntity, wire.RetrySameKey},
	fault.RefundNotSupported:   {http.StatusUnprocessableEntity, wire.RetrySameKey},
	fault.IdempotencyKeyReused: {http.StatusUnprocessableEntity, wire.RetryNever},
	fault.RateLimited:          {http.StatusTooManyRequests, wire.RetrySameKey},
	fault.Internal:             {http.StatusInternalServerError, wire.RetrySameKey},
	fault.Unavailable:          {http.StatusServiceUnavailable, wire.RetrySameKey},
}

// refusalOf returns what the caller is told of err, with a code from answers.
// The text of an unexpected error goes only to the log.
func refusalOf(err error) *fault.Error {
	if refusal, ok := errors.AsType[*fault.Error](err); ok && answers[refusal.Code].status != 0 {
		return refusal
	}
	if busy := mongodb.Busy(err); busy != nil {
		return busy
	}
	switch {
	case errors.Is(err, echo.ErrNotFound):
		return fault.New(fault.NotFound, "There is no such route. /docs lists them.")
	case errors.Is(err, echo.ErrMethodNotAllowed):
		return fault.New(fault.MethodNotAllowed, "This route takes only the methods in the Allow header.")
	case mongodb.IsUnavailable(err), errors.Is(err, auth.ErrKeysUnreachable), errors.Is(err, errNotReady), errors.Is(err, errWebhookNotStored),
		errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		return fault.New(fault.Unavailable, "The service is unavailable for now. It is safe to send the request again unchanged.")
	}
	return fault.New(fault.Internal, "The request failed on our side. It is safe to send it again unchanged.")
}

func writeProblem(err error, c echo.Context) {
	if c.Response().Committed {
		return
	}
	refusal, header := refusalOf(err), c.Response().Header()
	answer := answers[refusal.Code]
	problem := wire.Problem{
		Title:        http.StatusText(answer.status),
		Status:       answer.status,
		Code:         string(refusal.Code),
		Detail:       refusal.Message,
		Retry:        answer.retry,
		Errors:       refusal.Fields,
		EnrollmentID: refusal.EnrollmentID,
		CourseID:     refusal.CourseID,
		RequestID:    header.Get(echo.HeaderXRequestID),
	}
	switch refusal.Code {
	case fault.RateLimited, fault.Unavailable, fault.RequestInProgress:
		header.Set(echo.HeaderRetryAfter, retryAfterSeconds)
	}
	switch answer.status {
	case http.StatusUnauthorized:
		header.Set(echo.HeaderWWWAuthenticate, "Bearer")
	case http.StatusUnprocessableEntity:
		// Form libraries read errors on every 422 without checking for it.
		if len(problem.Errors) == 0 {
			problem.Errors = map[string][]string{"request": {refusal.Message}}
		}
	}
	if refusal.RetryAfter > 0 {
		header.Set(echo.HeaderRetryAfter, strconv.Itoa(int(math.Ceil(refusal.RetryAfter.Seconds()))))
	}
	// Writing fails only when the client has gone, and then nobody can be told.
	_ = writeJSON(c, answer.status, "application/problem+json", problem)
}
