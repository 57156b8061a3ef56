package sandbox

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/sekali-dev/sekali/internal/app"
	"github.com/sekali-dev/sekali/internal/dev/token"
	"github.com/sekali-dev/sekali/internal/gateway/sandbox"
)

// database differs from production's default in case both share a server.
const database = "sekali_sandbox"

// tunable lists the settings taken from the environment. It is a list of what
// is allowed, so a provider's key added later is ignored without a change here.
var tunable = []string{
	"SEKALI_LISTEN",
	"SEKALI_CONSOLE",
	"SEKALI_CORS_ORIGINS",
	"SEKALI_GATEWAY_TIMEOUT",
	"SEKALI_IDEMPOTENCY_TTL",
	"SEKALI_LEASE",
	"SEKALI_PAYMENT_WINDOW",
	"SEKALI_RATE_LIMIT",
	"SEKALI_TIME_ZONE",
}

// loadSettings leaves a placeholder in MongoDBURI for the launcher's to replace.
func loadSettings(environ map[string]string, issuer token.Issuer, whatsApp map[string]string, simulated *simulator) (app.Settings, error) {
	settings := map[string]string{
		"SEKALI_MONGODB_URI":      "mongodb://unset.invalid",
		"SEKALI_MONGODB_DATABASE": database,
		"SEKALI_GATEWAY":          sandbox.Name,
		"SEKALI_JWT_SECRET":       issuer.Secret,
		"SEKALI_JWT_ISSUER":       issuer.Issuer,
		"SEKALI_JWT_AUDIENCE":     issuer.Audience,
	}
	maps.Copy(settings, whatsApp)
	if simulated != nil {
		maps.Copy(settings, simulated.settings)
		settings["SEKALI_GATEWAY"] = simulated.name
		// Only one simulator runs, so the others' payments are kept out of its way.
		settings["SEKALI_MONGODB_DATABASE"] += "_" + simulated.name
	}
	for _, name := range tunable {
		if value, ok := environ[name]; ok {
			settings[name] = value
		}
	}
	return app.LoadSettings(settings)
}

// loadIssuer keeps its secret with the data, so that tokens outlive a restart.
func loadIssuer(dir string) (token.Issuer, error) {
	issuer := token.Issuer{Secret: rand.Text() + rand.Text(), Issuer: "sekali-dev", Audience: "sekali"}
	if dir == "" {
		return issuer, nil
	}
	path := filepath.Join(dir, "jwt-secret")
	secret, err := os.ReadFile(path)
	// An empty file is what a crash in the middle of the write leaves.
	if errors.Is(err, fs.ErrNotExist) || (err == nil && len(secret) == 0) {
		secret = []byte(issuer.Secret)
		if err = os.MkdirAll(dir, 0o700); err == nil {
			err = os.WriteFile(path, secret, 0o600)
		}
	}
	if err != nil {
		return token.Issuer{}, fmt.Errorf("keep the token secret: %w", err)
	}
	issuer.Secret = strings.TrimSpace(string(secret))
	return issuer, nil
}
