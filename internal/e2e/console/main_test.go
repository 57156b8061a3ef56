// Package console tests the staff console over HTTP, and its speed with a million
// enrollments.
package console

import (
	"testing"

	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }
