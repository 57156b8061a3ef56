package httpapi

import (
	"crypto/rand"
	"fmt"
	"log/slog"
	"net/http"
	"regexp"
	"runtime/debug"
	"strings"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"github.com/sekali-dev/sekali/internal/fault"
)

const (
	// userKey holds the caller's id in the Echo context, for the log.
	userKey = "user"
	// preflightMaxAge is the longest that Chromium honours.
	preflightMaxAge = 2 * time.Hour
	// maxQuotedRunes bounds any text of the caller's that we repeat.
	maxQuotedRunes = 100
)

var requestIDPattern = regexp.MustCompile(`^[\w.:=-]{1,64}$`)

// observe gives each request an id, a count and one line in the log.
func (s *server) observe(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		start, request, header := time.Now(), c.Request(), c.Response().Header()
		id := request.Header.Get(echo.HeaderXRequestID)
		if !requestIDPattern.MatchString(id) {
			id = rand.Text()
		}
		header.Set(echo.HeaderXRequestID, id)
		header.Set(echo.HeaderXContentTypeOptions, "nosniff")

		err := next(c)
		if err != nil {
			c.Error(err)
		}

		took := time.Since(start)
		s.countRequest(c, took)
		level := logLevel(c)
		if !s.Logger.Enabled(request.Context(), level) {
			return nil
		}
		attrs := append(make([]slog.Attr, 0, 8),
			slog.String("request_id", id),
			slog.String("method", clip(request.Method)),
			slog.String("path", clip(request.URL.Path)),
			slog.Int("status", c.Response().Status),
			slog.Float64("duration_ms", float64(took.Microseconds())/1000),
		)
		if user, ok := c.Get(userKey).(string); ok {
			attrs = append(attrs, slog.String("user", user))
		}
		if err != nil {
			refusal := refusalOf(err)
			attrs = append(attrs, slog.String("code", string(refusal.Code)))
			// A refusal's message may quote the request, so its code stands alone. A 401's
			// never does, and the operator has no other way to see which check failed.
			if refusal.Code == fault.Unauthenticated {
				attrs = append(attrs, slog.String("reason", refusal.Message))
			}
			if fault.CodeOf(err) == "" && c.Response().Status >= http.StatusInternalServerError {
				attrs = append(attrs, slog.String("error", err.Error()))
			}
		}
		s.Logger.LogAttrs(request.Context(), level, "request", attrs...)
		return nil
	}
}

func hungUp(c echo.Context) bool { return c.Request().Context().Err() != nil }

func isProbe(path string) bool { return path == "/healthz" || path == "/readyz" }

func logLevel(c echo.Context) slog.Level {
	switch {
	case c.Response().Status >= http.StatusInternalServerError && !hungUp(c):
		return slog.LevelError
	case isProbe(c.Path()):
		return slog.LevelDebug
	}
	return slog.LevelInfo
}

func recoverPanic(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) (err error) {
		defer func() {
			if value := recover(); value != nil {
				err = fmt.Errorf("panic: %v\n%s", value, debug.Stack())
			}
		}()
		return next(c)
	}
}

func allowOrigins(origins []string) echo.MiddlewareFunc {
	// With AllowHeaders empty, a preflight is granted the headers it asks for.
	// That is safe because no cookie carries authority outside the console.
	return middleware.CORSWithConfig(middleware.CORSConfig{
		Skipper:       func(c echo.Context) bool { return strings.HasPrefix(c.Request().URL.Path, ConsolePath) },
		AllowOrigins:  origins,
		AllowMethods:  []string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch},
		ExposeHeaders: []string{headerReplay, headerETag, echo.HeaderLocation, echo.HeaderRetryAfter, echo.HeaderXRequestID},
		MaxAge:        int(preflightMaxAge.Seconds()),
	})
}

func clip(text string) string {
	if len(text) <= maxQuotedRunes {
		return text
	}
	return fmt.Sprintf("%.*s…", maxQuotedRunes, text)
}
