// Package idempotency defines what makes two requests the same intent.
//
// Keys and fingerprints are stored for ever, so the way they are normalised and
// hashed must never change: an old key has to replay under every later release.
package idempotency

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"strconv"
	"strings"

	"github.com/google/uuid"
)

// Key is a client's name for one intent: a UUID in lower case.
type Key string

const uuidLength = 36

// ErrMalformedKey is the reason ParseKey gives for any text it refuses.
var ErrMalformedKey = errors.New("must be a 36-character UUID other than the nil UUID")

// ParseKey accepts a UUID in any letter case, bare or in the double quotes that
// the IETF Idempotency-Key draft puts around a header value.
func ParseKey(text string) (Key, error) {
	text = strings.TrimSpace(text)
	if len(text) == uuidLength+2 && text[0] == '"' && text[len(text)-1] == '"' {
		text = text[1 : len(text)-1]
	}
	// uuid.Parse alone also takes URNs, braces and bare hex digits.
	id, err := uuid.Parse(text)
	if err != nil || len(text) != uuidLength || id == uuid.Nil {
		return "", ErrMalformedKey
	}
	return Key(id.String()), nil
}

// Fingerprint digests the normalised parts of an intent. Each part is prefixed
// with its length so that ("ab", "c") and ("a", "bc") differ.
func Fingerprint(parts ...string) string {
	text := make([]byte, 0, 256)
	for _, part := range parts {
		text = append(append(strconv.AppendInt(text, int64(len(part)), 10), ':'), part...)
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:])
}
