// Package reports tests the report of movements: its sums, its periods, its
// format and how it streams.
package reports

import (
	"testing"

	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }
