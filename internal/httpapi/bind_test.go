package httpapi

import (
	"fmt"
	"math/rand/v2"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/httpapi/wire"
)

const testKey = "0b9f6c1e-52a7-4d38-8e64-7a1d3c5f9b20"

var testBinder, testEcho = newBinder(), echo.New()

func bindAs[T any](contentType, body string) (target T, err error) {
	request := httptest.NewRequest("POST", "/", strings.NewReader(body))
	request.Header.Set("Content-Type", contentType)
	err = testBinder.Bind(&target, testEcho.NewContext(request, httptest.NewRecorder()))
	return target, err
}

func bindEnrollment(body string) (wire.EnrollmentRequest, error) {
	return bindAs[wire.EnrollmentRequest]("application/json", body)
}

func withAmount(amount string) string { return `{"course_id":"go-101","amount_cents":` + amount + `}` }

func withField(field string) string { return withAmount("250000," + field) }

func TestUntidyBodiesMeanTheSameAsTheCleanOne(t *testing.T) {
	want := wire.EnrollmentRequest{CourseID: "go-101", AmountCents: new(int64(250000))}
	for _, body := range []string{
		withAmount("250000"), withAmount("250000.0"), withAmount("2.5e5"), withAmount("2.5E+5"), withAmount("25000000e-2"),
		withField(`"voucher_code":null`), withField(`"voucher_code":""`), withField(`"voucher_code":" "`),
		withField(`"payment_method":null`), withField(`"payment_method" : ""`), withField(`"idempotency_key":""`),
		byteOrderMark + withAmount("250000"),
		"\r\n{\r\n\t\"amount_cents\": 250000,\r\n\t\"course_id\": \" go\\u002d101 \"\r\n}\r\n",
	} {
		got, err := bindEnrollment(body)
		require.NoError(t, err, body)
		assert.Equal(t, want, got, body)
	}
}

func TestZeroAndFalseAreNotAbsence(t *testing.T) {
	got, err := bindAs[wire.CourseRequest]("application/json", `{"title":"Go","price_cents":0,"seats":0,"on_sale":false}`)
	require.NoError(t, err)
	assert.Equal(t, wire.CourseRequest{Title: "Go", PriceCents: new(int64(0)), Seats: new(int64(0)), OnSale: new(false)}, got)

	got, err = bindAs[wire.CourseRequest]("application/json", `{"title":"Go","price_cents":0,"seats":"","on_sale":"","repurchase":"","currency":null}`)
	require.NoError(t, err)
	assert.Equal(t, wire.CourseRequest{Title: "Go", PriceCents: new(int64(0))}, got)
}

func TestZeroIsCheckedAgainstAnOptionalFieldsMinimum(t *testing.T) {
	for _, field := range []string{"max_uses", "max_uses_per_learner"} {
		_, err := bindAs[wire.VoucherRequest]("application/json", `{"percent_off":5,"`+field+`":0}`)
		assert.ErrorContains(t, err, field+" must be at least 1.")
	}
}

func bindRefund(contentType, body string) (target wire.RefundRequest, err error) {
	request := httptest.NewRequest("POST", "/", strings.NewReader(body))
	request.Header.Set("Content-Type", contentType)
	e := echo.New()
	e.Binder = testBinder
	err = (&call{Context: e.NewContext(request, httptest.NewRecorder())}).bindOptional(&target)
	return target, err
}

func TestOptionalBodyMaySayNothingUnderAnyContentType(t *testing.T) {
	for _, contentType := range []string{"", "application/json", "application/x-www-form-urlencoded"} {
		for _, body := range []string{"", "{}", " { }\r\n", byteOrderMark + "{}"} {
			got, err := bindRefund(contentType, body)
			require.NoError(t, err, body)
			assert.Zero(t, got)
		}
	}
	_, err := bindRefund("application/x-www-form-urlencoded", "amount_cents=100")
	assert.Equal(t, fault.UnsupportedMediaType, fault.CodeOf(err))
}

func TestBlankRefundAmountIsNeverAFullRefund(t *testing.T) {
	for _, amount := range []string{"null", `""`, `" "`, "0", "0.0", "-0", "-100", "false", `"100"`, "[]", "0.5"} {
		_, err := bindRefund("application/json", `{"amount_cents":`+amount+`}`)
		var refusal *fault.Error
		require.ErrorAs(t, err, &refusal, amount)
		assert.Contains(t, refusal.Fields, "amount_cents", amount)
	}
	got, err := bindRefund("application/json", `{"amount_cents":100.0,"reason":null,"manual":""}`)
	require.NoError(t, err)
	assert.Equal(t, wire.RefundRequest{AmountCents: 100}, got)

	_, err = bindRefund("application/json", `{"manual":true,"reason":" "}`)
	assert.ErrorContains(t, err, "reason is required when manual is true")
}

func TestBadFieldsAreNamed(t *testing.T) {
	for _, c := range []struct{ body, field, cause string }{
		{withAmount("244299.99999999997"), "amount_cents", "whole"},
		{withAmount("250000.00000000000000000001"), "amount_cents", "whole"},
		{withAmount(`"250.000"`), "amount_cents", "without quotes"},
		{withAmount("true"), "amount_cents", "whole"},
		{withAmount("null"), "amount_cents", "required"},
		{withAmount(`""`), "amount_cents", "required"},
		{withAmount("-100"), "amount_cents", "at least 0"},
		{withAmount("9223372036854775808"), "amount_cents", "range"},
		{withAmount("1e999999999"), "amount_cents", "range"},
		{`{"course_id":"go-101"}`, "amount_cents", "required"},
		{`{"course_id":101,"amount_cents":0}`, "course_id", "string"},
		{withField(`"AMOUNT_CENTS":1`), "AMOUNT_CENTS", "not a field"},
		{withField(`"idempotency_key":"00000000-0000-0000-0000-000000000000"`), "idempotency_key", "UUID"},
		{withField(`"payment_method":"card"`), "payment_method", "object"},
		{withField(`"payment_method":{"type":"cash"}`), "payment_method.type", "one of card, qris"},
		{withField(`"payment_method":{"type":"card"}`), "payment_method.token", "required when type is card"},
		{withField(`"payment_method":{"type":"qris","token":"tok_secret"}`), "payment_method.token", "only when type is card"},
		{withField(`"payment_method":{"type":"card","token":["tok_secret"]}`), "payment_method.token", "string"},
		{withField(`"payment_method":{"type":"card","cvv":"123"}`), "payment_method.cvv", "not a field"},
		{withField(`"payment_method":{"type":"virtual_account","bank":"b\u0000a"}`), "payment_method.bank", "control"},
	} {
		_, err := bindEnrollment(c.body)
		var refusal *fault.Error
		require.ErrorAs(t, err, &refusal, c.body)
		assert.Equal(t, fault.ValidationFailed, refusal.Code, c.body)
		assert.Contains(t, strings.Join(refusal.Fields[c.field], " "), c.cause, c.body)
		assert.NotContains(t, refusal.Message, "tok_secret")
	}
}

func TestMalformedBodiesAreRefusedWithTheirCause(t *testing.T) {
	for _, c := range []struct{ body, cause string }{
		{"", "JSON object"},
		{"null", "JSON object"},
		{"[" + withAmount("1") + "]", "JSON object"},
		{withAmount("1") + "{}", "not valid JSON"},
		{withAmount("1,"), "not valid JSON"},
		{`{"course_id":`, "not valid JSON"},
		{withField(`"amount_cents":1`), `"amount_cents" appears twice`},
		{withField(`"voucher_code":"","voucher_code":"A"`), `"voucher_code" appears twice`},
		{"{\"course_id\":\"caf\xe9\"}", "UTF-8"},
	} {
		_, err := bindEnrollment(c.body)
		assert.Equal(t, fault.MalformedRequest, fault.CodeOf(err), c.body)
		assert.ErrorContains(t, err, c.cause, c.body)
	}
	_, err := bindEnrollment(withAmount("1" + strings.Repeat(" ", maxBodyBytes)))
	assert.Equal(t, fault.BodyTooLarge, fault.CodeOf(err))
}

func TestContentTypes(t *testing.T) {
	for contentType, want := range map[string]fault.Code{
		"application/json; charset=utf-8":   "",
		`Application/JSON;charset="UTF-8"`:  "",
		"application/json; charset=utf-16":  fault.UnsupportedMediaType,
		"application/x-www-form-urlencoded": fault.UnsupportedMediaType,
		"":                                  fault.UnsupportedMediaType,
	} {
		_, err := bindAs[wire.EnrollmentRequest](contentType, withAmount("100"))
		assert.Equal(t, want, fault.CodeOf(err), contentType)
	}
}

func TestWholeNumbersSurviveEveryNotation(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		want := 10 + random.Int64N(1<<62)>>random.IntN(62)
		digits := fmt.Sprint(want)
		point := 1 + random.IntN(len(digits)-1)
		mantissa, exponent := digits[:point]+"."+digits[point:], len(digits)-point

		got, err := parseWhole(fmt.Sprintf("%s0e%d", mantissa, exponent))
		require.NoError(t, err)
		require.Equal(t, want, got)
		_, err = parseWhole(fmt.Sprintf("%s1e%d", mantissa, exponent))
		require.ErrorIs(t, err, errNotWhole)
	}
}

func TestKeyComesFromTheBodyOrTheHeader(t *testing.T) {
	const other = "5d2c8a47-91e3-4b06-a7f5-c48e0d6b1392"
	for _, c := range []struct {
		body    string
		headers []string
		cause   string
	}{
		{body: strings.ToUpper(testKey)},
		{headers: []string{testKey}},
		{body: testKey, headers: []string{`"` + strings.ToUpper(testKey) + `"`}},
		{cause: "required"},
		{body: testKey, headers: []string{other}, cause: "must agree"},
		{headers: []string{testKey, other}, cause: "must agree"},
		{body: testKey, headers: []string{"undefined"}, cause: "UUID"},
	} {
		request := httptest.NewRequest("POST", "/", nil)
		request.Header[headerKey] = c.headers
		key, err := (&call{Context: testEcho.NewContext(request, nil)}).key(c.body)
		if c.cause != "" {
			assert.ErrorContains(t, err, c.cause)
			continue
		}
		require.NoError(t, err)
		assert.EqualValues(t, testKey, key)
	}
}
