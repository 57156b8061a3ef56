package otlp

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// Endpoint returns the URL to which traces go, or "" if they are off. Its errors name
// a variable and never quote it.
//
// The SDK reads the other OTEL_ variables by itself. These are read here because it
// would fall back to localhost, or to another protocol, and log a malformed header.
func Endpoint(environ map[string]string) (endpoint string, mistakes []error) {
	get := func(name string) string { return strings.TrimSpace(environ[name]) }
	inForce := func(option string) string {
		if own := "OTEL_EXPORTER_OTLP_TRACES_" + option; get(own) != "" {
			return own
		}
		return "OTEL_EXPORTER_OTLP_" + option
	}
	unless := func(ok bool, name, fix string) {
		if !ok {
			mistakes = append(mistakes, fmt.Errorf("%s %s", name, fix))
		}
	}

	const exporterName = "OTEL_TRACES_EXPORTER"
	name, exporter := inForce("ENDPOINT"), strings.ToLower(get(exporterName))
	if get(name) == "" || exporter == "none" || strings.EqualFold(get("OTEL_SDK_DISABLED"), "true") {
		return "", nil
	}
	unless(exporter == "" || exporter == "otlp", exporterName, "must be otlp or none")
	protocol, headers := inForce("PROTOCOL"), inForce("HEADERS")
	unless(slices.Contains([]string{"", "http/protobuf", "http/json"}, get(protocol)),
		protocol, "must be http/protobuf or http/json: Sekali does not speak gRPC, so use the collector's HTTP port, usually 4318")
	unless(arePairs(get(headers)), headers, "must be name=value pairs, percent-encoded and separated by commas")
	u, err := url.Parse(get(name))
	unless(err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "" && u.User == nil && u.RawQuery == "",
		name, "must be an http:// or https:// URL with no password or query, such as http://collector:4318")
	switch {
	case mistakes != nil:
		return "", mistakes
	case name == "OTEL_EXPORTER_OTLP_ENDPOINT":
		u = u.JoinPath("v1/traces")
	case u.Path == "":
		u.Path = "/"
	}
	return u.String(), nil
}

func arePairs(list string) bool {
	return list == "" || !slices.ContainsFunc(strings.Split(list, ","), func(pair string) bool {
		name, value, found := strings.Cut(pair, "=")
		_, err := url.PathUnescape(value)
		return !found || err != nil || !httpguts.ValidHeaderFieldName(strings.TrimSpace(name))
	})
}
