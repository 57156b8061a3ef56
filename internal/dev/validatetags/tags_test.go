package main

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Two routes take Request, so every case also shows that a schema may be reached twice.
const documentFormat = `
openapi: 3.0.3
info: {title: Test, version: '1'}
paths:
  /things:
    get:
      responses:
        '200': {description: A thing., content: {application/json: {schema: {$ref: '#/components/schemas/Reply'}}}}
    post: {requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Request'}}}}}
    put: {requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Request'}}}}}
components:
  schemas:
    Request: {type: object, required: [needed], properties: {needed: %[1]s, optional: %[1]s}}
    Reply: {type: object, required: [id], properties: {id: {type: string, maxLength: 9}}}
    Part: {type: object, required: [id], properties: {id: {type: string, maxLength: 9}}}
    Size: {type: string, enum: [small, large]}
`

// tagsFor returns the tags in the printed document, by schema and field, when both
// of Request's fields have the given schema.
func tagsFor(t *testing.T, field string) (map[string]string, error) {
	t.Helper()
	document, err := openapi3.NewLoader().LoadFromData(fmt.Appendf(nil, documentFormat, field))
	require.NoError(t, err)
	if err := tagRequests(document); err != nil {
		return nil, err
	}
	printed, err := json.Marshal(document.Components.Schemas)
	require.NoError(t, err)
	var schemas map[string]struct {
		Properties map[string]struct {
			Tags derivedTags `json:"x-oapi-codegen-extra-tags"`
		}
	}
	require.NoError(t, json.Unmarshal(printed, &schemas))
	tags := map[string]string{}
	for name, schema := range schemas {
		for field, property := range schema.Properties {
			tags[name+"."+field] = property.Tags.Validate
		}
	}
	return tags, nil
}

func TestTagsFollowTheSchema(t *testing.T) {
	for _, c := range []struct{ field, needed, optional string }{
		{"{type: string}", "required", ""},
		{"{type: string, minLength: 2, maxLength: 64}", "required,min=2,max=64", "omitempty,min=2,max=64"},
		{"{type: integer, format: int64, minimum: 0, maximum: 1000000000000}", "required,min=0,max=1000000000000", "omitempty,min=0,max=1000000000000"},
		{"{$ref: '#/components/schemas/Size'}", "required,oneof=small large", "omitempty,oneof=small large"},
		{"{type: array, items: {type: string}}", "required", ""},
		{"{type: array, minItems: 1, maxItems: 5, items: {type: string, maxLength: 8}}", "required,min=1,max=5,dive,max=8", "omitempty,min=1,max=5,dive,max=8"},
		{"{type: array, items: {$ref: '#/components/schemas/Part'}}", "required,dive", "omitempty,dive"},
		{"{type: object, maxProperties: 3, additionalProperties: {type: string, maxLength: 8}}", "required,max=3,dive,max=8", "omitempty,max=3,dive,max=8"},
		{"{type: string, x-validate: 'max=64'}", "required,max=64", "omitempty,max=64"},
		{"{type: string, maxLength: 8, x-validate: 'text,excluded_unless=Type card'}", "required,excluded_unless=Type card,max=8,text", "excluded_unless=Type card,omitempty,max=8,text"},
		{"{type: string, pattern: '^a', x-validate: '-'}", "", ""},
	} {
		tags, err := tagsFor(t, c.field)
		require.NoError(t, err, c.field)
		assert.Equal(t, c.needed, tags["Request.needed"], c.field)
		assert.Equal(t, c.optional, tags["Request.optional"], c.field)
	}
}

func TestOnlyWhatARequestReachesIsTagged(t *testing.T) {
	for field, want := range map[string]string{
		"{type: string}":                                            "",
		"{$ref: '#/components/schemas/Part'}":                       "required,max=9",
		"{type: array, items: {$ref: '#/components/schemas/Part'}}": "required,max=9",
	} {
		tags, err := tagsFor(t, field)
		require.NoError(t, err, field)
		assert.Equal(t, want, tags["Part.id"], field)
		assert.Empty(t, tags["Reply.id"], field)
	}
}

func TestRepeatedAndUnenforceableLimitsAreRefused(t *testing.T) {
	for field, cause := range map[string]string{
		"{type: string, maxLength: 8, x-validate: 'max=9'}":           "repeats the schema's max",
		"{type: string, x-validate: required}":                        "repeats the schema's required",
		"{type: string, x-oapi-codegen-extra-tags: {validate: text}}": "write x-validate",
		"{type: string, format: email}":                               "format email",
		"{type: array, items: {type: string, pattern: '^a'}}":         "pattern",
		"{type: integer, minimum: 0, exclusiveMinimum: true}":         "exclusive",
		"{allOf: [{$ref: '#/components/schemas/Size'}]}":              "allOf",
		"{type: string, enum: [two words]}":                           "plain word",
	} {
		_, err := tagsFor(t, field)
		assert.ErrorContains(t, err, cause, field)
		assert.ErrorContains(t, err, "/things: ", field)
	}
}
