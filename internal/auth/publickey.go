package auth

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// minRSABits is RFC 7518's least.
const minRSABits = 2048

// wrapping is all of a pasted PEM that is not base64. encoding/pem needs the line
// ends that an env file turns into \n or spaces, and Docker's keeps the quotes.
var wrapping = regexp.MustCompile(`-----[A-Z0-9 ]+-----|\\+[rn]|[\s"']`)

// ParsePublicKey reads a PKIX or PKCS #1 public key, or a certificate's. Its error
// completes a sentence that begins with the setting's name, and never quotes the text.
func ParsePublicKey(text string) (crypto.PublicKey, error) {
	switch {
	case strings.Contains(text, "PRIVATE KEY"):
		return nil, errors.New("holds a private key, which must stay with the issuer: give the output of openssl pkey -pubout")
	case strings.Count(text, "-----BEGIN") > 1:
		return nil, errors.New("must hold one key or certificate, not a chain or a list")
	}
	// Tools print a certificate's subject above it.
	text = text[max(0, strings.Index(text, "-----BEGIN")):]
	der, err := base64.StdEncoding.DecodeString(wrapping.ReplaceAllString(text, ""))
	key := publicKeyIn(der)
	if err != nil || key == nil {
		return nil, errors.New("must be a whole PEM public key or certificate: the file's contents, not its path")
	}
	if short, ok := key.(*rsa.PublicKey); ok && short.N.BitLen() < minRSABits {
		return nil, fmt.Errorf("must have at least %d bits, or tokens could be forged", minRSABits)
	}
	if algorithmsOf(key) == nil {
		return nil, errors.New("must be an RSA, P-256, P-384, P-521 or Ed25519 key")
	}
	return key, nil
}

func publicKeyIn(der []byte) crypto.PublicKey {
	if key, err := x509.ParsePKIXPublicKey(der); err == nil {
		return key
	}
	if key, err := x509.ParsePKCS1PublicKey(der); err == nil {
		return key
	}
	if certificate, err := x509.ParseCertificate(der); err == nil {
		return certificate.PublicKey
	}
	return nil
}

// algorithmsOf is nil for a key that signs no JWT.
func algorithmsOf(key crypto.PublicKey) []string {
	switch key := key.(type) {
	case *rsa.PublicKey:
		return rsaAlgorithms
	case *ecdsa.PublicKey:
		return map[string][]string{"P-256": {"ES256"}, "P-384": {"ES384"}, "P-521": {"ES512"}}[key.Params().Name]
	case ed25519.PublicKey:
		return []string{"EdDSA"}
	}
	return nil
}
