// Package api holds the OpenAPI document, from which the server's types and
// the clients are generated.
package api

import _ "embed"

// OpenAPI is the document that the server publishes at /openapi.yaml.
//
//go:embed openapi.yaml
var OpenAPI []byte
