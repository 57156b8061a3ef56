package httpapi

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/labstack/echo/v4"
	"golang.org/x/sync/semaphore"
)

// route is one row of the API.
type route struct {
	method, path string
	// who may call it. The zero value admits only admins.
	who roles
	// others, if set, is who may call it about another learner's record.
	others roles
	handle func(*call) error
	// query lists the parameters that the route takes. Any other is refused.
	query []string
	// anyQuery ignores other parameters, for callers whose URLs are not ours to shape.
	anyQuery bool
	// callsGateway adds the time for a provider's calls to the route's time limit.
	callsGateway bool
	// strangers is where an open route counts callers that it does not know. A probe has
	// none: a busy instance is still alive and ready, and must not be restarted.
	strangers *semaphore.Weighted
	// showsMore marks an open route that looks at a token if there is one.
	showsMore bool
	// maxBody, on an open route, has the body read before the handler runs.
	maxBody int64
}

func (s *server) routes() []route {
	const get, post, put, patch = http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch
	docs := docsPage()
	return []route{
		{method: post, path: "/api/enrollments", who: learner, handle: s.enrollLearner, callsGateway: true},
		{method: get, path: "/api/enrollments", who: anyRole, handle: s.listEnrollments, query: searchParameters},
		{method: get, path: "/api/enrollments/:id", who: anyRole, handle: s.getEnrollment},
		{method: post, path: "/api/enrollments/:id/cancel", who: anyRole, others: support, handle: s.cancelEnrollment, callsGateway: true},
		{method: post, path: "/api/enrollments/:id/recheck", who: anyRole, others: support, handle: s.recheckEnrollment, callsGateway: true},
		{method: post, path: "/api/enrollments/:id/refunds", who: finance, handle: s.refundEnrollment, callsGateway: true},

		{method: get, path: "/api/wallet", who: learner, handle: s.getWallet},
		{method: get, path: "/api/wallet/entries", who: learner, handle: s.listWalletEntries, query: []string{"limit", "cursor"}},
		{method: get, path: "/api/wallets", who: staff, handle: s.findWallets, query: []string{"learner_id"}},
		{method: get, path: "/api/wallets/:account", who: staff, handle: s.getWalletByAccount},
		{method: get, path: "/api/wallets/:account/entries", who: staff, handle: s.listWalletEntriesByAccount, query: []string{"limit", "cursor"}},
		{method: post, path: "/api/wallets/:account/credits", who: finance, handle: s.creditWallet},
		{method: post, path: "/api/wallets/:account/debits", who: finance, handle: s.debitWallet},
		{method: post, path: "/api/transfers", who: learner, handle: s.createTransfer},

		{method: post, path: "/api/vouchers", who: admin, handle: s.issueVoucher},
		{method: post, path: "/api/vouchers/bulk", who: admin, handle: s.issueVouchers},
		{method: get, path: "/api/vouchers", who: admin, handle: s.listVouchers, query: []string{"limit", "cursor"}},
		{method: get, path: "/api/vouchers/:code", who: admin, handle: s.getVoucher},
		{method: post, path: "/api/vouchers/:code/withdraw", who: admin, handle: s.withdrawVoucher},

		{method: post, path: "/api/notifications", who: support, handle: s.sendNotification, callsGateway: true},
		{method: get, path: "/api/notifications", who: support, handle: s.listNotifications, query: []string{"channel", "status", "enrollment_id", "needs_attention", "limit", "cursor"}},
		{method: get, path: "/api/notifications/:id", who: support, handle: s.getNotification},

		{method: post, path: "/api/courses/:id/grants", who: support, handle: s.grantAccess},
		{method: post, path: "/api/courses/:id/offline-payments", who: finance, handle: s.recordOfflinePayment},
		{method: post, path: "/api/enrollments/:id/end-access", who: support, handle: s.endAccess},
		{method: post, path: "/api/enrollments/:id/move-access", who: support, handle: s.moveAccess},
		{method: post, path: "/api/enrollments/:id/resolve", who: support | finance, handle: s.resolveFlag},
		{method: post, path: "/api/notifications/redeliver", who: support | service, handle: s.redeliverEvents},
		{method: post, path: "/api/notifications/:id/redeliver", who: support, handle: s.redeliverNotification},
		{method: post, path: "/api/notifications/:id/resolve", who: support, handle: s.resolveNotification},

		{method: get, path: "/api/reports/movements.csv", who: finance, handle: s.getMovementsReport, query: []string{"from", "to", "basis", "separator", "bom"}},
		{method: get, path: "/api/reports/movements.xlsx", who: finance, handle: s.getMovementsWorkbook, query: []string{"from", "to", "basis"}},
		{method: get, path: "/api/reports/summary", who: finance, handle: s.getSummary, query: []string{"from", "to", "basis"}},

		{method: post, path: "/api/reconciliations", who: finance, handle: s.startReconciliation, query: reconciliationParameters},
		{method: get, path: "/api/reconciliations", who: finance, handle: s.listReconciliations, query: []string{"limit", "cursor"}},
		{method: get, path: "/api/reconciliations/:id", who: finance, handle: s.getReconciliation},
		{method: get, path: "/api/reconciliations/:id/differences", who: finance, handle: s.listDifferences, query: []string{"status", "limit", "cursor"}},
		{method: get, path: "/api/differences", who: finance, handle: s.listDifferences, query: []string{"status", "limit", "cursor"}},
		{method: get, path: "/api/differences/:id", who: finance, handle: s.getDifference},
		{method: post, path: "/api/differences/:id/close", who: finance, handle: s.closeDifference},
		{method: post, path: "/api/differences/:id/link", who: finance, handle: s.linkDifference, callsGateway: true},

		{method: post, path: "/api/imports", who: admin, handle: s.startImport, query: []string{"dry_run", "date_order"}},
		{method: get, path: "/api/imports", who: admin, handle: s.listImports, query: []string{"limit", "cursor"}},
		{method: get, path: "/api/imports/:id", who: admin, handle: s.getImport},

		{method: post, path: "/api/keys", who: admin, handle: s.createKey},
		{method: get, path: "/api/keys", who: admin, handle: s.listKeys, query: []string{"limit", "cursor"}},
		{method: post, path: "/api/keys/:name/revoke", who: admin, handle: s.revokeKey},

		{method: get, path: "/api/learners/:id/export", who: anyRole, others: admin, handle: s.exportLearner},
		{method: post, path: "/api/learners/:id/erase", who: admin, handle: s.eraseLearner},

		{method: post, path: "/webhooks/whatsapp", who: anyone, handle: s.receiveWhatsApp, anyQuery: true, strangers: s.places.webhooks, maxBody: maxWhatsAppBytes},
		{method: get, path: "/webhooks/whatsapp", who: anyone, handle: s.verifyWhatsApp, query: []string{"hub.mode", "hub.verify_token", "hub.challenge"}, anyQuery: true, strangers: s.places.webhooks},
		{method: post, path: "/webhooks/:provider", who: anyone, handle: s.receiveWebhook, anyQuery: true, callsGateway: true, strangers: s.places.webhooks, maxBody: maxWebhookBytes},

		{method: put, path: "/api/courses/:id", who: admin, handle: s.putCourse},
		{method: patch, path: "/api/courses/:id", who: admin, handle: s.patchCourse},
		{method: get, path: "/api/courses", who: anyone, handle: s.listCourses, query: []string{"limit", "cursor"}, strangers: s.places.browsing, showsMore: true},
		{method: get, path: "/api/courses/:id", who: anyone, handle: s.getCourse, strangers: s.places.browsing, showsMore: true},
		{method: get, path: "/api/courses/:id/quote", who: anyRole, handle: s.getQuote, query: []string{"voucher_code"}},
		{method: get, path: "/api/courses/:id/access", who: anyRole, handle: s.getAccess, query: []string{"learner_id"}},
		{method: get, path: "/api/access", who: service | staff, handle: s.listAccess, query: []string{"learner_id", "course_id", "limit", "cursor"}},

		{method: get, path: "/healthz", who: anyone, handle: getHealth},
		{method: get, path: "/readyz", who: anyone, handle: s.getReadiness},
		{method: get, path: "/openapi.yaml", who: anyone, handle: getOpenAPI, strangers: s.places.docsReaders},
		{method: get, path: "/docs", who: anyone, handle: docs, strangers: s.places.docsReaders},
		{method: get, path: "/docs/*", who: anyone, handle: docs, strangers: s.places.docsReaders},
	}
}

// call is a request that its route has admitted.
type call struct {
	echo.Context
	// ctx ends when the client hangs up or the route's time is over.
	ctx    context.Context
	caller caller
	// others is the route's.
	others roles
	query  url.Values
	// body is set for a route that has a maxBody.
	body []byte
	now  func() time.Time
}

// guard applies a route's rules before its handler runs.
func (s *server) guard(r route) echo.HandlerFunc {
	timeout := workTimeout
	if r.callsGateway {
		timeout += gatewayTime(s.GatewayTimeout)
	}
	return func(c echo.Context) error {
		var ticket admission
		defer s.dismiss(&ticket)
		err := s.admit(c, &r, &ticket)
		if err != nil {
			return err
		}
		var query url.Values
		if r.anyQuery {
			query = c.QueryParams()
		} else if query, err = parseQuery(c.Request().URL.RawQuery, r.query); err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(c.Request().Context(), timeout)
		defer cancel()
		return r.handle(&call{Context: c, ctx: ctx, caller: ticket.who, body: ticket.body.bytes, others: r.others, query: query, now: s.Now})
	}
}
