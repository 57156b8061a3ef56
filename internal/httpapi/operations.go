package httpapi

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/swaggest/swgui/v5emb"

	"github.com/sekali-dev/sekali/api"
	"github.com/sekali-dev/sekali/internal/httpapi/wire"
)

// readinessTimeout answers a probe before the prober gives up on it.
const readinessTimeout = 2 * time.Second

var errNotReady = errors.New("not ready")

func getHealth(c *call) error { return c.reply(http.StatusOK, wire.Health{Status: "ok"}) }

// getReadiness has probes that overlap share one ping, so it needs no limit on them.
func (s *server) getReadiness(c *call) error {
	_, err, _ := s.pings.Do("", func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(c.ctx), readinessTimeout)
		defer cancel()
		return nil, s.Ready(ctx)
	})
	if err != nil {
		return fmt.Errorf("%w: %w", errNotReady, err)
	}
	return getHealth(c)
}

func getOpenAPI(c *call) error { return c.Blob(http.StatusOK, "application/yaml", api.OpenAPI) }

// docsPage serves Swagger UI from the binary, so that it works offline.
func docsPage() func(*call) error {
	page := v5emb.New("Sekali", "/openapi.yaml", "/docs/")
	return func(c *call) error {
		page.ServeHTTP(c.Response(), c.Request())
		return nil
	}
}
