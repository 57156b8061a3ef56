package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
)

const (
	checksKey = "x-validate"
	tagsKey   = "x-oapi-codegen-extra-tags"
	// leftToHandler is the x-validate of a field that gets no tag.
	leftToHandler = "-"
)

var (
	// condition matches the checks that say when a field must, or must not, be sent.
	condition = regexp.MustCompile(`^(required|excluded)_`)
	// plainWord is an enum value that oneof takes without quoting.
	plainWord = regexp.MustCompile(`^[\w.-]+$`)
)

func tagRequests(document *openapi3.T) error {
	for path, item := range document.Paths.Map() {
		for method, operation := range item.Operations() {
			if operation.RequestBody == nil {
				continue
			}
			if body := operation.RequestBody.Value.Content["application/json"]; body != nil {
				if err := tagFields(body.Schema.Value); err != nil {
					return fmt.Errorf("%s %s: %w", method, path, err)
				}
			}
		}
	}
	return nil
}

func tagFields(object *openapi3.Schema) error {
	for name, field := range object.Properties {
		rules, err := rulesOf(field.Value, slices.Contains(object.Required, name))
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if len(rules) == 0 {
			continue
		}
		// Fields that share a schema may differ in being required, so the tag of a
		// $ref goes beside it.
		extensions := &field.Value.Extensions
		if field.Ref != "" {
			extensions = &field.Extensions
		}
		tagged := map[string]any{}
		maps.Copy(tagged, *extensions)
		tagged[tagsKey] = derivedTags{Validate: strings.Join(rules, ",")}
		*extensions = tagged
	}
	return nil
}

// derivedTags has a type of its own to tell it from a hand-written tag, when a
// schema is reached by a second route.
type derivedTags struct {
	Validate string `json:"validate"`
}

// rulesOf orders a field's rules as presence, limits, other checks, because the
// validator reports only the first that fails.
func rulesOf(schema *openapi3.Schema, required bool) ([]string, error) {
	if _, byHand := schema.Extensions[tagsKey].(map[string]any); byHand {
		return nil, fmt.Errorf("write %s in place of %s", checksKey, tagsKey)
	}
	written, _ := schema.Extensions[checksKey].(string)
	if written == leftToHandler {
		return nil, nil
	}
	checks, err := limitsOf(schema)
	if err != nil {
		return nil, err
	}
	var presence []string
	if required {
		presence = []string{"required"}
	}
	derived := slices.Concat(presence, checks)
	for check := range strings.FieldsFuncSeq(written, func(r rune) bool { return r == ',' }) {
		switch {
		case slices.ContainsFunc(derived, func(rule string) bool { return nameOf(rule) == nameOf(check) }):
			return nil, fmt.Errorf("%s repeats the schema's %s", checksKey, nameOf(check))
		case condition.MatchString(check):
			presence = append(presence, check)
		default:
			checks = append(checks, check)
		}
	}

	if element := cmp.Or(schema.Items, schema.AdditionalProperties.Schema); element != nil {
		// An element is never absent, so its zero value gets no omitempty.
		rules, err := rulesOf(element.Value, true)
		if err != nil {
			return nil, err
		}
		if len(rules) > 1 || len(element.Value.Properties) > 0 {
			checks = slices.Concat(checks, []string{"dive"}, slices.DeleteFunc(rules, func(rule string) bool { return rule == "required" }))
		}
	}
	if !required && len(checks) > 0 {
		// On a pointer this skips only nil, so a zero that was sent is still checked.
		presence = append(presence, "omitempty")
	}
	return append(presence, checks...), tagFields(schema)
}

func nameOf(rule string) string {
	name, _, _ := strings.Cut(rule, "=")
	return name
}

// limitsOf translates the schema's own limits. The validator's min and max measure a
// number's value, a string's characters and a collection's elements.
func limitsOf(s *openapi3.Schema) (rules []string, err error) {
	switch {
	// The Go type enforces int64.
	case s.Format != "" && s.Format != "int64":
		return nil, fmt.Errorf("the format %s has no tag", s.Format)
	case s.Pattern != "", s.MultipleOf != nil, s.UniqueItems, s.ExclusiveMin.IsTrue(), s.ExclusiveMax.IsTrue():
		return nil, errors.New("pattern, multipleOf, uniqueItems and exclusive bounds have no tag")
	case len(s.AllOf)+len(s.AnyOf)+len(s.OneOf) > 0, s.Not != nil:
		return nil, errors.New("allOf, anyOf, oneOf and not have no tag")
	}
	if s.Min != nil {
		rules = append(rules, "min="+strconv.FormatFloat(*s.Min, 'f', -1, 64))
	}
	if least := cmp.Or(s.MinLength, s.MinItems, s.MinProps); least > 0 {
		rules = append(rules, fmt.Sprint("min=", least))
	}
	if s.Max != nil {
		rules = append(rules, "max="+strconv.FormatFloat(*s.Max, 'f', -1, 64))
	}
	if most := cmp.Or(s.MaxLength, s.MaxItems, s.MaxProps); most != nil {
		rules = append(rules, fmt.Sprint("max=", *most))
	}
	if len(s.Enum) > 0 {
		words := make([]string, len(s.Enum))
		for i, value := range s.Enum {
			if words[i], _ = value.(string); !plainWord.MatchString(words[i]) {
				return nil, fmt.Errorf("the enum value %#v is not a plain word", value)
			}
		}
		rules = append(rules, "oneof="+strings.Join(words, " "))
	}
	return rules, nil
}
