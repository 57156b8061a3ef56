package console

import (
	"maps"
	"slices"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	spec "github.com/sekali-dev/sekali/api"
)

// enumsOf lists the values of each enum among the API's schemas and their properties.
func enumsOf(t *testing.T) map[string][]string {
	document, err := openapi3.NewLoader().LoadFromData(spec.OpenAPI)
	require.NoError(t, err)
	enums := map[string][]string{}
	note := func(name string, schema *openapi3.SchemaRef) {
		if schema.Ref == "" && len(schema.Value.Enum) > 0 {
			enums[name] = each(schema.Value.Enum, func(value any) string { return value.(string) })
		}
	}
	for name, schema := range document.Components.Schemas {
		note(name, schema)
		for property, schema := range schema.Value.Properties {
			note(name+"."+property, schema)
		}
	}
	return enums
}

func TestEveryValueOfTheAPIHasALabel(t *testing.T) {
	headlines, methods := labels{}, maps.Clone(ways)
	for reason, words := range flags {
		headlines[string(reason)] = label{Text: words.headline}
	}
	// Its name in capitals is right in both languages.
	methods["qris"] = label{}
	labelled := map[string]labels{
		"PaymentStatus": paymentStatuses, "Refund.status": refundStatuses, "Movement.kind": movementKinds, "Flag.reason": headlines,
		"JobStatus": jobStatuses, "DifferenceStatus": differenceStatuses, "Difference.kind": differenceKinds,
		"Course.repurchase": repurchases, "CourseRequest.repurchase": repurchases, "CoursePatch.repurchase": repurchases,
		"PaymentMethod.type": methods,
	}
	neverShown := []string{"NextAction.type", "Retry"}
	enums := enumsOf(t)

	require.ElementsMatch(t, slices.Collect(maps.Keys(enums)), slices.AppendSeq(neverShown, maps.Keys(labelled)), "the API's enums (A) and this test's (B) differ")
	for name, set := range labelled {
		assert.Subset(t, slices.Collect(maps.Keys(set)), enums[name], name)
	}
}
