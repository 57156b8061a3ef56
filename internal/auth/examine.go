package auth

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/sekali-dev/sekali/internal/gateway"
)

// Examine checks that each source has a key to verify tokens with. Only a token
// could show that the issuer, the audience and the roles claim are right.
func (c Config) Examine(ctx context.Context) (findings []gateway.Finding) {
	if c.Secret != "" {
		findings = append(findings, gateway.Finding{Subject: "secret", Detail: "long enough for HS256; whether your issuer signs with it is not checked"})
	}
	if c.PublicKey != nil {
		detail := fmt.Sprintf("verifies %s; whether your issuer signs with it is not checked", strings.Join(algorithmsOf(c.PublicKey), ", "))
		findings = append(findings, gateway.Finding{Subject: "public key", Detail: detail})
	}
	if c.JWKSURL != "" {
		findings = append(findings, examineKeys(ctx, c.JWKSURL))
	}
	return findings
}

func examineKeys(ctx context.Context, url string) gateway.Finding {
	finding := gateway.Finding{Subject: "keys"}
	switch keys, unreadable, err := fetchKeys(ctx, url); {
	case err != nil:
		// The error quotes the URL, whose query may hold a secret.
		finding.Err = fmt.Errorf("no key set came within %s: set SEKALI_JWT_JWKS_URL to the jwks_uri in your identity provider's /.well-known/openid-configuration, and see that this host can reach it", keysFetchTimeout)
	case len(keys) == 0:
		finding.Err = errors.New("the reply has no public signing key that can be read: set SEKALI_JWT_JWKS_URL to your identity provider's jwks_uri, or SEKALI_JWT_SECRET in its place if tokens are signed with HS256")
	default:
		finding.Detail = fmt.Sprintf("the JWKS has %d to verify with, and %d that cannot be read; the issuer and the audience are not checked", len(keys), unreadable)
	}
	return finding
}
