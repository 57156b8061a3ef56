package auth

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func armour(label string, der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: label, Bytes: der}))
}

func pemOf(key crypto.Signer) string {
	return armour("PUBLIC KEY", must(x509.MarshalPKIXPublicKey(key.Public())))
}

func TestPublicKeyIsReadAsPeoplePasteIt(t *testing.T) {
	key := must(rsa.GenerateKey(rand.Reader, minRSABits))
	certificate := must(x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, key.Public(), key))
	for _, file := range []string{
		pemOf(key),
		armour("RSA PUBLIC KEY", x509.MarshalPKCS1PublicKey(&key.PublicKey)),
		"subject=CN = shop\n" + armour("CERTIFICATE", certificate),
		// Keycloak's console shows a key with no first or last line.
		strings.NewReplacer("-----BEGIN PUBLIC KEY-----", "", "-----END PUBLIC KEY-----", "").Replace(pemOf(key)),
	} {
		for _, lineEnd := range []string{"\n", "\r\n", `\n`, `\r\n`, `\\n`, " ", "\n    ", ""} {
			for _, quote := range []string{"", `"`, "'"} {
				pasted := quote + strings.ReplaceAll(file, "\n", lineEnd) + quote
				got, err := ParsePublicKey(pasted)
				require.NoError(t, err, pasted)
				assert.True(t, key.PublicKey.Equal(got), pasted)
			}
		}
	}
}

func TestUnfitPublicKeyIsRefusedWithItsFix(t *testing.T) {
	key := newECKey(t)
	good, private := pemOf(key), armour("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(key)))
	for text, fix := range map[string]string{
		private:        "a private key",
		good + private: "a private key",
		strings.ReplaceAll(private, "PRIVATE", "PUBLIC"): "whole PEM",
		good + good:    "one key",
		good[:100]:     "whole PEM",
		"/keys/public": "not its path",
		pemOf(must(rsa.GenerateKey(rand.Reader, 1024))):              "2048 bits",
		pemOf(must(ecdsa.GenerateKey(elliptic.P224(), rand.Reader))): "P-256",
	} {
		_, err := ParsePublicKey(text)
		assert.ErrorContains(t, err, fix)
	}
}

func TestPublicKeyAdmitsTheAlgorithmsOfItsTypeOnly(t *testing.T) {
	signers := map[jwt.SigningMethod]crypto.Signer{
		jwt.SigningMethodPS256: must(rsa.GenerateKey(rand.Reader, minRSABits)),
		jwt.SigningMethodES256: newECKey(t),
		jwt.SigningMethodES384: must(ecdsa.GenerateKey(elliptic.P384(), rand.Reader)),
		jwt.SigningMethodES512: must(ecdsa.GenerateKey(elliptic.P521(), rand.Reader)),
		jwt.SigningMethodEdDSA: ed25519.NewKeyFromSeed([]byte(testSecret)),
	}
	claims := jwt.MapClaims{"sub": "learner-1"}
	for trusted, key := range signers {
		v := NewVerifier(Config{PublicKey: must(ParsePublicKey(pemOf(key)))}, time.Now)
		for method, signer := range signers {
			_, err := v.Verify(sign(t, method, signer, "", claims))
			assert.Equal(t, method == trusted, err == nil, "%s by a key for %s", method.Alg(), trusted.Alg())
		}
		for _, secret := range []string{pemOf(key), ""} {
			_, err := v.Verify(sign(t, jwt.SigningMethodHS256, []byte(secret), "", claims))
			assert.ErrorContains(t, err, "not signed")
		}
	}
}
