// Package refunds tests that money goes back once, and never more than was paid,
// through each provider.
package refunds

import (
	"testing"

	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }
