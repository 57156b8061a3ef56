package auth

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/MicahParks/jwkset"
)

const (
	keysFetchTimeout = 3 * time.Second
	maxKeySetBytes   = 1 << 20
)

// fetchKeys returns a JWKS's public signing keys. It reads them one by one because
// jwkset's own client gives up on the whole set at the first that it cannot read.
func fetchKeys(ctx context.Context, url string) (keys []jwkset.JWK, unreadable int, err error) {
	ctx, cancel := context.WithTimeout(ctx, keysFetchTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, 0, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, 0, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, 0, fmt.Errorf("status %d", response.StatusCode)
	}
	var set struct{ Keys []json.RawMessage }
	if err := json.NewDecoder(io.LimitReader(response.Body, maxKeySetBytes)).Decode(&set); err != nil {
		return nil, 0, fmt.Errorf("read the reply: %w", err)
	}
	for _, text := range set.Keys {
		key, err := readKey(text)
		if err != nil {
			unreadable++
		} else if key.Marshal().USE != jwkset.UseEnc {
			// Keycloak publishes its encryption key in the same set.
			keys = append(keys, key)
		}
	}
	return keys, unreadable, nil
}

func readKey(text []byte) (jwkset.JWK, error) {
	var key jwkset.JWKMarshal
	if err := json.Unmarshal(text, &key); err != nil {
		return jwkset.JWK{}, err
	}
	// Trust comes from the URL, so a certificate adds nothing. An old Auth0 tenant's
	// thumbprint is in hex, and would cost it the key that it signs with.
	key.X5C, key.X5T, key.X5TS256, key.X5U = nil, "", "", ""
	// Without the option for private keys, a symmetric one is an error.
	return jwkset.NewJWKFromMarshal(key, jwkset.JWKMarshalOptions{}, jwkset.JWKValidateOptions{})
}
