package whatsapp

import (
	"fmt"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/sim/whatsappsim"
)

func simulated(t *testing.T) (*whatsappsim.Simulator, Config) {
	meta := whatsappsim.New(time.Now)
	server := httptest.NewServer(meta)
	t.Cleanup(server.Close)
	return meta, Config{
		APIURL: server.URL + "/v23.0", Token: whatsappsim.Token, PhoneNumberID: whatsappsim.PhoneNumberID,
		AppSecret: whatsappsim.AppSecret, VerifyToken: whatsappsim.VerifyToken,
	}
}

func TestExaminingGoodSettingsSendsNothing(t *testing.T) {
	meta, cfg := simulated(t)
	findings := Examine(t.Context(), cfg)
	require.Len(t, findings, 2)
	for _, finding := range findings {
		assert.NoError(t, finding.Err, finding.Subject)
	}
	assert.Zero(t, meta.Faults.Calls(whatsappsim.OpSend))
	assert.Empty(t, Examine(t.Context(), Config{APIURL: cfg.APIURL, Language: "id"}), "WhatsApp is off")
}

func TestExaminingNamesTheSettingToMend(t *testing.T) {
	type meta = *whatsappsim.Simulator
	for name, c := range map[string]struct {
		spoil            func(meta, *Config)
		subject, setting string
	}{
		"wrong token":   {func(_ meta, c *Config) { c.Token = "hidden" }, "token", "SEKALI_WHATSAPP_TOKEN"},
		"expired token": {func(m meta, _ *Config) { m.Faults.KeyRevoked.Store(true) }, "token", "SEKALI_WHATSAPP_TOKEN"},
		"wrong id":      {func(_ meta, c *Config) { c.PhoneNumberID = "6281234567890" }, "phone number", "SEKALI_WHATSAPP_PHONE_NUMBER_ID"},
		"no secret":     {func(_ meta, c *Config) { c.AppSecret = "" }, "settings", "SEKALI_WHATSAPP_APP_SECRET"},
		"wrong URL":     {func(_ meta, c *Config) { c.APIURL += "/hidden" }, "token", "SEKALI_WHATSAPP_API_URL"},
		"no reply":      {func(m meta, _ *Config) { m.Faults.Next(sim.OpLookup, sim.Fault{DropRequest: true}) }, "token", "SEKALI_WHATSAPP_API_URL"},
	} {
		simulator, cfg := simulated(t)
		c.spoil(simulator, &cfg)
		findings := Examine(t.Context(), cfg)
		require.NotEmpty(t, findings, name)
		last := findings[len(findings)-1]
		assert.Equal(t, c.subject, last.Subject, name)
		assert.ErrorContains(t, last.Err, c.setting, name)
		assert.NotContains(t, fmt.Sprint(findings), cfg.Token, name)
		assert.NotContains(t, fmt.Sprint(findings), "hidden", name)
	}
}
