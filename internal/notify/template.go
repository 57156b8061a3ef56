package notify

import (
	"regexp"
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
	templateName = regexp.MustCompile(`^[a-z0-9_]{1,512}$`)
	languageCode = regexp.MustCompile(`^[a-z]{2,3}(_[A-Z]{2,3})?$`)
)

// normalizeLanguage turns the en-us of browsers into WhatsApp's en_US.
func normalizeLanguage(text string) string {
	language, region, regional := strings.Cut(strings.ReplaceAll(strings.TrimSpace(text), "-", "_"), "_")
	if !regional {
		return strings.ToLower(language)
	}
	return strings.ToLower(language) + "_" + strings.ToUpper(region)
}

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

func normalizeParameters(parameters []string) ([]string, error) {
	if len(parameters) > maxParameters {
		return nil, fault.Invalid("parameters", "A template takes at most %d parameters.", maxParameters)
	}
	flat := make([]string, len(parameters))
	length := 0
	for i, text := range parameters {
		if flat[i] = flatten(text); flat[i] == "" {
			return nil, fault.Invalid("parameters", "Parameter %d is blank, which WhatsApp refuses.", i+1)
		}
		length += utf8.RuneCountInString(flat[i])
	}
	if length > maxParametersLength {
		return nil, fault.Invalid("parameters", "The parameters must have at most %d characters in all.", maxParametersLength)
	}
	return flat, nil
}
