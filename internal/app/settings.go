package app

import (
	"errors"
	"fmt"
	"maps"
	"net"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	// The image has no zone database of its own.
	_ "time/tzdata"

	"github.com/caarlos0/env/v11"

	"github.com/sekali-dev/sekali/internal/tracing/otlp"
)

const (
	prefix        = "SEKALI_"
	maxRateLimit  = 1_000_000
	maxOpenOrders = 1000
)

var (
	databasePattern = regexp.MustCompile(`^[\w-]{1,63}$`)
	originPattern   = regexp.MustCompile(`^(\*|[a-z][a-z0-9+.-]*://[^/?#@\s]+)$`)
)

// Database is the part of the settings that migrations need.
type Database struct {
	MongoDBURI      string `env:"MONGODB_URI"`
	MongoDBDatabase string `env:"MONGODB_DATABASE" envDefault:"sekali"`
}

// Settings are the SEKALI_ environment variables, as docs/settings.md lists them.
type Settings struct {
	Database
	Logins
	Providers
	Senders

	Listen        string   `env:"LISTEN" envDefault:"127.0.0.1:8080"`
	MetricsListen string   `env:"METRICS_LISTEN"`
	CORSOrigins   []string `env:"CORS_ORIGINS"`
	RateLimit     float64  `env:"RATE_LIMIT" envDefault:"50"`
	Console       string   `env:"CONSOLE" envDefault:"on"`

	Gateway        string        `env:"GATEWAY"`
	GatewayTimeout time.Duration `env:"GATEWAY_TIMEOUT" envDefault:"10s"`
	Lease          time.Duration `env:"LEASE" envDefault:"30s"`
	PaymentWindow  time.Duration `env:"PAYMENT_WINDOW" envDefault:"1h"`
	MaxOpenOrders  int           `env:"MAX_OPEN_ORDERS" envDefault:"3"`
	TimeZone       string        `env:"TIME_ZONE" envDefault:"Asia/Jakarta"`
	Transfers      string        `env:"TRANSFERS" envDefault:"on"`

	DailyReconciliation string `env:"DAILY_RECONCILIATION" envDefault:"on"`

	RedisURL       string        `env:"REDIS_URL"`
	IdempotencyTTL time.Duration `env:"IDEMPOTENCY_TTL" envDefault:"24h"`

	// tracesEndpoint comes from the OTEL_ variables, and is empty when traces are off.
	tracesEndpoint string
}

// LoadSettings reads the settings from environ alone. Its error has a line for
// each variable at fault, and never quotes a value, which may be a secret.
func LoadSettings(environ map[string]string) (Settings, error) {
	s, found := readSettings(environ)
	return s, errors.Join(found...)
}

// readSettings gives a value that cannot be read its default, and goes on.
func readSettings(environ map[string]string) (Settings, mistakes) {
	s, found := parse[Settings](environ)
	s.CORSOrigins = normaliseOrigins(s.CORSOrigins)
	s.checkDatabase(&found)
	s.checkHTTP(&found)
	s.checkLogins(&found)
	s.checkPayments(&found)
	s.checkProviders(&found)
	s.checkIdempotency(&found)
	s.checkSenders(&found)
	var ofTraces []error
	s.tracesEndpoint, ofTraces = otlp.Endpoint(environ)
	return s, append(found, ofTraces...)
}

// LoadDatabase reads only the MongoDB settings.
func LoadDatabase(environ map[string]string) (Database, error) {
	d, found := parse[Database](environ)
	d.checkDatabase(&found)
	return d, errors.Join(found...)
}

// mistake is one bad setting. Its variable has no prefix.
type mistake struct{ variable, fix string }

func (m mistake) Error() string { return prefix + m.variable + " " + m.fix }

// mistakes collects every bad setting, so that one restart can mend them all.
type mistakes []error

func (m *mistakes) unless(ok bool, variable, fix string) {
	if !ok {
		*m = append(*m, mistake{variable, fix})
	}
}

func parse[T any](environ map[string]string) (T, mistakes) {
	// Given a nil map, the library would read the process's environment.
	given := map[string]string{}
	maps.Copy(given, environ)
	settings, err := env.ParseAsWithOptions[T](env.Options{Environment: given, Prefix: prefix})
	all, _ := errors.AsType[env.AggregateError](err)
	// The library names the Go field, which an operator has never seen.
	var found mistakes
	for _, err := range all.Errors {
		unreadable, ok := errors.AsType[env.ParseError](err)
		if !ok {
			return settings, mistakes{err}
		}
		field, _ := reflect.TypeFor[T]().FieldByName(unreadable.Name)
		fix := "must be a number, such as "
		if field.Type == reflect.TypeFor[time.Duration]() {
			fix = "must be a duration with its unit, such as "
		}
		found.unless(false, field.Tag.Get("env"), fix+field.Tag.Get("envDefault"))
		delete(given, prefix+field.Tag.Get("env"))
	}
	if len(found) > 0 {
		// Only defaults are left in place of what could not be read.
		settings, _ = env.ParseAsWithOptions[T](env.Options{Environment: given, Prefix: prefix})
	}
	return settings, found
}

// normaliseOrigins writes origins as a browser sends them.
func normaliseOrigins(listed []string) (origins []string) {
	for _, origin := range listed {
		if origin = strings.TrimSuffix(strings.TrimSpace(origin), "/"); origin != "" {
			origins = append(origins, strings.ToLower(origin))
		}
	}
	return origins
}

func (d Database) checkDatabase(found *mistakes) {
	found.unless(strings.HasPrefix(d.MongoDBURI, "mongodb://") || strings.HasPrefix(d.MongoDBURI, "mongodb+srv://"),
		"MONGODB_URI", "must be set to a replica set's URI, such as mongodb://127.0.0.1:27017/?replicaSet=rs0")
	found.unless(databasePattern.MatchString(d.MongoDBDatabase),
		"MONGODB_DATABASE", "must be up to 63 letters, digits, hyphens and underscores")
}

func (s Settings) checkHTTP(found *mistakes) {
	found.unless(isAddress(s.Listen), "LISTEN", "must be a host and a port, such as 127.0.0.1:8080 or :8080")
	found.unless(s.MetricsListen == "" || isAddress(s.MetricsListen), "METRICS_LISTEN", "must be a host and a port, such as 127.0.0.1:9464 or :9464")
	found.unless(s.RateLimit >= 0 && s.RateLimit <= maxRateLimit,
		"RATE_LIMIT", fmt.Sprintf("must be from 0 (off) to %d requests a second", maxRateLimit))
	found.unless(isOn(s.Console) || strings.EqualFold(s.Console, "off"), "CONSOLE", "must be on or off")
	for i, origin := range s.CORSOrigins {
		found.unless(originPattern.MatchString(origin),
			"CORS_ORIGINS", fmt.Sprintf("entry %d must be * or an origin with a scheme and no path, such as https://shop.example.com", i+1))
	}
}

func isOn(text string) bool { return strings.EqualFold(text, "on") }

func isAddress(text string) bool {
	_, port, _ := net.SplitHostPort(text)
	_, err := strconv.ParseUint(port, 10, 16)
	return err == nil
}

func (s Settings) checkPayments(found *mistakes) {
	found.unless(slices.Contains(gatewayNames, s.Gateway), "GATEWAY", "must be set to one of: "+strings.Join(gatewayNames, ", "))
	found.unless(s.GatewayTimeout > 0, "GATEWAY_TIMEOUT", "must be above zero, such as 10s")
	found.unless(s.Lease > s.GatewayTimeout,
		"LEASE", "must be longer than SEKALI_GATEWAY_TIMEOUT, or a charge could be taken over while it is still running")
	found.unless(s.PaymentWindow > 0, "PAYMENT_WINDOW", "must be above zero, such as 1h")
	found.unless(s.MaxOpenOrders >= 0 && s.MaxOpenOrders <= maxOpenOrders,
		"MAX_OPEN_ORDERS", fmt.Sprintf("must be from 0 (off) to %d", maxOpenOrders))
	for _, v := range []variable{{"TRANSFERS", s.Transfers}, {"DAILY_RECONCILIATION", s.DailyReconciliation}} {
		found.unless(isOn(v.value) || strings.EqualFold(v.value, "off"), v.name, "must be on or off")
	}
	// With Local, instances on different hosts could end a voucher at different times.
	_, err := time.LoadLocation(s.TimeZone)
	found.unless(err == nil && s.TimeZone != "Local", "TIME_ZONE", "must be an IANA time zone, such as Asia/Jakarta")
}

func (s Settings) checkIdempotency(found *mistakes) {
	found.unless(s.RedisURL == "" || strings.HasPrefix(s.RedisURL, "redis://") || strings.HasPrefix(s.RedisURL, "rediss://"),
		"REDIS_URL", "must start with redis://, or rediss:// for TLS, as in redis://127.0.0.1:6379/0")
	found.unless(s.IdempotencyTTL > 0, "IDEMPOTENCY_TTL", "must be above zero, such as 24h")
}
