package auth

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnyWantedRoleSufficesAndAdminAlwaysDoes(t *testing.T) {
	assert.True(t, (Learner | Finance).Satisfy(Support|Finance))
	assert.True(t, (Learner | Admin).Satisfy(Service))
	assert.False(t, (Learner | Service).Satisfy(Staff))
	assert.False(t, Caller{}.Roles.Satisfy(Learner))
}

func TestRolesAreNamedInAFixedOrder(t *testing.T) {
	assert.Equal(t, "admin or finance or support", (Staff | Learner).String())
}
