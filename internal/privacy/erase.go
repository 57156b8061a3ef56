package privacy

import (
	"context"
	"slices"

	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/journal"
	"github.com/sekali-dev/sekali/internal/outbox"
	"github.com/sekali-dev/sekali/internal/outbox/events"
	"github.com/sekali-dev/sekali/internal/reconcile"
	"github.com/sekali-dev/sekali/internal/wallet"
)

// eraseEverywhere holds one page of records at a time.
func (s *Service) eraseEverywhere(ctx context.Context, e Erasure, phones []string) error {
	// A running import would store the email again, in enrollments yet to be made.
	if err := s.cfg.Imports.Erase(ctx, e.LearnerID); err != nil {
		return err
	}
	if err := s.erasePhones(ctx, e.LearnerID, phones); err != nil {
		return err
	}
	err := eachPage(ctx, s.enrollmentsOf, e.LearnerID, func(page []enrollment.Enrollment) error {
		if err := s.eraseEnrollments(ctx, e, page); err != nil {
			return err
		}
		return s.eraseCopies(ctx, e.LearnerID, page)
	})
	if err != nil {
		return err
	}
	if err := eachPage(ctx, s.cfg.Outbox.ErasedFor, e.LearnerID, func(page []outbox.Message) error { return s.eraseMessages(ctx, page) }); err != nil {
		return err
	}
	if err := s.eraseWallet(ctx, e.LearnerID); err != nil {
		return err
	}
	return s.cfg.Vouchers.Erase(ctx, e.LearnerID)
}

func (s *Service) erasePhones(ctx context.Context, learnerID string, phones []string) error {
	for _, phone := range phones {
		if err := s.cfg.Outbox.ErasePhone(ctx, learnerID, phone); err != nil {
			return err
		}
	}
	return nil
}

// eraseEnrollments leaves the page as it then stands. Support's messages come first,
// since only the enrollments' phones find them.
func (s *Service) eraseEnrollments(ctx context.Context, e Erasure, page []enrollment.Enrollment) (err error) {
	err = s.erasePhones(ctx, e.LearnerID, distinct(page, phoneOf))
	for i := 0; i < len(page) && err == nil; i++ {
		page[i], err = s.cfg.Enrollments.Erase(ctx, page[i], e.By)
	}
	return err
}

// eraseCopies erases the journal rows, messages, differences and responses of
// enrollments that have been erased.
func (s *Service) eraseCopies(ctx context.Context, learnerID string, page []enrollment.Enrollment) error {
	var rowIDs, refundIDs []string
	for _, e := range page {
		for position := range e.Movements {
			rowIDs = append(rowIDs, journal.RowID(e.ID, position))
		}
		for _, refund := range e.Refunds {
			refundIDs = append(refundIDs, refund.ID)
		}
	}
	if err := s.cfg.Journal.Erase(ctx, learnerID, rowIDs); err != nil {
		return err
	}
	ids := distinct(page, idOf)
	if err := s.cfg.Outbox.EraseReceipts(ctx, ids); err != nil {
		return err
	}
	messages, err := s.cfg.Outbox.OfEnrollments(ctx, ids)
	if err != nil {
		return err
	}
	if err := s.eraseMessages(ctx, messages); err != nil {
		return err
	}
	differences, err := s.cfg.Reconciliations.Erase(ctx, ids)
	if err != nil {
		return err
	}
	differenceIDs := distinct(differences, func(d reconcile.Difference) string { return d.ID })
	// A key that format 1 spent on a refund names only the refund.
	return s.cfg.Guard.Erase(ctx, s.cfg.DB, slices.Concat(ids, refundIDs, differenceIDs))
}

// eraseMessages finishes messages that have lost their phones.
func (s *Service) eraseMessages(ctx context.Context, messages []outbox.Message) error {
	if err := s.cfg.Outbox.EraseText(ctx, messages, events.WithoutEmail); err != nil {
		return err
	}
	return s.cfg.Guard.Erase(ctx, s.cfg.DB, distinct(messages, func(m outbox.Message) string { return m.ID }))
}

func (s *Service) eraseWallet(ctx context.Context, learnerID string) error {
	w, found, err := s.cfg.Wallets.ByOwner(ctx, learnerID)
	if !found {
		return err
	}
	if err := s.cfg.Wallets.EraseRefused(ctx, w.Account); err != nil {
		return err
	}
	return eachPage(ctx, s.cfg.Wallets.SignedEntries, w.Account, func(page []wallet.Entry) error {
		postingIDs, err := s.cfg.Wallets.EraseNotes(ctx, page)
		if err != nil {
			return err
		}
		return s.cfg.Guard.Erase(ctx, s.cfg.DB, postingIDs)
	})
}
