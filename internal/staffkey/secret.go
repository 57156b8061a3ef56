package staffkey

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"hash/crc32"
)

// Prefix opens every key, so that secret scanners can find one.
const Prefix = "sekali_key_"

const (
	randomBytes = 32
	// bodyLength is what the checksum covers.
	bodyLength = len(Prefix) + 2*randomBytes
)

func newSecret() string {
	random := make([]byte, randomBytes)
	// Read never fails.
	_, _ = rand.Read(random)
	return withChecksum(fmt.Sprintf("%s%x", Prefix, random))
}

func withChecksum(body string) string {
	return fmt.Sprintf("%s%08x", body, crc32.ChecksumIEEE([]byte(body)))
}

// isWellFormed tells a mistyped or made-up key without asking the database.
func isWellFormed(secret string) bool {
	return len(secret) > bodyLength && secret == withChecksum(secret[:bodyLength])
}

// hashOf needs neither salt nor a slow hash, because 256 random bits cannot be guessed.
func hashOf(secret string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(secret))) }
