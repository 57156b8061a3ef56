// Package reports tests the report of movements and its summary: their sums,
// periods and formats, and how the report streams.
package reports

import (
	"testing"

	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }
