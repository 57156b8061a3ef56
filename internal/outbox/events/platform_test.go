package events

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestUnusableSettingsAreNamedWithoutBeingQuoted(t *testing.T) {
	for setting, cfg := range map[string]Config{
		"SEKALI_EVENTS_URL":    {URL: "lms.test/?key=hidden"},
		"SEKALI_EVENTS_SECRET": {URL: "https://lms.test", Secret: "whsec_hiddenAA"},
	} {
		_, err := New(nil, cfg)
		require.ErrorContains(t, err, setting)
		assert.NotContains(t, err.Error(), "hidden")
	}
}
