// Package auth tests tokens, what each role may do on each route, and the rate limit.
package auth

import (
	"testing"

	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }
