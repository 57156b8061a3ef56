package auth

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func readerOf(roleMap string) (read func(names ...any) Roles, log *strings.Builder) {
	log = &strings.Builder{}
	r := newRoleReader("roles", must(ParseRoleMap(roleMap)), slog.New(slog.NewTextHandler(log, nil)))
	return func(names ...any) Roles { return r.read(map[string]any{"roles": names}) }, log
}

func TestOnlyMappedNamesCountOnceThereIsAMap(t *testing.T) {
	read, log := readerOf("Super Admin = admin, Kasir=finance,Kasir=support,")
	assert.Equal(t, Admin, read("Super Admin"))
	assert.Equal(t, Finance|Support, read("Kasir", "student"))
	assert.Empty(t, log.String())

	assert.Zero(t, read("admin", "kasir"))
	assert.Contains(t, log.String(), "role=admin")
	assert.Contains(t, log.String(), "role=kasir")
}

func TestNearMissIsLoggedOnceAndWithinBounds(t *testing.T) {
	read, log := readerOf("")
	for range 3 {
		assert.Equal(t, Support, read("Admin", "ROLE_FINANCE", "support", "student", 7))
	}
	assert.Equal(t, 2, strings.Count(log.String(), "role ignored"), log)

	for i := range 2 * maxReportedRoles {
		read(fmt.Sprint(i, "-admin", strings.Repeat("x", 2*maxReportedRunes)))
	}
	assert.Equal(t, maxReportedRoles, strings.Count(log.String(), "role ignored"))
	assert.NotContains(t, log.String(), strings.Repeat("x", maxReportedRunes))
}
