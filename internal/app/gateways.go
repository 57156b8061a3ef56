package app

import (
	"maps"
	"slices"
	"strings"

	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/gateway/sandbox"
)

// gateways builds a provider's adapter for each value of SEKALI_GATEWAY.
var gateways = map[string]func(Settings) gateway.PaymentGateway{
	sandbox.Name: func(Settings) gateway.PaymentGateway { return sandbox.New() },
}

func gatewayNames() string { return strings.Join(slices.Sorted(maps.Keys(gateways)), ", ") }

// configuredGateways returns the adapters in use. New payments go to the first.
func configuredGateways(s Settings) []gateway.PaymentGateway {
	return []gateway.PaymentGateway{gateways[s.Gateway](s)}
}
