package app

import (
	"maps"
	"os"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/auth"
)

type environ = map[string]string

func minimalWith(changes environ) environ {
	all := environ{
		"SEKALI_MONGODB_URI": "mongodb://127.0.0.1:27017",
		"SEKALI_JWT_SECRET":  "0123456789abcdef0123456789abcdef",
		"SEKALI_GATEWAY":     "sandbox",
	}
	maps.Copy(all, changes)
	return all
}

func TestEmptySettingsTakeTheirDefaults(t *testing.T) {
	s, err := LoadSettings(minimalWith(environ{"SEKALI_LEASE": "", "SEKALI_LISTEN": ""}))
	require.NoError(t, err)
	assert.Equal(t, "127.0.0.1:8080", s.Listen)
	assert.Equal(t, "roles", s.JWTRolesClaim)
	assert.Equal(t, []time.Duration{10 * time.Second, 30 * time.Second, time.Hour}, []time.Duration{s.GatewayTimeout, s.Lease, s.PaymentWindow})
}

func TestOriginsAreWrittenAsBrowsersSendThem(t *testing.T) {
	s, err := LoadSettings(minimalWith(environ{"SEKALI_CORS_ORIGINS": "https://Shop.example.com/, capacitor://localhost,"}))
	require.NoError(t, err)
	assert.Equal(t, []string{"https://shop.example.com", "capacitor://localhost"}, s.CORSOrigins)
}

func TestBadSettingIsNamedAndNeverQuoted(t *testing.T) {
	for _, c := range []struct{ variable, value, fix string }{
		{"SEKALI_MONGODB_URI", "user:hunter2@db", "mongodb://"},
		{"SEKALI_MONGODB_DATABASE", "my.db", "letters"},
		{"SEKALI_JWT_SECRET", "hunter2", "32 bytes"},
		{"SEKALI_JWT_JWKS_URL", "https://shop:hunter2@id.example.com/keys", "no password"},
		{"SEKALI_JWT_PUBLIC_KEY", "storage/oauth-public.key", "not its path"},
		{"SEKALI_JWT_PUBLIC_KEY", "-----BEGIN RSA PRIVATE KEY-----hunter2", "a private key"},
		{"SEKALI_JWT_ROLE_MAP", "admin=Owner", "pairs"},
		{"SEKALI_JWT_ROLE_MAP", "Owner:admin", "pairs"},
		{"SEKALI_JWT_ROLE_MAP", "Student=learner", "pairs"},
		{"SEKALI_JWT_REFUSE_ANONYMOUS", "true", "on or off"},
		{"SEKALI_GATEWAY", "paypal", "sandbox"},
		{"SEKALI_GATEWAY_TIMEOUT", "25", "unit"},
		{"SEKALI_GATEWAY_TIMEOUT", "45s", "SEKALI_LEASE must be longer"},
		{"SEKALI_PAYMENT_WINDOW", "-1h", "above zero"},
		{"SEKALI_TRANSFERS", "false", "on or off"},
		{"SEKALI_TIME_ZONE", "WIB", "IANA"},
		{"SEKALI_TIME_ZONE", "Local", "IANA"},
		{"SEKALI_REDIS_URL", ":hunter2@cache:6379", "redis://"},
		{"SEKALI_IDEMPOTENCY_TTL", "0s", "above zero"},
		{"SEKALI_EVENTS_URL", "http://lms.example.com/events", "https"},
		{"SEKALI_WHATSAPP_PHONE_NUMBER_ID", "+6281234567890", "not the phone number"},
		{"SEKALI_WHATSAPP_TOKEN", "hunter2\n", "SEKALI_WHATSAPP_APP_SECRET must be set"},
		{"SEKALI_RATE_LIMIT", "off", "number"},
		{"SEKALI_RATE_LIMIT", "NaN", "0 (off)"},
		{"SEKALI_LISTEN", "9000", "a host and a port"},
		{"SEKALI_CORS_ORIGINS", "https://a.example.com/checkout", "no path"},
	} {
		_, err := LoadSettings(minimalWith(environ{c.variable: c.value}))
		require.ErrorContains(t, err, c.variable)
		assert.ErrorContains(t, err, c.fix)
		assert.NotContains(t, err.Error(), c.value)
	}
}

func TestTracesGoOnlyToAnEndpointThatWasGiven(t *testing.T) {
	const shared, own = "OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"
	for _, c := range []struct {
		given environ
		want  string
	}{
		{environ{"OTEL_TRACES_EXPORTER": "otlp", "OTEL_SERVICE_NAME": "shop"}, ""},
		{environ{"OTEL_EXPORTER_OTLP_PROTOCOL": "grpc"}, ""},
		{environ{shared: "collector:4317", "OTEL_SDK_DISABLED": "TRUE"}, ""},
		{environ{shared: "collector:4317", "OTEL_TRACES_EXPORTER": "none"}, ""},
		{environ{shared: "http://collector:4318"}, "http://collector:4318/v1/traces"},
		{environ{shared: "https://collector/otlp/", "OTEL_SDK_DISABLED": "false"}, "https://collector/otlp/v1/traces"},
		{environ{shared: "collector:4317", own: "http://own"}, "http://own/"},
		{environ{own: "http://own/in", "OTEL_EXPORTER_OTLP_PROTOCOL": "grpc", "OTEL_EXPORTER_OTLP_TRACES_PROTOCOL": "http/json"}, "http://own/in"},
	} {
		s, err := LoadSettings(minimalWith(c.given))
		require.NoError(t, err, c.given)
		assert.Equal(t, c.want, s.tracesEndpoint, c.given)
	}
	for _, c := range []struct{ variable, value, fix string }{
		{"OTEL_EXPORTER_OTLP_PROTOCOL", "grpc", "http/protobuf"},
		{"OTEL_TRACES_EXPORTER", "zipkin", "otlp or none"},
		{"OTEL_EXPORTER_OTLP_HEADERS", "Authorization: Basic hunter2==", "name=value"},
		{shared, "collector:4317", "http://"},
		{own, "https://shop:hunter2@collector", "no password"},
	} {
		given := minimalWith(environ{shared: "http://collector:4318"})
		given[c.variable] = c.value
		_, err := LoadSettings(given)
		require.ErrorContains(t, err, c.variable+" must")
		assert.ErrorContains(t, err, c.fix)
		assert.NotContains(t, err.Error(), c.value)
	}
}

func TestKeySetNeedsAnIssuerAndAnAudience(t *testing.T) {
	byKeys := minimalWith(environ{"SEKALI_JWT_SECRET": "", "SEKALI_JWT_JWKS_URL": "https://id.example.com/keys"})
	_, err := LoadSettings(byKeys)
	assert.ErrorContains(t, err, "SEKALI_JWT_ISSUER")
	assert.ErrorContains(t, err, "SEKALI_JWT_AUDIENCE")

	maps.Copy(byKeys, environ{"SEKALI_JWT_ISSUER": "https://id.example.com/", "SEKALI_JWT_AUDIENCE": "sekali"})
	_, err = LoadSettings(byKeys)
	assert.NoError(t, err)

	for _, own := range []string{"SEKALI_JWT_JWKS_ISSUER", "SEKALI_JWT_JWKS_AUDIENCE"} {
		lifted := maps.Clone(byKeys)
		lifted[own] = "*"
		_, err = LoadSettings(lifted)
		assert.ErrorContains(t, err, own)
	}
}

func TestSourceTakesTheSharedIssuerAndAudienceUnlessItHasItsOwn(t *testing.T) {
	l := Logins{JWTIssuer: "shared", JWTAudience: "a,b"}
	assert.Equal(t, auth.Expected{Issuer: "shared", Audiences: []string{"a,b"}}, l.expected("", " ,"))
	assert.Equal(t, auth.Expected{Issuer: "own", Audiences: []string{"3", "4"}}, l.expected("own", "3, 4,"))
	assert.Equal(t, auth.Expected{}, l.expected("*", "*"))
}

func TestProcessEnvironmentIsNeverRead(t *testing.T) {
	for name, value := range minimalWith(nil) {
		t.Setenv(name, value)
	}
	_, err := LoadSettings(nil)
	for name := range minimalWith(nil) {
		assert.ErrorContains(t, err, name)
	}
}

func TestMigrationsNeedOnlyTheDatabase(t *testing.T) {
	d, err := LoadDatabase(environ{"SEKALI_MONGODB_URI": "mongodb://db", "SEKALI_LEASE": "soon"})
	require.NoError(t, err)
	assert.Equal(t, Database{MongoDBURI: "mongodb://db", MongoDBDatabase: "sekali"}, d)
}

func TestManualListsEverySettingWithItsDefault(t *testing.T) {
	manual, err := os.ReadFile("../../docs/settings.md")
	require.NoError(t, err)
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Settings]()) {
		if field.Anonymous || !field.IsExported() {
			continue
		}
		row := "| `" + prefix + field.Tag.Get("env") + "` |"
		if fallback := field.Tag.Get("envDefault"); fallback != "" {
			row += " `" + fallback + "` |"
		}
		assert.Contains(t, string(manual), row)
	}
}
