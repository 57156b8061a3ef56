package reconcile

import (
	"context"
	"errors"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/job"
)

const (
	// MaxListed is the most lines that one run reads from a list.
	MaxListed = 2_000_000
	// pagesPerStep is the most that a crash makes a run read again.
	pagesPerStep = 40
)

// read stores some pages of the provider's list. Pages that are stored twice do no
// harm, because matching drops a line's repeats.
func (st *step) read(ctx context.Context) (job.Outcome, error) {
	w, input := st.work, st.lines.Writer(st.turn.ID)
	for page := 0; page < pagesPerStep && w.Stage == Reading; page++ {
		if !st.mayCall() {
			return job.Wait, input.Flush(ctx)
		}
		lines, next, err := st.readPage(ctx)
		if err != nil && page == 0 {
			return job.More, err
		} else if err != nil {
			// The pages before it are kept, and the next step begins with this one.
			break
		}
		for _, line := range lines {
			if err := input.Add(ctx, line); err != nil {
				return job.More, err
			}
		}
		if w.Rows, w.Cursor = w.Rows+int64(len(lines)), next; w.Rows > MaxListed {
			return job.More, fault.New(fault.ValidationFailed, "The period has more than %d transactions. Reconcile it in parts.", MaxListed)
		}
		if next == "" {
			w.Stage = Matching
		}
	}
	return job.More, input.Flush(ctx)
}

// readPage ends a page early where tracing had to stop.
func (st *step) readPage(ctx context.Context) (lines []gateway.Line, next string, err error) {
	err = st.call(ctx, func(ctx context.Context) (err error) {
		lines, next, err = st.provider.(gateway.Lister).Statement(ctx, st.work.Period, st.work.Cursor)
		if next != "" && next == st.work.Cursor {
			err = errors.New("its list does not move on")
		}
		return providerFault(err)
	})
	tracer, traces := st.provider.(gateway.Tracer)
	if err != nil || !traces {
		return lines, next, err
	}
	traced, err := st.trace(ctx, tracer, lines)
	if 0 < len(traced) && len(traced) < len(lines) {
		return traced, traced[len(traced)-1].ID, nil
	}
	return traced, next, err
}

// providerFault has a failed call tried again, unless only the business can mend it.
func providerFault(err error) error {
	if setup, ok := errors.AsType[*gateway.SetupFault](err); ok {
		return fault.New(fault.NotConfigured, "The provider refuses with %s. %s", setup.Code, setup.Fix)
	}
	if err != nil {
		return fault.New(fault.Unavailable, "The provider gave no answer: %v.", err)
	}
	return nil
}
