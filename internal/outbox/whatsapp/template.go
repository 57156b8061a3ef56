package whatsapp

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sekali-dev/sekali/internal/fault"
)

const (
	maxParameters = 20
	// maxParametersLength is WhatsApp's limit for a template's whole body.
	maxParametersLength = 1024
)

var (
	templateName  = regexp.MustCompile(`^[a-z0-9_]{1,512}$`)
	parameterName = regexp.MustCompile(`^[a-z0-9_]{1,64}$`)
)

// flatten puts text on one line with single spaces, because WhatsApp refuses a
// parameter that has a newline, a tab or more than four spaces in a row.
func flatten(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}

// fitTitle makes any title a parameter: a receipt has nobody to refuse it to.
func fitTitle(title string) string {
	switch letters := []rune(flatten(title)); {
	case len(letters) == 0:
		return "-"
	case len(letters) > maxTitleLength:
		return string(letters[:maxTitleLength-1]) + "…"
	default:
		return string(letters)
	}
}

// namesAReceipt reports whether names are one for each of a receipt's parameters.
func namesAReceipt(names []string) bool {
	distinct := slices.Compact(slices.Sorted(slices.Values(names)))
	return len(names) == 3 && len(distinct) == 3 && allNames(names)
}

func allNames(names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !parameterName.MatchString(name) })
}

// normalizeNamed returns the names in alphabetical order, and their values in the same.
func normalizeNamed(parameters map[string]string) (names, values []string, err error) {
	const field = "named_parameters"
	if names = slices.Sorted(maps.Keys(parameters)); !allNames(names) {
		return nil, nil, fault.Invalid(field, "A parameter's name must be up to 64 lower-case letters, digits and underscores, without the braces.")
	}
	for _, name := range names {
		values = append(values, parameters[name])
	}
	values, err = normalizeParameters(field, values, func(i int) any { return names[i] })
	return names, values, err
}

// normalizeParameters has label say what a refusal calls the parameter at an index.
func normalizeParameters(field string, parameters []string, label func(int) any) ([]string, error) {
	if len(parameters) > maxParameters {
		return nil, fault.Invalid(field, "A template takes at most %d parameters.", maxParameters)
	}
	flat := make([]string, len(parameters))
	length := 0
	for i, text := range parameters {
		if flat[i] = flatten(text); flat[i] == "" {
			return nil, fault.Invalid(field, "Parameter %v is blank, which WhatsApp refuses.", label(i))
		}
		length += utf8.RuneCountInString(flat[i])
	}
	if length > maxParametersLength {
		return nil, fault.Invalid(field, "The parameters must have at most %d characters in all.", maxParametersLength)
	}
	return flat, nil
}
