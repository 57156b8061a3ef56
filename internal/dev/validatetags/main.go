// Command validatetags prints an OpenAPI document with a validate tag on each field
// of a JSON request, for oapi-codegen to copy onto the server's types.
//
// A limit that the schema states is never written a second time. A field's
// x-validate holds, in the validator's syntax, only the checks that the schema does
// not state, or "-" if its handler enforces the schema's limits. A limit that has no
// tag stops the command, so the document cannot promise a check that nothing makes.
package main

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/getkin/kin-openapi/openapi3"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "Usage: validatetags OPENAPI_FILE")
		os.Exit(2)
	}
	if err := run(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "validatetags:", err)
		os.Exit(1)
	}
}

func run(path string) error {
	document, err := openapi3.NewLoader().LoadFromFile(path)
	if err != nil {
		return fmt.Errorf("load %s: %w", path, err)
	}
	if err := tagRequests(document); err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(document)
}
