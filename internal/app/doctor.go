package app

import (
	"context"
	"errors"
	"io"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sekali-dev/sekali/internal/doctor"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/gateway/sandbox"
	"github.com/sekali-dev/sekali/internal/outbox/events"
	"github.com/sekali-dev/sekali/internal/outbox/whatsapp"
)

// composeSecret is the default in docker-compose.yml.
const composeSecret = "public-secret-for-local-trials-only"

// guestIssuer matches the identity providers that have anonymous users.
var guestIssuer = regexp.MustCompile(`securetoken\.google\.com|\.supabase\.co`)

// checkup is one run of the doctor, over settings that may have mistakes.
type checkup struct {
	*doctor.Doctor
	s        Settings
	mistakes mistakes
}

// Doctor prints a line for each check of the settings and of what they name. With
// payments it also opens and closes each provider's trial orders. It returns
// doctor.ErrFailed if any check failed.
func Doctor(ctx context.Context, environ map[string]string, payments bool, out io.Writer) error {
	s, found := readSettings(environ)
	// Durations that are refused must not fail the checks that use them.
	defaults, _ := readSettings(nil)
	if s.GatewayTimeout <= 0 {
		s.GatewayTimeout = defaults.GatewayTimeout
	}
	if s.PaymentWindow <= 0 {
		s.PaymentWindow = defaults.PaymentWindow
	}
	c := checkup{doctor.New(out, s.GatewayTimeout), s, found}
	c.settings(environ)
	if err := c.run(ctx, payments); err != nil {
		return err
	}
	return c.Finish()
}

// run checks what the settings name.
func (c checkup) run(ctx context.Context, payments bool) error {
	providers := func(ctx context.Context) { c.providers(ctx, payments) }
	for _, check := range []func(context.Context){c.mongoDB, c.redis, c.tokens, providers, c.events, c.whatsApp} {
		if check(ctx); ctx.Err() != nil {
			return errors.New("interrupted, so the last line may be wrong and some checks were not made")
		}
	}
	return nil
}

func (c checkup) settings(environ map[string]string) {
	for _, mistake := range c.mistakes {
		c.Say(doctor.Fail, "settings", "%s", mistake)
	}
	if len(c.mistakes) == 0 {
		c.Say(doctor.OK, "settings", "no mistakes")
	}
	unknown := maps.Clone(environ)
	maps.DeleteFunc(unknown, func(name, _ string) bool { return !strings.HasPrefix(name, prefix) })
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Settings]()) {
		delete(unknown, prefix+field.Tag.Get("env"))
	}
	if len(unknown) > 0 {
		c.Say(doctor.Warn, "settings", "Sekali does not read %s: check the spelling", strings.Join(slices.Sorted(maps.Keys(unknown)), ", "))
	}
}

// blocked skips a check, and says so, if a variable that starts with one of the
// stems is at fault. It also keeps a key from being sent to a URL that was refused.
func (c checkup) blocked(subject string, stems ...string) bool {
	for _, err := range c.mistakes {
		m, _ := errors.AsType[mistake](err)
		if slices.ContainsFunc(stems, func(stem string) bool { return strings.HasPrefix(m.variable, stem) }) {
			c.Say(doctor.Skip, subject, "mend %s%s first", prefix, m.variable)
			return true
		}
	}
	return false
}

func (c checkup) mongoDB(ctx context.Context) {
	if !c.blocked("mongodb", "MONGODB_") {
		c.MongoDB(ctx, c.s.MongoDBURI, c.s.MongoDBDatabase, Schema)
	}
}

func (c checkup) redis(ctx context.Context) {
	if c.s.RedisURL == "" {
		c.Say(doctor.Skip, "redis", "not set, so locks and responses stay in MongoDB")
	} else if !c.blocked("redis", "REDIS_") {
		c.Redis(ctx, c.s.RedisURL)
	}
}

func (c checkup) tokens(ctx context.Context) {
	config := c.s.auth()
	if config.Secret == composeSecret {
		c.Say(doctor.Fail, "token secret", "it is docker-compose.yml's, with which anyone can sign an admin's token: set SEKALI_JWT_SECRET to the output of openssl rand -hex 32")
		config.Secret = ""
	}
	if c.blocked("token", "JWT_SECRET", "JWT_PUBLIC_KEY", "JWT_JWKS_URL") {
		return
	}
	c.Examine(ctx, "token", config.Examine)
	if config.PublicKey != nil && c.s.JWTPublicKeyIssuer == "" && c.s.JWTIssuer != "" {
		c.Say(doctor.Warn, "token issuer", "the public key's tokens must name SEKALI_JWT_ISSUER, and Passport's name none: set SEKALI_JWT_PUBLIC_KEY_ISSUER to theirs, or to *")
	}
	if config.PublicKey != nil && len(config.OfPublicKey.Audiences) == 0 {
		c.Say(doctor.Warn, "token audience", "the public key's tokens pass whichever client they are for: list yours in SEKALI_JWT_PUBLIC_KEY_AUDIENCE")
	}
	if c.s.rolesAreScopes() {
		c.Say(doctor.Warn, "token roles", "they are read from scopes, which a client asks for: set SEKALI_JWT_ROLES_CLAIM to a claim that only you can set")
	}
	if issuers := config.OfJWKS.Issuer + config.OfSecret.Issuer; !config.RefuseAnonymous && guestIssuer.MatchString(issuers) {
		c.Say(doctor.Warn, "token guests", "Firebase and Supabase can sign in anonymous users without limit, and each is a learner: set SEKALI_JWT_REFUSE_ANONYMOUS to on")
	}
}

func (c checkup) providers(ctx context.Context, payments bool) {
	if c.s.Gateway == sandbox.Name {
		c.Say(doctor.Warn, "gateway", "the sandbox grants access without collecting money: set SEKALI_GATEWAY to a provider before you go live")
	}
	// The named gateway may be misspelt or have no key, and the others are still checked.
	all := c.s
	all.Gateway = sandbox.Name
	for _, g := range configuredGateways(all, time.Now) {
		p, examinable := g.(doctor.Provider)
		stem := strings.ToUpper(g.Name())
		if !examinable || ctx.Err() != nil || c.blocked(g.Name(), stem+"_SERVER_KEY", stem+"_SECRET_KEY", stem+"_API_URL", stem+"_SNAP_URL") {
			continue
		}
		switch subject, accepted := g.Name()+" payments", c.Provider(ctx, p); {
		case !accepted && payments:
			c.Say(doctor.Skip, subject, "mend the key's check first")
		case !payments:
			c.Say(doctor.Skip, subject, "add --payments to see which methods are active")
		case !c.blocked(subject, "RETURN_URL", "PUBLIC_URL"):
			c.Payments(ctx, p, c.s.PaymentWindow)
		}
	}
}

func (c checkup) events(ctx context.Context) {
	switch cfg := c.s.events(); {
	case c.blocked("events", "EVENTS_"):
	case cfg.URL == "":
		c.Say(doctor.Skip, "events", "not set, so the learning platform is told nothing")
	default:
		c.Examine(ctx, "events", func(context.Context) []gateway.Finding { return events.Examine(cfg) })
	}
}

func (c checkup) whatsApp(ctx context.Context) {
	switch cfg := c.s.whatsApp(); {
	case c.blocked("whatsapp", "WHATSAPP_"):
	case cfg.Token == "":
		c.Say(doctor.Skip, "whatsapp", "not set, so no message is sent")
	default:
		c.Examine(ctx, "whatsapp", func(ctx context.Context) []gateway.Finding { return whatsapp.Examine(ctx, cfg) })
	}
}
