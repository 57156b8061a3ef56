package auth

import (
	"context"
	"errors"
	"fmt"

	"github.com/MicahParks/jwkset"

	"github.com/sekali-dev/sekali/internal/gateway"
)

// Examine checks that there is a key to verify tokens with. Only a token could show
// that the issuer, the audience and the roles claim are right.
func (c Config) Examine(ctx context.Context) []gateway.Finding {
	if c.JWKSURL == "" {
		return []gateway.Finding{{Subject: "secret", Detail: "long enough for HS256; whether your issuer signs with it is not checked"}}
	}
	finding := gateway.Finding{Subject: "keys"}
	switch n, err := countSigningKeys(ctx, c.JWKSURL); {
	case err != nil:
		// The library's error quotes the URL, whose query may hold a secret.
		finding.Err = fmt.Errorf("no key set came within %s: set SEKALI_JWT_JWKS_URL to the jwks_uri in your identity provider's /.well-known/openid-configuration, and see that this host can reach it", keysFetchTimeout)
	case n == 0:
		finding.Err = errors.New("the reply has no public signing key: set SEKALI_JWT_JWKS_URL to your identity provider's jwks_uri, or SEKALI_JWT_SECRET in its place if tokens are signed with HS256")
	default:
		finding.Detail = fmt.Sprintf("the JWKS has %d to verify with; the issuer and the audience are not checked", n)
	}
	return []gateway.Finding{finding}
}

func countSigningKeys(ctx context.Context, url string) (n int, err error) {
	set, err := fetchKeys(url)
	if err != nil {
		return 0, err
	}
	keys, err := set.Storage().KeyReadAll(ctx)
	for _, key := range keys {
		if m := key.Marshal(); m.KTY != jwkset.KtyOct && m.USE != jwkset.UseEnc {
			n++
		}
	}
	return n, err
}
