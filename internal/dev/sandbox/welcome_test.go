package sandbox

import (
	"net"
	"regexp"
	"strings"
	"testing"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/dev/token"
)

func TestTheWelcomeLinksToTheConsoleUnlessItIsOff(t *testing.T) {
	issuer := token.Issuer{Secret: strings.Repeat("s", 52)}
	welcomed := func(console string) string {
		var out strings.Builder
		opts := Options{Out: &out, Environ: map[string]string{"SEKALI_CONSOLE": console}}
		require.NoError(t, welcome(opts, &net.TCPAddr{IP: net.IPv4zero, Port: 8080}, issuer, sampleCourses[0], nil))
		require.Regexp(t, welcomePattern, out.String())
		return out.String()
	}
	link := regexp.MustCompile(`(?m)^Console, signed in as the admin: http://127\.0\.0\.1:8080/console/sign-in#token=(\S+)$`).FindStringSubmatch(welcomed(""))
	require.NotNil(t, link)
	claims := jwt.MapClaims{}
	_, err := jwt.ParseWithClaims(link[1], claims, func(*jwt.Token) (any, error) { return []byte(issuer.Secret), nil })
	require.NoError(t, err)
	require.Equal(t, []any{"admin"}, claims["roles"])

	require.NotContains(t, welcomed("OFF"), "/console")
}
