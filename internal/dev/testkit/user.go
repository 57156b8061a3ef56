package testkit

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
)

// The course that most tests sell.
const (
	CourseID = "go-101"
	Price    = 25_000_000
)

// SampleKey is a well-formed key for a test that needs a fixed one.
const SampleKey = "0b9f6c1e-52a7-4d38-8e64-7a1d3c5f9b20"

// tokenLife outlasts any time that a test lets pass.
const tokenLife = 365 * 24 * time.Hour

// User is the generated client, signed in at one instance.
type User struct {
	*sekali.Client
	ctx context.Context
}

// Learner returns the id of the ith learner of a crowd.
func Learner(i int) string { return fmt.Sprintf("learner-%d", i) }

// NewKey returns an idempotency key that nobody has used.
func NewKey() string { return uuid.NewString() }

// As returns a user with the given id and roles.
func (in *Instance) As(id string, roles ...string) User {
	return in.WithToken(Tokens.Mint(id, in.world.Clock.Now().Add(tokenLife), roles...))
}

// WithToken returns a user who sends that bearer token, or none if it is empty.
func (in *Instance) WithToken(bearer string) User {
	client := &sekali.Client{Server: in.URL + "/", Client: in.client}
	if bearer != "" {
		client.RequestEditors = append(client.RequestEditors, Header("Authorization", "Bearer "+bearer))
	}
	return User{Client: client, ctx: in.world.t.Context()}
}

// Header sets a header on a request.
func Header(name, value string) sekali.RequestEditorFn {
	return func(_ context.Context, request *http.Request) error {
		request.Header.Set(name, value)
		return nil
	}
}

// Terms returns those of a course at Price with no limits, for a test to adjust.
func Terms() sekali.CourseRequest {
	return sekali.CourseRequest{Title: "Go from scratch", PriceCents: Price}
}

// TermsWithSeats is Terms with a limit on seats.
func TermsWithSeats(seats int64) sekali.CourseRequest {
	terms := Terms()
	terms.Seats = &seats
	return terms
}

// Sell has an admin create or replace a course.
func (in *Instance) Sell(id string, terms sekali.CourseRequest) {
	t := in.world.t
	t.Helper()
	reply := Read(in.As("admin-1", "admin").PutCourse(t.Context(), id, terms))
	require.Contains(t, []int{http.StatusOK, http.StatusCreated}, reply.Status, reply)
}

// Order returns a request for CourseID at Price, under a new key.
func Order() sekali.EnrollmentRequest {
	return sekali.EnrollmentRequest{CourseID: CourseID, AmountCents: Price, IdempotencyKey: new(uuid.NewString())}
}

// CardOrder is an Order paid by card.
func CardOrder(token string) sekali.EnrollmentRequest {
	order := Order()
	order.PaymentMethod = &sekali.PaymentMethod{Type: sekali.PaymentMethodTypeCard, Token: &token}
	return order
}

// QRISOrder is an Order that the Provider leaves pending.
func QRISOrder() sekali.EnrollmentRequest {
	order := Order()
	order.PaymentMethod = &sekali.PaymentMethod{Type: sekali.PaymentMethodTypeQris}
	return order
}

// VirtualAccountOrder is an Order to be paid by bank transfer.
func VirtualAccountOrder() sekali.EnrollmentRequest {
	order := Order()
	order.PaymentMethod = &sekali.PaymentMethod{Type: sekali.PaymentMethodTypeVirtualAccount, Bank: new("bca")}
	return order
}

// Enroll sends an order.
func (u User) Enroll(order sekali.EnrollmentRequest, edits ...sekali.RequestEditorFn) Reply {
	return Read(u.EnrollLearner(u.ctx, nil, order, edits...))
}

// Enrollment reads an enrollment.
func (u User) Enrollment(id string) Reply { return Read(u.GetEnrollment(u.ctx, id)) }

// Cancel asks to stop an unpaid enrollment.
func (u User) Cancel(id string) Reply { return Read(u.CancelEnrollment(u.ctx, id)) }

// Recheck has the provider asked about an enrollment now.
func (u User) Recheck(id string) Reply { return Read(u.RecheckEnrollment(u.ctx, id)) }

// Refund asks for a refund under the key.
func (u User) Refund(id, key string, request sekali.RefundRequest) Reply {
	return Read(u.RefundEnrollment(u.ctx, id, &sekali.RefundEnrollmentParams{IdempotencyKey: key}, request))
}

// Send makes a request that the generated client cannot, with the body as typed.
func (u User) Send(method, path, body string, edits ...sekali.RequestEditorFn) Reply {
	request, err := http.NewRequestWithContext(u.ctx, method, u.Server+strings.TrimPrefix(path, "/"), strings.NewReader(body))
	if err != nil {
		return Reply{Err: err}
	}
	if body != "" {
		request.Header.Set("Content-Type", "application/json")
	}
	for _, edit := range slices.Concat(u.RequestEditors, edits) {
		if err := edit(u.ctx, request); err != nil {
			return Reply{Err: err}
		}
	}
	return Read(u.Client.Client.Do(request))
}
