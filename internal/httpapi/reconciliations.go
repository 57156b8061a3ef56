package httpapi

import (
	"context"
	"net/http"
	"strings"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/httpapi/wire"
	"github.com/sekali-dev/sekali/internal/reconcile"
)

var reconciliationParameters = []string{
	"provider", "from", "to", "order_id_column", "amount_column", "status_column", "type_column", "transaction_id_column", "time_column", "fee_column",
}

func (s *server) startReconciliation(c *call) error {
	provider, err := c.oneOf("provider", "midtrans", "xendit", "stripe")
	if err != nil {
		return err
	}
	if provider == "" {
		return fault.Invalid("provider", "provider is required: midtrans, xendit or stripe.")
	}
	period, err := s.period(c)
	if err != nil {
		return err
	}
	column := func(name string) string { return strings.TrimSpace(c.query.Get(name + "_column")) }
	request := reconcile.Request{By: c.caller.id, Provider: provider, Period: period, Headers: gateway.Headers{
		OrderID: column("order_id"), Amount: column("amount"), Status: column("status"), Type: column("type"),
		TransactionID: column("transaction_id"), Time: column("time"), Fee: column("fee"),
	}}
	if request.File, err = c.upload(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(c.Request().Context(), uploadTimeout+workTimeout)
	defer cancel()
	run, err := s.Reconciliations.Start(ctx, request)
	if err != nil {
		return afterUpload(request.File, err)
	}
	return c.accepted("/api/reconciliations/"+run.ID, s.wireRun(run))
}

func (s *server) getReconciliation(c *call) error {
	run, err := s.Reconciliations.Runs.Get(c.ctx, c.id())
	if err != nil {
		return err
	}
	return c.reply(http.StatusOK, s.wireRun(run))
}

func (s *server) listReconciliations(c *call) error {
	request, err := c.page()
	if err != nil {
		return err
	}
	page, err := s.Reconciliations.Runs.List(c.ctx, request)
	if err != nil {
		return err
	}
	return c.reply(http.StatusOK, wire.ReconciliationList{Data: wireList(page.Items, s.wireRun), NextCursor: orNull(page.NextCursor)})
}

func (s *server) wireRun(run reconcile.Run) wire.Reconciliation {
	w := run.Work
	from, to := w.Period.Ends(s.Zone)
	return wire.Reconciliation{
		ID: run.ID, Provider: w.Provider, From: from, To: to, Status: wire.JobStatus(run.Status), Failure: run.Failure,
		Progress: wire.Progress{Stage: string(w.Stage), Done: w.RowsDone, Total: w.Rows},
		Matched:  w.Matched, Repaired: w.Repaired, Differences: w.Differences, Foreign: w.Foreign, Deferred: w.Deferred,
		ForeignSamples: w.ForeignSamples, DeferredSamples: w.DeferredSamples, Totals: wireList(w.Totals, wireTotal),
		StartedBy: run.By, CreatedAt: wireTime(run.CreatedAt), FinishedAt: orNull(wireTime(run.FinishedAt)),
	}
}

func wireTotal(t reconcile.Total) wire.StatementTotal {
	total := wire.StatementTotal{Currency: t.Currency, GrossCents: t.GrossCents}
	if t.HasFees {
		total.FeesCents, total.NetCents = &t.FeesCents, &t.NetCents
	}
	return total
}
