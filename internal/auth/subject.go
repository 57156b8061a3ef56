package auth

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/golang-jwt/jwt/v5"
)

// maxSubjectBytes is OpenID Connect's limit for sub.
const maxSubjectBytes = 255

// subjectOf reads a numeric sub as its digits. Any other way to write a number is
// refused: 1e3 comes from a float, which may have been rounded on the way.
func subjectOf(claims jwt.MapClaims) (string, error) {
	id, _ := claims["sub"].(string)
	if number, ok := claims["sub"].(json.Number); ok {
		if id = number.String(); !isDigits(id) {
			return "", refuse("has a numeric sub with a sign, a fraction or an exponent")
		}
	}
	switch {
	case id == "":
		// So are Passport's client credentials until version 13, and Supabase's API keys.
		return "", refuse("names no user (sub), and a machine is no learner")
	case len(id) > maxSubjectBytes || strings.ContainsFunc(id, unicode.IsControl):
		return "", refuse(fmt.Sprintf("has a sub of over %d bytes, or with control characters", maxSubjectBytes))
	case IsKey(id):
		return "", refuse("has a sub that begins with " + KeyActor + ", which is kept for keys")
	}
	return id, nil
}

func isDigits(text string) bool { return strings.Trim(text, "0123456789") == "" }

// isMachine recognises a token from the client credentials grant. No claim is
// standard for that, so each provider's mark is looked for.
func isMachine(claims jwt.MapClaims, id string, expected Expected) (bool, error) {
	if _, passport := claims["scopes"]; passport && slices.Contains(audiencesOf(claims), id) {
		// Passport 13 gives a machine its client's id. With integer ids that is also the
		// token of user 3 at client 3. Passport asks its database whether the client has
		// that grant. We have only the operator's list of the clients that people use.
		if isDigits(id) && !expected.accepts(id) {
			return false, refuse("has its client's id as its sub, so it may be a machine's, and this server does not list that client as an audience")
		}
		return !isDigits(id), nil
	}
	username, _ := claims["preferred_username"].(string)
	auth0 := strings.HasSuffix(id, "@clients")
	keycloak := strings.HasPrefix(username, "service-account-")
	// Cognito's mark is the one that RFC 9068 advises.
	cognito := claims["client_id"] == id
	return auth0 || keycloak || cognito, nil
}

// isAnonymous recognises the guests of Supabase and Firebase.
func isAnonymous(claims jwt.MapClaims) bool {
	return claims["is_anonymous"] == true || claimAt(claims, "firebase.sign_in_provider") == "anonymous"
}
