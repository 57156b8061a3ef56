package main

import (
	"context"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/sim/providers"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

// account is a clinic that sells through one simulated provider.
type account struct {
	clinic
	sim.Provider
	name, stem string
	faults     *sim.Faults
}

// onEachProvider also requires that the test moved no money.
func onEachProvider(t *testing.T, test func(*testing.T, account)) {
	t.Parallel()
	for _, name := range providers.Names {
		t.Run(name, func(t *testing.T) {
			provider, err := providers.New(name, time.Now)
			require.NoError(t, err)
			a := account{newClinic(t), provider, name, "SEKALI_" + strings.ToUpper(name), &provider.Shared().Faults}
			maps.Copy(a.environ, provider.Settings(a.serve(provider)))
			a.set("GATEWAY", name)
			test(t, a)
			assert.Empty(t, provider.Shared().Journal.Entries())
		})
	}
}

func TestDoctorOpensOrdersOnlyWhenAskedAndClosesThem(t *testing.T) {
	onEachProvider(t, func(t *testing.T, a account) {
		out := a.doctor()
		assert.NotContains(t, out, "FAIL")
		a.says(out, "ok", a.name+" key", "accepted")
		assert.Zero(t, a.faults.Calls(sim.OpCharge)+a.faults.Calls(sim.OpPrepare))

		out = a.doctor("--payments")
		assert.NotContains(t, out, "FAIL")
		a.says(out, "ok", a.name+" hosted page", "active: an order of .* was opened and closed")
		assert.Equal(t, a.faults.Calls(sim.OpCharge), strings.Count(out, "  active"))
		assert.Len(t, a.Open(), strings.Count(out, "did not close"))
		for _, reference := range a.Open() {
			a.says(out, "warn", a.name+` \w+`, reference)
		}
		assert.NotContains(t, out, "://", "no way to pay is shown")
		assert.Empty(t, a.Records())
	})
}

func TestDoctorNamesTheSettingOfARefusedKey(t *testing.T) {
	onEachProvider(t, func(t *testing.T, a account) {
		a.faults.KeyRevoked.Store(true)
		out := a.doctor("--payments")
		a.says(out, "FAIL", a.name+" key", a.stem+`_\w+_KEY`)
		a.says(out, "skip", a.name+" payments", "")
		assert.Zero(t, a.faults.Calls(sim.OpCharge))
	})
}

func TestDoctorSaysWhichMethodsAreNotActive(t *testing.T) {
	onEachProvider(t, func(t *testing.T, a account) {
		a.faults.MethodsOff.Store(true)
		a.says(a.doctor("--payments"), "FAIL", a.name+` [\w ]+`, "not active.*(?i:dashboard)")
	})
}

func TestDoctorFindsAKeyThatCannotReadDisputes(t *testing.T) {
	onEachProvider(t, func(t *testing.T, a account) {
		a.faults.DisputesForbidden.Store(true)
		out := a.doctor("--payments")
		a.says(out, "ok", a.name+" hosted page", "")
		if a.name == "midtrans" {
			assert.NotContains(t, out, "FAIL", "it has no list of disputes")
		} else {
			a.says(out, "FAIL", a.name+" disputes", "")
		}
	})
}

func TestDoctorGivesUpOnAProviderThatIsOutOfReach(t *testing.T) {
	onEachProvider(t, func(t *testing.T, a account) {
		maps.Copy(a.environ, a.Settings("http://"+testkit.Refusing(t)))
		a.says(a.doctor("--payments"), "FAIL", a.name+" key", "connection was refused.*"+a.stem+"_API_URL")

		silent := testkit.Listen(t)
		t.Cleanup(func() { _ = silent.Close() })
		maps.Copy(a.environ, a.Settings("http://"+silent.Addr().String()))
		a.set("GATEWAY_TIMEOUT", "100ms")
		a.says(a.doctor("--payments"), "FAIL", a.name+" key", "no answer came in time")
	})
}

func TestDoctorSendsNoKeyToAURLThatTheSettingsRefuse(t *testing.T) {
	onEachProvider(t, func(t *testing.T, a account) {
		a.environ[a.stem+"_API_URL"] += "?" + hidden
		a.says(a.doctor("--payments"), "skip", a.name, "mend "+a.stem+"_API_URL")
		assert.Zero(t, a.faults.Calls(sim.OpLookup)+a.faults.Calls(sim.OpCharge))
	})
}

func TestDoctorNamesEveryOrderThatItMayHaveLeftOpen(t *testing.T) {
	onEachProvider(t, func(t *testing.T, a account) {
		a.faults.Next(sim.OpCharge, sim.Fault{LoseReply: true})
		out := a.doctor("--payments")
		a.says(out, "FAIL", a.name+" hosted page", "no answer")

		a.faults.Always(func(op sim.Op) sim.Fault { return sim.Fault{DropRequest: op == sim.OpCancel} })
		out += a.doctor("--payments")
		a.says(out, "FAIL", a.name+" hosted page", "active, but .* could not be closed")
		require.NotEmpty(t, a.Open())
		for _, reference := range a.Open() {
			assert.Contains(t, out, reference)
		}
	})
}

func TestDoctorClosesTheOrderInHandWhenInterrupted(t *testing.T) {
	onEachProvider(t, func(t *testing.T, a account) {
		ctx, interrupt := context.WithCancel(t.Context())
		a.faults.Next(sim.OpCharge, sim.Fault{Before: interrupt})
		status, _, stderr := sekali(ctx, a.environ, "doctor", "--payments")
		assert.Equal(t, 1, status)
		assert.Contains(t, stderr, "interrupted")
		assert.Equal(t, 1, a.faults.Calls(sim.OpCharge))
		assert.Empty(t, a.Open())
	})
}
