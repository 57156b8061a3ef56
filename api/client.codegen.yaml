# From the repository root: oapi-codegen -config api/client.codegen.yaml api/openapi.yaml
package: sekali
output: api/clients/go/client.gen.go
generate:
  models: true
  client: true
compatibility:
  always-prefix-enum-values: true
output-options:
  name-normalizer: ToCamelCaseWithInitialisms
  overlay:
    path: api/client.overlay.yaml
