package httpapi

import (
	"log/slog"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/sekali-dev/sekali/internal/report"
)

// stallTimeout is a client's time to take each piece of a download.
const stallTimeout = 30 * time.Second

func (s *server) getMovementsReport(c *call) error {
	period, err := s.period(c)
	if err != nil {
		return err
	}
	separator, err := c.oneOf("separator", "comma", "semicolon")
	if err != nil {
		return err
	}
	bom, err := c.oneOf("bom", "true", "false")
	if err != nil {
		return err
	}
	file := download{c.Response(), http.NewResponseController(c.Response().Writer), "movements.csv"}
	if c.Request().Method == http.MethodHead {
		file.begin()
		return nil
	}
	// The server's WriteTimeout would end the reply while MongoDB is still sorting.
	if err := file.allow(report.Timeout + replyTimeout); err != nil {
		return err
	}
	// The request's own context ends with a hang-up, but not with the route's time.
	ctx := c.Request().Context()
	err = s.Reports.Movements(ctx, file, period, report.Format{Semicolons: separator == "semicolon", BOM: bom == "true"})
	if err == nil || !c.Response().Committed {
		return err
	}
	level := slog.LevelError
	if ctx.Err() != nil {
		// The client hung up or stalled, which is no fault of ours.
		level = slog.LevelWarn
	}
	s.Logger.Log(ctx, level, "report cut short", "request_id", c.Response().Header().Get(echo.HeaderXRequestID),
		"bytes", c.Response().Size, "error", err.Error())
	file.breakOff()
	return nil
}

// download streams a CSV file. Its status goes out with its first byte, so that
// an earlier error can still be a problem document.
type download struct {
	response   *echo.Response
	connection *http.ResponseController
	name       string
}

func (d download) begin() {
	header := d.response.Header()
	header.Set(echo.HeaderContentType, "text/csv; charset=utf-8")
	header.Set(echo.HeaderContentDisposition, `attachment; filename="`+d.name+`"`)
	header.Set(echo.HeaderCacheControl, "no-store")
	d.response.WriteHeader(http.StatusOK)
}

func (d download) Write(piece []byte) (int, error) {
	if err := d.allow(stallTimeout); err != nil {
		return 0, err
	}
	if !d.response.Committed {
		d.begin()
	}
	n, err := d.response.Write(piece)
	if err != nil {
		return n, err
	}
	return n, d.connection.Flush()
}

func (d download) allow(wait time.Duration) error {
	return d.connection.SetWriteDeadline(time.Now().Add(wait))
}

// breakOff keeps the server from sending the chunk that ends a reply, so the
// client gets an error. It fails only on a connection that is broken already.
func (d download) breakOff() { _ = d.allow(-time.Second) }
