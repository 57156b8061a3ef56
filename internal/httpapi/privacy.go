package httpapi

import (
	"net/http"

	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/httpapi/wire"
	"github.com/sekali-dev/sekali/internal/outbox"
	"github.com/sekali-dev/sekali/internal/outbox/whatsapp"
	"github.com/sekali-dev/sekali/internal/privacy"
)

// pathLearner is exact, as a token's subject is.
func (c *call) pathLearner() (string, error) {
	id := c.id()
	if id == "" || len(id) > maxParamBytes || !isText(id) {
		return "", fault.Invalid("id", "The learner's id must be text of 1 to %d bytes.", maxParamBytes)
	}
	return id, nil
}

func (s *server) exportLearner(c *call) error {
	if own := c.id() == c.caller.id && c.caller.is(learner); !own && !c.caller.is(c.others) {
		return fault.New(fault.NotFound, "There is no such learner.")
	}
	id, err := c.pathLearner()
	if err != nil {
		return err
	}
	x, err := s.Privacy.Export(c.ctx, id)
	if err != nil {
		return err
	}
	out := wire.LearnerExport{
		LearnerID:  id,
		ExportedAt: wireTime(s.Now()),
		Emails:     x.Emails,
		Phones:     x.Phones,
		// What staff have written about a learner is the learner's data too.
		Enrollments:   wireList(x.Enrollments, func(e enrollment.Enrollment) wire.Enrollment { return caller{roles: staff}.viewEnrollment(e, s.Now()) }),
		WalletEntries: wireList(x.Entries, wireEntry),
		Notifications: wireList(x.Messages, c.caller.viewExportedMessage),
		Differences:   wireList(x.Differences, wireDifference),
		Erasures:      wireList(x.Erasures, wireErasure),
	}
	if x.Wallet.Account != "" {
		out.Wallet = wireWallet(x.Wallet)
	}
	return c.reply(http.StatusOK, out)
}

// viewExportedMessage keeps some words for an admin to judge. Only a phone ties one of
// support's messages to the learner, who could have typed somebody else's. And one reason
// for a redelivery is noted on many learners' events.
func (c caller) viewExportedMessage(m outbox.Message) wire.Notification {
	view := wireNotification(m)
	if c.is(admin) || m.EnrollmentID != "" {
		view.Parameters = m.Parameters
	}
	if !c.is(admin) {
		view.History = nil
	}
	return view
}

func (s *server) eraseLearner(c *call) error {
	var body wire.EraseRequest
	sender, err := c.bindKeyed(&body)
	if err != nil {
		return err
	}
	id, err := c.pathLearner()
	if err != nil {
		return err
	}
	request := privacy.EraseRequest{Caller: sender, LearnerID: id, Reason: body.Reason}
	for _, typed := range body.Phones {
		phone, err := whatsapp.NormalizePhone("phones", typed)
		if err != nil {
			return err
		}
		request.Phones = append(request.Phones, phone)
	}
	return once(s, c, request, s.Privacy.Erase, func(e privacy.Erasure) error { return c.reply(http.StatusOK, wireErasure(e)) })
}

func wireErasure(e privacy.Erasure) wire.Erasure {
	return wire.Erasure{ID: e.ID, LearnerID: e.LearnerID, Reason: e.Reason, ErasedBy: e.By, CreatedAt: wireTime(e.CreatedAt)}
}
