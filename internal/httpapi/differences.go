package httpapi

import (
	"net/http"

	"github.com/sekali-dev/sekali/internal/httpapi/wire"
	"github.com/sekali-dev/sekali/internal/reconcile"
)

// listDifferences lists one run's or, on the route that has no id, all of them.
func (s *server) listDifferences(c *call) error {
	status, err := c.oneOf("status", string(reconcile.Open), string(reconcile.Closed), string(reconcile.Gone))
	if err != nil {
		return err
	}
	request, err := c.page()
	if err != nil {
		return err
	}
	page, err := s.Reconciliations.Differences(c.ctx, c.id(), reconcile.Status(status), request)
	if err != nil {
		return err
	}
	return c.reply(http.StatusOK, wire.DifferenceList{Data: wireList(page.Items, wireDifference), NextCursor: orNull(page.NextCursor)})
}

func (s *server) getDifference(c *call) error {
	d, err := s.Reconciliations.Difference(c.ctx, c.id())
	if err != nil {
		return err
	}
	return c.reply(http.StatusOK, wireDifference(d))
}

func (s *server) closeDifference(c *call) error {
	request, err := c.bindDifferenceRequest()
	if err != nil {
		return err
	}
	return once(s, c, reconcile.CloseRequest(request), s.Reconciliations.Close, c.answerDifference)
}

func (s *server) linkDifference(c *call) error {
	request, err := c.bindDifferenceRequest()
	if err != nil {
		return err
	}
	return once(s, c, reconcile.LinkRequest(request), s.Reconciliations.Link, c.answerDifference)
}

func (c *call) bindDifferenceRequest() (reconcile.StaffRequest, error) {
	var body wire.ReasonRequest
	sender, err := c.bindKeyed(&body)
	return reconcile.StaffRequest{Caller: sender, DifferenceID: c.id(), Reason: body.Reason}, err
}

func (c *call) answerDifference(d reconcile.Difference) error {
	return c.created("/api/differences/"+d.ID, wireDifference(d))
}

func wireDifference(d reconcile.Difference) wire.Difference {
	return wire.Difference{
		ID: d.ID, Provider: d.Provider, Kind: wire.DifferenceKind(d.Kind), Status: wire.DifferenceStatus(d.Status),
		ProviderReference: d.Reference, EnrollmentID: d.EnrollmentID, MovementKind: string(d.MovementKind), TransactionID: d.TransactionID,
		AmountCents: d.Amount.Cents, Currency: d.Amount.Currency, RecordedCents: orNull(d.Recorded.Cents),
		Detail: d.Detail, History: wireList(d.History, wireEvent), CreatedAt: wireTime(d.CreatedAt),
	}
}
