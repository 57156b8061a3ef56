// Package recovery tests that a purchase ends in at most one charge when a reply is
// lost or an instance dies, and that the worker finishes it without the client.
package recovery

import (
	"testing"

	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }
