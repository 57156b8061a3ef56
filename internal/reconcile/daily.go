package reconcile

import (
	"context"
	"errors"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sekali-dev/sekali/internal/calendar"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/history"
	"github.com/sekali-dev/sekali/internal/job"
	"github.com/sekali-dev/sekali/internal/metrics"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

const (
	// listLag is how long after midnight a day's list is taken to be whole.
	listLag = 2 * time.Hour
	// overlapDays are read again by the next daily runs. A provider dates a row by when
	// it was opened, and it may move money days later.
	overlapDays = 2
	// catchUpDays is how far back a daily run reaches for days that have had no good one.
	catchUpDays = 31
)

// StartDaily starts yesterday's run for each provider that has a list, unless some
// instance has. It returns how many it started.
func (s *Service) StartDaily(ctx context.Context) (started int, err error) {
	for _, g := range s.cfg.Gateways {
		if _, lists := g.(gateway.Lister); lists {
			began, failure := s.startDaily(ctx, g.Name())
			if err = errors.Join(err, failure); began {
				started++
			}
		}
	}
	return started, err
}

func (s *Service) startDaily(ctx context.Context, provider string) (bool, error) {
	period := calendar.DayBefore(s.cfg.Now().Add(-listLag), s.cfg.Zone)
	day, _ := period.Ends(s.cfg.Zone)
	last, err := s.findRun(ctx, bson.M{"work.provider": provider, "work.day": isDaily["work.day"]}, bson.M{"work.day": -1})
	switch {
	case err != nil, last.Work.Day >= day:
		return false, err
	case last.Status == job.Done:
		period.From = last.Work.Period.Until.In(s.cfg.Zone).AddDate(0, 0, -overlapDays)
	case last.ID != "":
		period.From = last.Work.Period.From
	}
	if earliest := period.Until.In(s.cfg.Zone).AddDate(0, 0, -catchUpDays); period.From.Before(earliest) {
		period.From = earliest
	}
	run := s.draft(history.System, provider, period)
	run.Work.Day = day
	if err := s.Runs.Start(ctx, run); !mongo.IsDuplicateKeyError(err) {
		return err == nil, err
	}
	return false, nil
}

// findRun returns the first match in an order, or the zero Run.
func (s *Service) findRun(ctx context.Context, filter, order bson.M) (Run, error) {
	runs, err := mongodb.FindAll[Run](ctx, s.runs, filter, options.Find().SetSort(order).SetLimit(1))
	if len(runs) == 0 {
		return Run{}, err
	}
	return runs[0], nil
}

// LastGood tells, for each provider that has statements, when its latest good run
// ended. If none has been good, that is when its first began.
func (s *Service) LastGood() map[string]metrics.Since {
	providers := map[string]metrics.Since{}
	for _, g := range s.cfg.Gateways {
		if !hasStatements(g) {
			continue
		}
		providers[g.Name()] = func(ctx context.Context) (time.Time, error) {
			good, err := s.findRun(ctx, bson.M{"work.provider": g.Name(), "status": job.Done}, bson.M{"_id": -1})
			if err != nil || good.ID != "" {
				return good.FinishedAt, err
			}
			first, err := s.findRun(ctx, bson.M{"work.provider": g.Name(), "status": bson.M{"$in": bson.A{job.Failed, job.Running}}}, bson.M{"_id": 1})
			return first.CreatedAt, err
		}
	}
	return providers
}
