package auth

import (
	"encoding/json"
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

const (
	hostedIssuer = "https://id.example.com/"
	someUUID     = "019c9d23-9763-7303-9bdb-3a0a6bf01f90"
	accessPath   = "/api/courses/" + testkit.CourseID + "/access?learner_id=somebody-else"
)

func hostedSettings(t *testing.T, audience, rolesClaim string) settings {
	return settings{"JWKS_URL": serveKeySet(t), "JWKS_ISSUER": hostedIssuer, "JWKS_AUDIENCE": audience, "ROLES_CLAIM": rolesClaim}
}

// requireRefused wants the cause in the reply and in the log, and the token in neither.
func requireRefused(t *testing.T, w *testkit.World, api *testkit.Instance, token, cause string) {
	t.Helper()
	reply := api.WithToken(token).Enroll(testkit.Order())
	reply.Refused(t, http.StatusUnauthorized, "unauthenticated")
	require.Contains(t, string(reply.Body), cause)
	// The line is written before a reply this short is flushed.
	require.Regexp(t, `"request_id":"`+reply.Header.Get("X-Request-Id")+`".*"reason":"[^"]*`+cause, w.Log())
	require.NotContains(t, w.Log()+string(reply.Body), strings.Split(token, ".")[1])
}

func TestEachProvidersUsersBuyBySettingsAlone(t *testing.T) {
	t.Parallel()
	hosted := func(claims object) string {
		return byKeySet().sign(t, object{"iss": hostedIssuer, "sub": someUUID}, claims)
	}
	for name, c := range map[string]struct {
		settings       settings
		token, learner string
		staff          bool
	}{
		"Passport, whose scope admin is no role": {passportSettings(t, "*"), byPassport().sign(t, passportClaims("3", "75")), "75", false},
		"Passport with aud as a list":            {passportSettings(t, "2,3"), byPassport().sign(t, passportClaims([]string{"3"}, "75")), "75", false},
		"Passport 13":                            {passportSettings(t, someUUID), byPassport().sign(t, passportClaims(someUUID, "75")), "75", false},
		"Passport's user 3 at its client 3":      {passportSettings(t, "2,3"), byPassport().sign(t, passportClaims("3", "3")), "3", false},
		"jwt-auth": {settings{"SECRET_ISSUER": "*", "SECRET_AUDIENCE": "*"}, bySecret.sign(t, object{
			"iss": "https://shop.example.com/api/login", "jti": "Ab3", "sub": json.Number("9007199254740993"), "prv": "23bd5c89",
		}), "9007199254740993", false},
		"Cognito's access token": {hostedSettings(t, "web,mobile", "cognito:groups"), hosted(object{
			"client_id": "mobile", "token_use": "access", "scope": "openid", "username": "learner-1", "cognito:groups": []string{"support"},
		}), someUUID, true},
		"Cognito's id token": {hostedSettings(t, "web,mobile", "cognito:groups"), hosted(object{
			"aud": "web", "token_use": "id", "cognito:username": "learner-1",
		}), someUUID, false},
		"Auth0": {hostedSettings(t, "https://api.example.com", "https://example.com/roles"), hosted(object{
			"sub": "auth0|64f1", "aud": []string{"https://api.example.com", hostedIssuer + "userinfo"}, "azp": "web",
			"https://example.com/roles": []string{"finance"},
		}), "auth0|64f1", true},
		"Keycloak": {hostedSettings(t, "sekali", "realm_access.roles"), hosted(object{
			"aud": []string{"sekali", "account"}, "azp": "web", "preferred_username": "learner-1",
			"realm_access": object{"roles": []string{"offline_access", "admin"}},
		}), someUUID, true},
		"Supabase, whose users write user_metadata": {hostedSettings(t, "authenticated", "app_metadata.roles"), hosted(object{
			"aud": "authenticated", "role": "authenticated", "is_anonymous": false,
			"app_metadata": object{"provider": "email"}, "user_metadata": object{"roles": []string{"admin"}},
		}), someUUID, false},
		"Firebase": {hostedSettings(t, "project-1", "role"), hosted(object{
			"sub": "Zx81bQ", "aud": "project-1", "role": "support", "firebase": object{"sign_in_provider": "password"},
		}), "Zx81bQ", true},
		"a role of another name": {settings{"ROLE_MAP": "admin=admin,Admin=admin"}, bySecret.sign(t, object{
			"iss": testkit.Tokens.Issuer, "aud": testkit.Tokens.Audience, "sub": "1", "roles": []string{"Admin"},
		}), "1", true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c.settings["REFUSE_ANONYMOUS"] = "on"
			w, _ := testkit.StartSelling(t)
			user := w.Start(trusting(c.settings)...).WithToken(c.token)
			assert.Equal(t, c.learner, user.Enroll(testkit.Order()).Paid(t).LearnerID)
			assert.Equal(t, map[bool]int{true: http.StatusOK, false: http.StatusForbidden}[c.staff], user.Send(http.MethodGet, accessPath, "").Status)
		})
	}
}

func TestThreeSourcesShareLearnersAndNothingElse(t *testing.T) {
	t.Parallel()
	all := hostedSettings(t, "web", "roles")
	maps.Copy(all, passportSettings(t, "3"))
	w, api := testkit.StartSelling(t, trusting(all)...)
	passport, hosted := passportClaims("3", "75"), object{"iss": hostedIssuer, "aud": "web", "sub": 75}
	api.WithToken(byPassport().sign(t, passport)).Enroll(testkit.Order()).Paid(t)
	assert.True(t, api.WithToken(byKeySet().sign(t, hosted)).HasAccess(t))
	assert.True(t, api.As("75").HasAccess(t))

	cognito := object{"aud": nil, "token_use": "access", "client_id": "another"}
	for token, cause := range map[string]string{
		signer{jwt.SigningMethodHS256, []byte(passportPEM(t)), ""}.sign(t, passport):            "not signed",
		signer{jwt.SigningMethodHS256, []byte(all["PUBLIC_KEY"]), ""}.sign(t, passport):         "not signed",
		signer{jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, ""}.sign(t, passport):   "not signed",
		signer{jwt.SigningMethodRS256, newRSAKey(), "current"}.sign(t, hosted):                  "not signed",
		byPassport().sign(t, passportClaims("4", "75")):                                         "another audience",
		byPassport().sign(t, passport, object{"exp": 1.5}):                                      "expired",
		byPassport().sign(t, hosted):                                                            "another audience",
		byKeySet().sign(t, passport):                                                            "no issuer",
		bySecret.sign(t, hosted):                                                                "another issuer",
		byKeySet().sign(t, hosted, cognito):                                                     "another audience",
		byKeySet().sign(t, hosted, cognito, object{"aud": "another-api", "client_id": "web"}):   "another audience",
		byKeySet().sign(t, hosted, cognito, object{"token_use": nil, "client_id": "web"}):       "no audience",
		byKeySet().sign(t, hosted, object{"sub": "key:platform", "roles": []string{"service"}}): "kept for keys",
	} {
		requireRefused(t, w, api, token, cause)
	}
}

func TestMachineKeepsItsRolesAndIsNoLearner(t *testing.T) {
	t.Parallel()
	all := hostedSettings(t, "sekali", "roles")
	maps.Copy(all, passportSettings(t, "*"))
	w, api := testkit.StartSelling(t, trusting(all)...)
	for name, machine := range map[string]object{
		"Auth0":       {"sub": "m2m@clients", "azp": "m2m", "gty": "client-credentials"},
		"Keycloak":    {"sub": someUUID, "azp": "m2m", "client_id": "m2m", "preferred_username": "service-account-m2m"},
		"Cognito":     {"sub": "sekali", "aud": nil, "client_id": "sekali", "token_use": "access"},
		"Passport 13": passportClaims(someUUID, someUUID),
	} {
		by, base := byKeySet(), object{"iss": hostedIssuer, "aud": "sekali"}
		if name == "Passport 13" {
			by, base = byPassport(), nil
		}
		requireRefused(t, w, api, by.sign(t, base, machine), "has no role")
		service := api.WithToken(by.sign(t, base, machine, object{"roles": "service"}))
		assert.Equal(t, http.StatusOK, service.Send(http.MethodGet, accessPath, "").Status, name)
		service.Enroll(testkit.Order()).Refused(t, http.StatusForbidden, "forbidden")
	}
	requireRefused(t, w, api, byPassport().sign(t, passportClaims("3", "")), "a machine is no learner")
	requireRefused(t, w, api, byPassport().sign(t, passportClaims("3", "3")), "may be a machine's")

	supabase := w.Start(trusting(settings{"SECRET_ISSUER": "*", "SECRET_AUDIENCE": "*"})...)
	for _, role := range []string{"anon", "service_role"} {
		requireRefused(t, w, supabase, bySecret.sign(t, object{"iss": "supabase", "ref": "project-1", "role": role}), "names no user")
	}
	assert.Empty(t, w.Records())
}

func TestAnonymousUsersBuyUntilTheyAreRefused(t *testing.T) {
	t.Parallel()
	w, open := testkit.StartSelling(t)
	closed := w.Start(trusting(settings{"REFUSE_ANONYMOUS": "on"})...)
	for _, guest := range []object{
		{"sub": "Zx81bQ", "provider_id": "anonymous", "firebase": object{"identities": object{}, "sign_in_provider": "anonymous"}},
		{"sub": someUUID, "role": "authenticated", "email": "", "is_anonymous": true},
	} {
		token := bySecret.sign(t, object{"iss": testkit.Tokens.Issuer, "aud": testkit.Tokens.Audience}, guest)
		open.WithToken(token).Enroll(testkit.Order()).Paid(t)
		requireRefused(t, w, closed, token, "anonymous")
	}
}

func TestScopesCannotBeMadeRolesBesideAPublicKey(t *testing.T) {
	t.Parallel()
	w := testkit.New(t)
	for _, claim := range []string{"scopes", "scope"} {
		released := trusting(settings{"ROLES_CLAIM": claim})
		w.Start(released...)
		_, err := w.TryStart(append(released, trusting(passportSettings(t, "3"))...)...)
		assert.ErrorContains(t, err, "SEKALI_JWT_ROLES_CLAIM")
	}
}
