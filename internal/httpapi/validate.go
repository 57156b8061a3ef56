package httpapi

import (
	"errors"
	"reflect"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-playground/validator/v10"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/idempotency"
)

// newValidator enforces the validate tags that `make generate` derives from
// api/openapi.yaml.
func newValidator() *validator.Validate {
	v := validator.New(validator.WithRequiredStructEnabled())
	v.RegisterTagNameFunc(func(field reflect.StructField) string {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		return name
	})
	for tag, rule := range map[string]validator.Func{
		"text": func(f validator.FieldLevel) bool { return isText(f.Field().String()) },
		// The built-in uuid4 refuses upper case, which iOS sends.
		"idempotency_key": func(f validator.FieldLevel) bool {
			_, err := idempotency.ParseKey(f.Field().String())
			return err == nil
		},
	} {
		// Registering fails only for an empty tag or a nil rule.
		_ = v.RegisterValidation(tag, rule)
	}
	return v
}

func isText(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl)
}

// validationError turns the validator's findings into one refusal that names
// every field at fault.
func validationError(err error) error {
	findings, ok := errors.AsType[validator.ValidationErrors](err)
	if !ok {
		return err
	}
	fields, messages := map[string][]string{}, make([]string, len(findings))
	for i, finding := range findings {
		_, field, _ := strings.Cut(finding.Namespace(), ".")
		messages[i] = field + " " + brokenRule(finding) + "."
		fields[field] = append(fields[field], messages[i])
	}
	return &fault.Error{Code: fault.ValidationFailed, Message: strings.Join(messages, " "), Fields: fields}
}

// wordStart finds where a Go field's name has an underscore in JSON.
var wordStart = regexp.MustCompile(`([a-z])([A-Z])`)

func brokenRule(finding validator.FieldError) string {
	param := finding.Param()
	condition := strings.Replace(strings.ToLower(wordStart.ReplaceAllString(param, "${1}_$2")), " ", " is ", 1)
	if finding.Kind() == reflect.String && (finding.Tag() == "min" || finding.Tag() == "max") {
		param += " characters"
	}
	switch finding.Tag() {
	case "required":
		return "is required"
	case "required_if":
		return "is required when " + condition
	case "excluded_unless":
		return "applies only when " + condition
	case "min":
		return "must be at least " + param
	case "max":
		return "must be at most " + param
	case "oneof":
		return "must be one of " + strings.ReplaceAll(param, " ", ", ")
	case "text":
		return "must be one line with no control characters"
	case "idempotency_key":
		return idempotency.ErrMalformedKey.Error()
	}
	return "is not valid"
}
