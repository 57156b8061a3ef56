package auth

import (
	"cmp"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	spec "github.com/sekali-dev/sekali/api"
	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim/whatsappsim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/staffkey"
)

// callers are the columns of answers.
var callers = [...]string{"no token", "learner", "service", "support", "finance", "admin"}

// answers is each route's status for each caller, taken from the API's description.
// The enrollment is another learner's, the course exists, and no other record does.
// A request has no body, key or query, so a route that needs them admits with a 400,
// a 415 or a 422. No token stands in for a webhook's proof.
var answers = map[string][len(callers)]int{
	"POST /api/enrollments":                     {401, 415, 415, 415, 415, 415},
	"GET /api/enrollments":                      {401, 200, 200, 200, 200, 200},
	"GET /api/enrollments/{id}":                 {401, 404, 404, 200, 200, 200},
	"POST /api/enrollments/{id}/cancel":         {401, 404, 404, 409, 403, 409},
	"POST /api/enrollments/{id}/recheck":        {401, 404, 404, 200, 403, 200},
	"POST /api/enrollments/{id}/refunds":        {401, 403, 403, 403, 400, 400},
	"POST /api/enrollments/{id}/end-access":     {401, 403, 403, 400, 403, 400},
	"POST /api/enrollments/{id}/move-access":    {401, 403, 403, 400, 403, 400},
	"POST /api/enrollments/{id}/resolve":        {401, 403, 403, 400, 400, 400},
	"GET /api/wallet":                           {401, 200, 200, 200, 200, 200},
	"GET /api/wallet/entries":                   {401, 200, 200, 200, 200, 200},
	"POST /api/wallets/{account}/credits":       {401, 403, 403, 403, 400, 400},
	"POST /api/wallets/{account}/debits":        {401, 403, 403, 403, 400, 400},
	"GET /api/wallets":                          {401, 403, 403, 422, 422, 422},
	"GET /api/wallets/{account}":                {401, 403, 403, 404, 404, 404},
	"GET /api/wallets/{account}/entries":        {401, 403, 403, 404, 404, 404},
	"POST /api/transfers":                       {401, 400, 400, 400, 400, 400},
	"POST /api/vouchers":                        {401, 403, 403, 403, 403, 400},
	"POST /api/vouchers/bulk":                   {401, 403, 403, 403, 403, 400},
	"GET /api/vouchers":                         {401, 403, 403, 403, 403, 200},
	"GET /api/vouchers/{code}":                  {401, 403, 403, 403, 403, 404},
	"POST /api/vouchers/{code}/withdraw":        {401, 403, 403, 403, 403, 404},
	"POST /api/notifications":                   {401, 403, 403, 400, 403, 400},
	"GET /api/notifications":                    {401, 403, 403, 200, 403, 200},
	"GET /api/notifications/{id}":               {401, 403, 403, 404, 403, 404},
	"POST /api/notifications/{id}/redeliver":    {401, 403, 403, 400, 403, 400},
	"POST /api/notifications/{id}/resolve":      {401, 403, 403, 400, 403, 400},
	"GET /api/reports/movements.csv":            {401, 403, 403, 403, 200, 200},
	"GET /api/reports/movements.xlsx":           {401, 403, 403, 403, 200, 200},
	"GET /api/reports/summary":                  {401, 403, 403, 403, 422, 422},
	"POST /api/reconciliations":                 {401, 403, 403, 403, 422, 422},
	"GET /api/reconciliations":                  {401, 403, 403, 403, 200, 200},
	"GET /api/reconciliations/{id}":             {401, 403, 403, 403, 404, 404},
	"GET /api/reconciliations/{id}/differences": {401, 403, 403, 403, 404, 404},
	"GET /api/differences":                      {401, 403, 403, 403, 200, 200},
	"GET /api/differences/{id}":                 {401, 403, 403, 403, 404, 404},
	"POST /api/differences/{id}/close":          {401, 403, 403, 403, 400, 400},
	"POST /api/differences/{id}/link":           {401, 403, 403, 403, 400, 400},
	"POST /api/notifications/redeliver":         {401, 403, 400, 400, 403, 400},
	"GET /api/access":                           {401, 403, 200, 200, 200, 200},
	"POST /api/imports":                         {401, 403, 403, 403, 403, 422},
	"GET /api/imports":                          {401, 403, 403, 403, 403, 200},
	"GET /api/imports/{id}":                     {401, 403, 403, 403, 403, 404},
	"POST /api/keys":                            {401, 403, 403, 403, 403, 415},
	"GET /api/keys":                             {401, 403, 403, 403, 403, 200},
	"POST /api/keys/{name}/revoke":              {401, 403, 403, 403, 403, 404},
	"GET /api/learners/{id}/export":             {401, 404, 404, 404, 404, 200},
	"POST /api/learners/{id}/erase":             {401, 403, 403, 403, 403, 400},
	"GET /api/courses":                          {200, 200, 200, 200, 200, 200},
	"GET /api/courses/{id}":                     {200, 200, 200, 200, 200, 200},
	"PUT /api/courses/{id}":                     {401, 403, 403, 403, 403, 415},
	"PATCH /api/courses/{id}":                   {401, 403, 403, 403, 403, 415},
	"POST /api/courses/{id}/offline-payments":   {401, 403, 403, 403, 400, 400},
	"GET /api/courses/{id}/quote":               {401, 200, 200, 200, 200, 200},
	"GET /api/courses/{id}/access":              {401, 200, 200, 200, 200, 200},
	"POST /api/courses/{id}/grants":             {401, 403, 403, 400, 403, 400},
	"POST /webhooks/{provider}":                 {404, 404, 404, 404, 404, 404},
	"POST /webhooks/whatsapp":                   {401, 401, 401, 401, 401, 401},
	"GET /webhooks/whatsapp":                    {403, 403, 403, 403, 403, 403},
	"GET /healthz":                              {200, 200, 200, 200, 200, 200},
	"GET /readyz":                               {200, 200, 200, 200, 200, 200},
	"GET /openapi.yaml":                         {200, 200, 200, 200, 200, 200},
	"GET /docs":                                 {200, 200, 200, 200, 200, 200},
	"GET /docs/*":                               {200, 200, 200, 200, 200, 200},
}

// keyAnswers is where a key, whatever its role, differs from a token of that role.
var keyAnswers = map[string]int{
	"POST /api/enrollments":        403,
	"POST /api/transfers":          403,
	"GET /api/wallet":              403,
	"GET /api/wallet/entries":      403,
	"GET /api/courses/{id}/access": 422,
}

// servedRoutes names the API's routes as answers does. HEAD goes under GET. The
// console's have a table of their own, in its tests.
func servedRoutes(t *testing.T, api *testkit.Instance) []string {
	router, ok := api.App.Handler.(*echo.Echo)
	require.True(t, ok, "the handler is not the router")
	parameter, routes := regexp.MustCompile(`:(\w+)`), map[string]bool{}
	for _, r := range router.Routes() {
		if r.Path == "/console" || strings.HasPrefix(r.Path, "/console/") {
			continue
		}
		routes[strings.Replace(r.Method, http.MethodHead, http.MethodGet, 1)+" "+parameter.ReplaceAllString(r.Path, "{$1}")] = true
	}
	return slices.Collect(maps.Keys(routes))
}

func describedRoutes(t *testing.T) (routes []string) {
	document, err := openapi3.NewLoader().LoadFromData(spec.OpenAPI)
	require.NoError(t, err)
	for path, item := range document.Paths.Map() {
		for method := range item.Operations() {
			routes = append(routes, method+" "+path)
		}
	}
	return routes
}

func TestEveryRouteWithEveryRole(t *testing.T) {
	t.Parallel()
	whatsApp := whatsappsim.New(time.Now)
	meta := httptest.NewServer(whatsApp)
	t.Cleanup(meta.Close)
	var options []testkit.Option
	for name, value := range whatsApp.Settings(meta.URL) {
		options = append(options, testkit.Setting(name, value))
	}
	_, api := testkit.StartSelling(t, options...)
	listed, described := slices.Collect(maps.Keys(answers)), describedRoutes(t)
	assert.ElementsMatch(t, listed, servedRoutes(t, api), "the table (A) and the server's routes (B) differ")
	assert.ElementsMatch(t, listed, append(described, "GET /openapi.yaml", "GET /docs", "GET /docs/*"), "the table (A) and openapi.yaml (B) differ")

	owned := api.As("owner-1").Enroll(testkit.Order()).Paid(t)
	fill := strings.NewReplacer(
		"enrollments/{id}", "enrollments/"+owned.ID, "courses/{id}", "courses/"+testkit.CourseID, "{id}", testkit.SampleKey,
		"{account}", "1234567890", "{code}", "HEMAT50", "{name}", "platform", "{provider}", "midtrans", "*", "swagger-ui.css",
	)
	check := func(name string, user testkit.User, column int, exceptions map[string]int) {
		// The usual client would fail a request that openapi.yaml does not describe.
		unchecked := user
		unchecked.Client = &sekali.Client{Server: user.Server, Client: http.DefaultClient, RequestEditors: user.RequestEditors}

		for route, row := range answers {
			want := cmp.Or(exceptions[route], row[column])
			method, path, _ := strings.Cut(fill.Replace(route), " ")
			sender := unchecked
			if slices.Contains(described, route) {
				sender = user
			}
			reply := sender.Send(method, path, "")
			assert.Equal(t, want, reply.Status, "%s by %s: %.200s", route, name, reply)
			if method == http.MethodGet {
				assert.Equal(t, want, unchecked.Send(http.MethodHead, path, "").Status, "HEAD for %s by %s", route, name)
			}
		}
	}
	check(callers[0], api.WithToken(""), 0, nil)
	for column := 1; column < len(callers); column++ {
		role := callers[column]
		check(role, api.As(role+"-1", role), column, nil)
		if role != "learner" {
			_, key, err := api.App.Keys.Create(t.Context(), staffkey.Request{Name: role, Roles: []string{role}})
			require.NoError(t, err)
			check("a key of "+role, api.WithToken(key), column, keyAnswers)
		}
	}
}

func TestEachRoleSeesAndDoesOnlyItsOwnPart(t *testing.T) {
	t.Parallel()
	_, api := testkit.StartSelling(t)
	owned := api.As("learner-1").Enroll(testkit.Order()).Paid(t)
	const ok, forbidden, hidden = http.StatusOK, http.StatusForbidden, http.StatusNotFound

	for role, want := range map[string]struct{ read, list, access, sell int }{
		"teacher": {hidden, forbidden, forbidden, forbidden},
		"service": {hidden, forbidden, ok, forbidden},
		"support": {ok, ok, ok, forbidden},
		"finance": {ok, ok, ok, forbidden},
		"admin":   {ok, ok, ok, ok},
	} {
		t.Run(role, func(t *testing.T) {
			user, ctx := api.As("user-1", role), t.Context()
			assert.Equal(t, want.read, user.Enrollment(owned.ID).Status)
			assert.Equal(t, want.read == ok, len(user.List(t, sekali.ListEnrollmentsParams{}).Data) == 1)
			assert.Equal(t, want.list, testkit.Read(user.ListEnrollments(ctx, &sekali.ListEnrollmentsParams{LearnerID: &owned.LearnerID})).Status)
			assert.Equal(t, want.sell, testkit.Read(user.PutCourse(ctx, testkit.CourseID, testkit.Terms())).Status)

			access := testkit.Read(user.GetAccess(ctx, testkit.CourseID, &sekali.GetAccessParams{LearnerID: &owned.LearnerID}))
			assert.Equal(t, want.access == ok, testkit.Expect[sekali.Access](t, access, want.access).Access)
			assert.False(t, user.HasAccess(t), "a role is no enrollment")
		})
	}
}

func TestAnotherLearnersEnrollmentLooksLikeNone(t *testing.T) {
	t.Parallel()
	_, api := testkit.StartSelling(t)
	owner, stranger := api.As("learner-1"), api.As("learner-2")
	owned := owner.Enroll(testkit.Order()).Paid(t)

	assert.Equal(t, owned, testkit.OK[sekali.Enrollment](t, owner.Enrollment(owned.ID)))
	assert.Equal(t,
		stranger.Enrollment(testkit.SampleKey).Refused(t, http.StatusNotFound, "not_found").Detail,
		stranger.Enrollment(owned.ID).Refused(t, http.StatusNotFound, "not_found").Detail)
}

func TestOnlyAValidTokenEnrolls(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	later := w.Clock.Now().Add(time.Hour)
	otherSecret, otherIssuer, otherAudience := testkit.Tokens, testkit.Tokens, testkit.Tokens
	otherSecret.Secret += "x"
	otherIssuer.Issuer, otherAudience.Audience = "elsewhere", "another-api"

	for name, bearer := range map[string]string{
		"none":           "",
		"not a JWT":      "learner-1",
		"expired":        testkit.Tokens.Mint("learner-1", w.Clock.Now().Add(-time.Hour)),
		"no subject":     testkit.Tokens.Mint("", later),
		"other secret":   otherSecret.Mint("learner-1", later),
		"other issuer":   otherIssuer.Mint("learner-1", later),
		"other audience": otherAudience.Mint("learner-1", later),
	} {
		t.Run(name, func(t *testing.T) {
			problem := api.WithToken(bearer).Enroll(testkit.Order()).Refused(t, http.StatusUnauthorized, "unauthenticated")
			assert.Equal(t, sekali.RetrySameKey, problem.Retry)
		})
	}
	assert.Empty(t, w.Records())
}

func TestRateLimitStopsOneUserAndKeepsTheKey(t *testing.T) {
	t.Parallel()
	_, api := testkit.StartSelling(t, testkit.Setting("SEKALI_RATE_LIMIT", "1"))
	eager, order := api.As("learner-1"), testkit.Order()

	replies := testkit.Race(32, func(int) testkit.Reply { return eager.Enroll(order) })

	limited := slices.IndexFunc(replies, func(r testkit.Reply) bool { return r.Status == http.StatusTooManyRequests })
	require.NotEqual(t, -1, limited, "nothing was limited")
	assert.Equal(t, sekali.RetrySameKey, replies[limited].Refused(t, http.StatusTooManyRequests, "rate_limited").Retry)
	api.As("learner-2").Enroll(testkit.Order()).Paid(t)
}
