// Package providers finds a simulator by its provider's name.
package providers

import (
	"fmt"
	"strings"
	"time"

	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/sim/midtranssim"
	"github.com/sekali-dev/sekali/internal/dev/sim/stripesim"
	"github.com/sekali-dev/sekali/internal/dev/sim/xenditsim"
)

// Names are the values of SEKALI_GATEWAY that have a simulator.
var Names = []string{"midtrans", "xendit", "stripe"}

// New returns a simulator that has seen no order.
func New(name string, now func() time.Time) (sim.Provider, error) {
	switch name {
	case "midtrans":
		return midtranssim.New(now), nil
	case "xendit":
		return xenditsim.New(now), nil
	case "stripe":
		return stripesim.New(now), nil
	}
	return nil, fmt.Errorf("there is no simulator for %q, only for %s", name, strings.Join(Names, ", "))
}
