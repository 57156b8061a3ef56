// Package providers holds every adapter to one standard, against its provider's
// simulator: charges, webhooks, disputes, and calls that get no answer.
//
// Subtests are named for their provider, so -run '/stripe' runs one adapter.
package providers

import (
	"testing"

	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }
