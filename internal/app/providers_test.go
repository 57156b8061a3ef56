package app

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNamedGatewayComesFirstAndEveryOtherWithAKeyIsKept(t *testing.T) {
	for named, want := range map[string][]string{
		"stripe":   {"stripe", "midtrans", "sandbox"},
		"midtrans": {"midtrans", "stripe", "sandbox"},
		"sandbox":  {"sandbox", "midtrans", "stripe"},
	} {
		s, err := LoadSettings(minimalWith(environ{
			"SEKALI_GATEWAY": named, "SEKALI_MIDTRANS_SERVER_KEY": "key",
			"SEKALI_STRIPE_SECRET_KEY": "key", "SEKALI_STRIPE_WEBHOOK_SECRET": "secret",
		}))
		require.NoError(t, err)
		var got []string
		for _, g := range configuredGateways(s, time.Now) {
			got = append(got, g.Name())
		}
		assert.Equal(t, want, got)
	}
}

func TestHalfConfiguredProviderNamesWhatIsMissing(t *testing.T) {
	for missing, given := range map[string]environ{
		"SEKALI_MIDTRANS_SERVER_KEY":   {"SEKALI_GATEWAY": "midtrans"},
		"SEKALI_MIDTRANS_SNAP_URL":     {"SEKALI_MIDTRANS_SERVER_KEY": "hunter2", "SEKALI_MIDTRANS_API_URL": "https://api.example.com"},
		"SEKALI_XENDIT_CALLBACK_TOKEN": {"SEKALI_XENDIT_SECRET_KEY": "hunter2"},
		"SEKALI_XENDIT_SECRET_KEY":     {"SEKALI_XENDIT_API_URL": "https://api.example.com"},
		"SEKALI_STRIPE_SECRET_KEY":     {"SEKALI_STRIPE_WEBHOOK_SECRET": "hunter2"},
		"SEKALI_STRIPE_WEBHOOK_SECRET": {"SEKALI_STRIPE_SECRET_KEY": "key", "SEKALI_STRIPE_WEBHOOK_SECRET": "hunter2\n"},
	} {
		_, err := LoadSettings(minimalWith(given))
		require.ErrorContains(t, err, missing)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestProviderKeyGoesInTheClearOnlyToLoopback(t *testing.T) {
	for address, accepted := range map[string]bool{
		"https://api.example.com/":       true,
		"http://127.0.0.1:9000":          true,
		"http://localhost:9000/xendit":   true,
		"http://[::1]:9000":              true,
		"http://api.example.com":         false,
		"http://127.0.0.1.example.com":   false,
		"api.example.com":                false,
		"https://user:pw@example.com":    false,
		"https://api.example.com/?key=1": false,
	} {
		_, err := LoadSettings(minimalWith(environ{
			"SEKALI_XENDIT_SECRET_KEY": "key", "SEKALI_XENDIT_CALLBACK_TOKEN": "token", "SEKALI_XENDIT_API_URL": address,
		}))
		if accepted {
			assert.NoError(t, err, address)
		} else {
			assert.ErrorContains(t, err, "SEKALI_XENDIT_API_URL", address)
		}
	}
}
