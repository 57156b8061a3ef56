package console

import (
	"net/http"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/sim/whatsappsim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
)

func TestTheChecksMoveNoMoneyAndShowNoSecret(t *testing.T) {
	t.Parallel()
	o := newOffice(t, shop.Xendit)
	setup := o.as("admin").open("/console/setup")
	assert.Equal(t, []string{"Takes new payments", "Set up", "Not set up"}, []string{setup.fact("Xendit"), setup.fact("WhatsApp"), setup.fact("Events for your platform")})

	healthy := setup.submit(nil).says("Good")
	o.Simulator.Faults.KeyRevoked.Store(true)
	broken := setup.submit(nil).says("Failed")

	assert.NotContains(t, healthy.text(), "Failed")
	assert.Zero(t, o.Calls(sim.OpCharge))
	assert.Empty(t, o.whatsApp.Billed())
	secrets := []string{testkit.Tokens.Secret, whatsappsim.Token, whatsappsim.AppSecret}
	for name, value := range o.Simulator.Settings("") {
		if regexp.MustCompile(`KEY$|TOKEN$`).MatchString(name) {
			secrets = append(secrets, value)
		}
	}
	for _, secret := range secrets {
		assert.NotContains(t, healthy.text()+broken.text(), secret)
	}
}

func TestAKeyIsMadeAndShownOnce(t *testing.T) {
	t.Parallel()
	o := newOffice(t, shop.Stripe)
	keys := o.as("admin").open("/console/keys").says("There is no key yet.")
	refused := keys.click("New key").submit(entries{"name": "support-2"})
	assert.NotEmpty(t, refused.wrong("roles"))
	press := refused.form().fill(entries{"roles": "support\nfinance", "expires_at": "2090-01-31\n"})

	key := press.submit().expect(http.StatusOK).texts("code")[0]

	again := press.submit()
	assert.NotEmpty(t, again.wrong("name"), again.text())
	assert.NotContains(t, again.text()+keys.reload().says("support-2", "Until 31 Jan 2090, 23:59 WIB").text(), key)
	holder := newBrowser(t, o.API).signIn(key)
	holder.open("/console/messages")
	holder.open("/console/summary")
	holder.get("/console/keys").expect(http.StatusForbidden)
}
