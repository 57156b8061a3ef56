package idempotency

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSpellingsOfOneUUIDAreOneKey(t *testing.T) {
	const want = "0b9f6a52-7c1e-4d3b-8a55-e2f4c6d8a0b1"
	for _, text := range []string{want, "0B9F6A52-7C1E-4D3B-8A55-E2F4C6D8A0B1", `"` + want + `"`, " " + want + "\n"} {
		key, err := ParseKey(text)
		require.NoError(t, err, text)
		assert.Equal(t, Key(want), key)
	}
}

func TestOnlyAPlainUUIDIsAKey(t *testing.T) {
	for _, text := range []string{
		"", "order-1", "00000000-0000-0000-0000-000000000000", "0b9f6a527c1e4d3b8a55e2f4c6d8a0b1",
		"{0b9f6a52-7c1e-4d3b-8a55-e2f4c6d8a0b1}", "urn:uuid:0b9f6a52-7c1e-4d3b-8a55-e2f4c6d8a0b1",
	} {
		_, err := ParseKey(text)
		assert.ErrorIs(t, err, ErrMalformedKey, text)
	}
}

func TestFingerprintSeesWherePartsEnd(t *testing.T) {
	assert.NotEqual(t, Fingerprint("ab", "c"), Fingerprint("a", "bc"))
}
