// Package support tests what staff do for a learner: search, grant or end access,
// and resolve what needs a person.
package support

import (
	"testing"

	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }
