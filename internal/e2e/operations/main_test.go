// Package operations tests what an operator relies on: starting, migrating and
// stopping, metrics, and bearing overload or an outage of MongoDB.
package operations

import (
	"testing"

	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }
