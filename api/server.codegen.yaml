# Run through `make generate`, which first adds the validate tags to the document.
package: wire
output: internal/httpapi/wire/types.gen.go
generate:
  models: true
compatibility:
  always-prefix-enum-values: true
output-options:
  name-normalizer: ToCamelCaseWithInitialisms
  # An empty optional field means the same as a missing one, so most need no
  # pointer. The overlay lists those that do.
  prefer-skip-optional-pointer: true
  overlay:
    path: api/server.overlay.yaml
