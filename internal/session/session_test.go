package session

import (
	"crypto/rand"
	"encoding/hex"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A session's life is tested through the console, in internal/e2e/console.
func TestOnlyItsTicketOpensASealedSecret(t *testing.T) {
	ticket := rand.Text()
	sealed := sealOf(ticket).Seal(nil, nil, []byte("secret"), nil)

	plain, err := sealOf(ticket).Open(nil, nil, sealed, nil)

	require.NoError(t, err)
	assert.Equal(t, "secret", string(plain))
	for _, other := range []string{"", rand.Text(), idOf(ticket)} {
		_, err := sealOf(other).Open(nil, nil, sealed, nil)
		require.Error(t, err)
	}
	assert.NotEqual(t, hex.EncodeToString(derive("seal", ticket)), idOf(ticket), "the stored id is the key")
}
