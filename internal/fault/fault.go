// Package fault is the one error type for expected refusals.
//
// A Code is part of the public contract: once released it keeps its spelling
// and its meaning. Only httpapi turns a Code into an HTTP status. A Message is
// shown to callers, so it never holds a secret or a card token.
package fault

import (
	"errors"
	"fmt"
	"time"
)

// Code names a kind of refusal.
type Code string

// Refusals of the request itself.
const (
	MalformedRequest     Code = "malformed_request"
	ValidationFailed     Code = "validation_failed"
	InvalidKey           Code = "invalid_idempotency_key"
	InvalidSignature     Code = "invalid_signature"
	Unauthenticated      Code = "unauthenticated"
	Forbidden            Code = "forbidden"
	NotFound             Code = "not_found"
	MethodNotAllowed     Code = "method_not_allowed"
	PreconditionFailed   Code = "precondition_failed"
	BodyTooLarge         Code = "body_too_large"
	UnsupportedMediaType Code = "unsupported_media_type"
	RateLimited          Code = "rate_limited"
	Unavailable          Code = "unavailable"
	Internal             Code = "internal_error"
)

// Refusals by a business rule.
const (
	IdempotencyKeyReused Code = "idempotency_key_reused"
	PaymentDeclined      Code = "payment_declined"
	InsufficientFunds    Code = "insufficient_funds"
	MethodUnavailable    Code = "payment_method_unavailable"
	PriceMismatch        Code = "price_mismatch"
	CourseFull           Code = "course_full"
	CourseNotOnSale      Code = "course_not_on_sale"
	AlreadyEnrolled      Code = "already_enrolled"
	AlreadyReplaced      Code = "already_replaced"
	ReferenceUsed        Code = "reference_used"
	TooManyOpenOrders    Code = "too_many_open_orders"
	NotCancellable       Code = "not_cancellable"
	NotRefundable        Code = "not_refundable"
	RefundExceedsPayment Code = "refund_exceeds_payment"
	RefundNotSupported   Code = "refund_not_supported"
	RefundDeclined       Code = "refund_declined"
	RequestInProgress    Code = "request_in_progress"
	VoucherRefused       Code = "voucher_refused"
	VoucherCodeTaken     Code = "voucher_code_taken"
	KeyNameTaken         Code = "key_name_taken"
	NotApplicable        Code = "not_applicable"
	NotConfigured        Code = "not_configured"
)

// Error is a refusal that the caller can act on.
type Error struct {
	Code    Code
	Message string
	// Fields maps a request field, in dotted form, to what is wrong with it.
	Fields map[string][]string
	// EnrollmentID names the enrollment that the refusal is about, if any.
	EnrollmentID string
	// CourseID names the part of a bundle that the refusal is about, if any.
	CourseID string
	// RetryAfter is how long the refusal will last, if that is known.
	RetryAfter time.Duration
}

func (e *Error) Error() string { return string(e.Code) + ": " + e.Message }

// New returns a refusal with a formatted message.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Invalid returns a ValidationFailed refusal of one field.
func Invalid(field, format string, args ...any) *Error {
	return New(ValidationFailed, format, args...).At(field)
}

// Busy returns an Unavailable refusal of work that has no free place, and suggests a wait.
func Busy(wait time.Duration, format string, args ...any) *Error {
	busy := New(Unavailable, format, args...)
	busy.RetryAfter = wait
	return busy
}

// At blames a request field for the refusal.
func (e *Error) At(field string) *Error {
	e.Fields = map[string][]string{field: {e.Message}}
	return e
}

// About names the enrollment that the refusal concerns.
func (e *Error) About(enrollmentID string) *Error {
	e.EnrollmentID = enrollmentID
	return e
}

// CodeOf returns the code of the refusal in err's chain, or "" if there is none.
func CodeOf(err error) Code {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Code
	}
	return ""
}
