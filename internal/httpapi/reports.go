package httpapi

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/sekali-dev/sekali/internal/journal"
	"github.com/sekali-dev/sekali/internal/report"
	"github.com/sekali-dev/sekali/internal/sheet"
)

const (
	// stallTimeout is a client's time to take each piece of a download.
	stallTimeout = 30 * time.Second

	typeCSV = "text/csv; charset=utf-8"
)

func (s *server) getMovementsReport(c *call) error {
	selection, err := s.selection(c)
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
	return s.sendFile(c, "movements.csv", typeCSV, func(ctx context.Context, file io.Writer) error {
		return s.Reports.CSV(ctx, file, selection, sheet.Format{Semicolons: separator == "semicolon", BOM: bom == "true"})
	})
}

func (s *server) getMovementsWorkbook(c *call) error {
	selection, err := s.selection(c)
	if err != nil {
		return err
	}
	return s.sendFile(c, "movements.xlsx", sheet.TypeXLSX, func(ctx context.Context, file io.Writer) error {
		return s.Reports.XLSX(ctx, file, selection)
	})
}

func (s *server) selection(c *call) (journal.Selection, error) {
	period, err := s.period(c)
	if err != nil {
		return journal.Selection{}, err
	}
	basis, err := c.oneOf("basis", string(journal.Occurred), string(journal.Recorded))
	return journal.Selection{Period: period, Basis: cmp.Or(journal.Basis(basis), journal.Occurred)}, err
}

// outlast lifts the server's WriteTimeout for work that has a longer limit of its own.
// The context that it returns ends with a hang-up, but not with the route's time.
func (c *call) outlast(limit time.Duration) (context.Context, error) {
	return c.Request().Context(), http.NewResponseController(c.Response().Writer).SetWriteDeadline(time.Now().Add(limit + replyTimeout))
}

func (s *server) sendFile(c *call, name, contentType string, export func(context.Context, io.Writer) error) error {
	file := download{c.Response(), http.NewResponseController(c.Response().Writer), name, contentType}
	if c.Request().Method == http.MethodHead {
		file.begin()
		return nil
	}
	ctx, err := c.outlast(report.ExportTimeout)
	if err != nil {
		return err
	}
	err = export(ctx, file)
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

// download streams a file. Its status goes out with its first byte, so that
// an earlier error can still be a problem document.
type download struct {
	response          *echo.Response
	connection        *http.ResponseController
	name, contentType string
}

func (d download) begin() {
	header := d.response.Header()
	header.Set(echo.HeaderContentType, d.contentType)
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
