package httpapi

import (
	"bytes"
	"cmp"
	"errors"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/httpapi/wire"
)

// These keep exact arithmetic cheap: 1e999999999 is refused, not computed.
const (
	maxNumberLength = 64
	maxExponent     = 64
)

var (
	errNotWhole    = errors.New("must be a whole number")
	errTooLarge    = errors.New("is out of range")
	errNotPositive = errors.New("must be a number above 0, or be left out altogether")
)

var decodeOptions = json.JoinOptions(
	json.RejectUnknownMembers(true),
	json.WithUnmarshalers(json.UnmarshalFromFunc(decodeValue)),
)

// decode reads one JSON object into target, a pointer to a struct.
func decode(body []byte, target any) error {
	if !utf8.Valid(body) || bytes.IndexByte(body, 0) >= 0 {
		return fault.New(fault.MalformedRequest, "The body must be text in UTF-8.")
	}
	if jsontext.Value(body).Kind() != '{' {
		return fault.New(fault.MalformedRequest, "The body must be a JSON object.")
	}
	err := json.Unmarshal(body, target, decodeOptions)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return fault.New(fault.MalformedRequest, "The key %q appears twice in the body.", fieldAt(syntax.JSONPointer))
		}
		line := 1 + bytes.Count(body[:min(syntax.ByteOffset, int64(len(body)))], []byte("\n"))
		return fault.New(fault.MalformedRequest, "The body is not valid JSON at line %d, byte %d: %v.", line, syntax.ByteOffset, syntax.Err)
	}
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		field := fieldAt(semantic.JSONPointer)
		return fault.Invalid(field, "%s %s.", field, mismatch(semantic))
	}
	return err
}

// decodeValue reads values as real clients write them. It leaves anything else
// to the library by returning errors.ErrUnsupported.
func decodeValue(dec *jsontext.Decoder, target any) error {
	field, kind := reflect.ValueOf(target).Elem(), dec.PeekKind()
	positive := field.Type() == reflect.TypeFor[wire.Positive]()
	switch {
	case positive && kind != '0':
		return errNotPositive
	case kind == '"' && field.Kind() == reflect.String:
		token, err := dec.ReadToken()
		if err == nil {
			// A blank is as if left out, so in a patch it changes nothing.
			field.SetString(cmp.Or(strings.TrimSpace(token.String()), field.String()))
		}
		return err
	case kind == '"' && bytes.HasPrefix(bytes.TrimLeft(dec.UnreadBuffer(), ":, \t\r\n"), []byte(`""`)):
		// Forms send "" for an untouched field of any type.
		return dec.SkipValue()
	case kind == '0' && field.Kind() == reflect.Int64:
		number, err := dec.ReadValue()
		if err != nil {
			return err
		}
		whole, err := parseWhole(string(number))
		if err == nil && positive && whole <= 0 {
			return errNotPositive
		}
		field.SetInt(whole)
		return err
	}
	return errors.ErrUnsupported
}

// parseWhole takes any JSON number that is exactly whole, such as the 250000.0
// and 2.5E7 that Dart and Java write for a double. No float is involved, so
// 244299.99999999997 is never rounded into a price.
func parseWhole(number string) (int64, error) {
	if whole, err := strconv.ParseInt(number, 10, 64); err == nil {
		return whole, nil
	}
	if len(number) > maxNumberLength {
		return 0, errTooLarge
	}
	if at := strings.IndexAny(number, "eE"); at >= 0 {
		exponent, err := strconv.Atoi(number[at+1:])
		if err != nil || exponent < -maxExponent || exponent > maxExponent {
			return 0, errTooLarge
		}
	}
	exact, ok := new(big.Rat).SetString(number)
	if !ok || !exact.IsInt() {
		return 0, errNotWhole
	}
	if !exact.Num().IsInt64() {
		return 0, errTooLarge
	}
	return exact.Num().Int64(), nil
}

// mismatch says what is wrong without quoting the value, which may be a token.
func mismatch(err *json.SemanticError) string {
	switch {
	case errors.Is(err, json.ErrUnknownName):
		return "is not a field of this request"
	case errors.Is(err, errNotWhole), errors.Is(err, errTooLarge), errors.Is(err, errNotPositive):
		return err.Err.Error()
	}
	switch err.GoType.Kind() {
	case reflect.Int64:
		return "must be a whole number, written without quotes"
	case reflect.String:
		return "must be a string"
	case reflect.Bool:
		return "must be true or false"
	case reflect.Slice:
		return "must be a list"
	default:
		return "must be an object"
	}
}

func fieldAt(pointer jsontext.Pointer) string {
	return clip(strings.Join(slices.Collect(pointer.Tokens()), "."))
}
