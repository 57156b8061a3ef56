// Package enrollments tests buying a course: what a request may hold, how its
// payment ends, who gets the last seat, and reading it all back.
package enrollments

import (
	"testing"

	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }
