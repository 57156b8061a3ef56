package httpapi

import (
	"net/http"
	"strings"

	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/httpapi/wire"
	"github.com/sekali-dev/sekali/internal/outbox"
)

func (s *server) listAccess(c *call) error {
	request, err := c.page()
	if err != nil {
		return err
	}
	filter := enrollment.Pair{LearnerID: c.query.Get("learner_id"), CourseID: strings.TrimSpace(c.query.Get("course_id"))}
	page, err := s.Enrollments.ListAccess(c.ctx, filter, request)
	if err != nil {
		return err
	}
	return c.reply(http.StatusOK, wire.AccessList{Data: wireList(page.Items, wireAccess), NextCursor: orNull(page.NextCursor)})
}

func wireAccess(a enrollment.Access) wire.CourseAccess {
	return wire.CourseAccess{LearnerID: a.LearnerID, CourseID: a.CourseID, AccessUntil: wireTime(a.Until)}
}

func (s *server) redeliverEvents(c *call) error {
	var body wire.ReasonRequest
	sender, err := c.bindKeyed(&body)
	if err != nil {
		return err
	}
	return once(s, c, outbox.RedeliverAllRequest{Caller: sender, Reason: body.Reason}, s.Outbox.RedeliverAll, func(r outbox.Redelivery) error {
		return c.reply(http.StatusOK, wire.Redelivery{Events: r.Events})
	})
}
