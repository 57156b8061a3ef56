package httpapi

import (
	"context"
	"net/http"

	"github.com/sekali-dev/sekali/internal/httpapi/wire"
	"github.com/sekali-dev/sekali/internal/importer"
	"github.com/sekali-dev/sekali/internal/sheet"
)

func (s *server) startImport(c *call) error {
	file, err := c.upload()
	if err != nil {
		return err
	}
	dryRun, err := c.isTrue("dry_run")
	if err != nil {
		return afterUpload(file, err)
	}
	order, err := c.oneOf("date_order", string(sheet.DayFirst), string(sheet.MonthFirst))
	if err != nil {
		return afterUpload(file, err)
	}
	ctx, cancel := context.WithTimeout(c.Request().Context(), uploadTimeout+workTimeout)
	defer cancel()
	started, err := s.Imports.Start(ctx, importer.Request{By: c.caller.id, File: file, DryRun: dryRun, DateOrder: sheet.DateOrder(order)})
	if err != nil {
		return afterUpload(file, err)
	}
	return c.accepted("/api/imports/"+started.ID, wireImport(started))
}

func (s *server) getImport(c *call) error {
	found, err := s.Imports.Jobs.Get(c.ctx, c.id())
	if err != nil {
		return err
	}
	return c.reply(http.StatusOK, wireImport(found))
}

func (s *server) listImports(c *call) error {
	request, err := c.page()
	if err != nil {
		return err
	}
	page, err := s.Imports.Jobs.List(c.ctx, request)
	if err != nil {
		return err
	}
	return c.reply(http.StatusOK, wire.ImportList{Data: wireList(page.Items, wireImport), NextCursor: orNull(page.NextCursor)})
}

func wireImport(j importer.Import) wire.Import {
	w := j.Work
	return wire.Import{
		ID: j.ID, Status: wire.JobStatus(j.Status), Failure: j.Failure, DryRun: w.DryRun,
		Progress: wire.Progress{Stage: w.Stage(), Done: w.Done, Total: w.Rows},
		Rows:     w.Rows, Created: w.Created, Unchanged: w.Unchanged, ErrorCount: w.ErrorCount,
		Errors: wireList(w.Errors, func(e importer.RowError) wire.ImportError {
			return wire.ImportError{Row: e.Row, Column: e.Column, Message: e.Message}
		}),
		StartedBy: j.By, CreatedAt: wireTime(j.CreatedAt), FinishedAt: orNull(wireTime(j.FinishedAt)),
	}
}
