package api_test

import (
	"regexp"
	"strconv"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/api"
)

// namesCodes matches the opening of "`a`, `b` or `c`: what it means".
var namesCodes = regexp.MustCompile("^`[a-z_]+`((, | or )`[a-z_]+`)*: ")

func TestEveryOperationHasAnIDExamplesAndErrorCodes(t *testing.T) {
	document, err := openapi3.NewLoader().LoadFromData(api.OpenAPI)
	require.NoError(t, err)
	require.NoError(t, document.Validate(t.Context()))
	require.NotZero(t, document.Paths.Len())

	for path, item := range document.Paths.Map() {
		for method, operation := range item.Operations() {
			t.Run(method+" "+path, func(t *testing.T) {
				assert.NotEmpty(t, operation.OperationID)
				if operation.RequestBody != nil {
					for name, media := range operation.RequestBody.Value.Content {
						assert.NotEmpty(t, examples(media), "the %s request has no example", name)
					}
				}
				refusals := 0
				for status, response := range operation.Responses.Map() {
					for name, media := range response.Value.Content {
						assert.NotEmpty(t, examples(media), "the %s %s response has no example", status, name)
					}
					if status >= "400" {
						refusals++
						checkRefusal(t, status, response.Value)
					}
				}
				assert.Positive(t, refusals, "no error response is listed")
			})
		}
	}
}

func checkRefusal(t *testing.T, status string, response *openapi3.Response) {
	t.Helper()
	assert.Regexp(t, namesCodes, *response.Description, "the %s does not open with its codes", status)
	media := response.Content["application/problem+json"]
	require.NotNil(t, media, "the %s is not a problem", status)
	want, err := strconv.Atoi(status)
	require.NoError(t, err)
	for _, example := range examples(media) {
		problem, _ := example.(map[string]any)
		code, _ := problem["code"].(string)
		assert.EqualValues(t, want, problem["status"])
		assert.Contains(t, *response.Description, "`"+code+"`", "the %s does not name its example's code", status)
	}
}

func examples(media *openapi3.MediaType) (values []any) {
	if media.Example != nil {
		values = append(values, media.Example)
	}
	for _, example := range media.Examples {
		values = append(values, example.Value.Value)
	}
	return values
}

// A key serves one request, and whoever tries /docs sends them all as one user.
func TestEveryRequiredKeyHasAnExampleThatNoOtherRequestShares(t *testing.T) {
	document, err := openapi3.NewLoader().LoadFromData(api.OpenAPI)
	require.NoError(t, err)
	users := map[any][]string{}
	for _, item := range document.Paths.Map() {
		for _, operation := range item.Operations() {
			header := operation.Parameters.GetByInAndName("header", "Idempotency-Key")
			if header == nil {
				continue
			}
			keys := examples(&openapi3.MediaType{Example: header.Example, Examples: header.Examples})
			bodies := examples(operation.RequestBody.Value.Content["application/json"])
			for _, body := range bodies {
				if key, ok := body.(map[string]any)["idempotency_key"]; ok {
					keys = append(keys, key)
				}
			}
			assert.Len(t, keys, len(bodies), "%s needs one key for each example", operation.OperationID)
			for _, key := range keys {
				users[key] = append(users[key], operation.OperationID)
			}
		}
	}
	require.NotEmpty(t, users)
	for key, operations := range users {
		assert.Len(t, operations, 1, "%s is shared", key)
	}
}
