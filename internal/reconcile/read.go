package reconcile

import (
	"context"
	"errors"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/job"
	"github.com/sekali-dev/sekali/internal/sheet"
)

// pagesPerStep is the most that a crash makes a run read again.
const pagesPerStep = 40

// read stores some pages of the provider's list. Pages that are stored twice do no
// harm, because matching drops a line's repeats.
func (st *step) read(ctx context.Context) (job.Outcome, error) {
	w, input := st.work, st.lines.Writer(st.turn.ID)
	for page := range pagesPerStep {
		if !st.mayCall() {
			return job.Wait, input.Flush(ctx)
		}
		var lines []gateway.Line
		var next string
		err := st.call(ctx, func(ctx context.Context) (err error) {
			lines, next, err = st.provider.(gateway.Lister).Statement(ctx, w.Period, w.Cursor)
			return providerFault(err)
		})
		if tracer, traces := st.provider.(gateway.Tracer); traces && err == nil {
			err = st.trace(ctx, tracer, lines)
		}
		switch {
		case err != nil && page == 0:
			return job.More, err
		case err != nil:
			// The pages before it are kept, and the next step begins with this one.
			return job.Wait, input.Flush(ctx)
		case next != "" && next == w.Cursor:
			return job.More, providerFault(errors.New("its list does not move on"))
		}
		for _, line := range lines {
			if err := input.Add(ctx, line); err != nil {
				return job.More, err
			}
		}
		if w.Rows, w.Cursor = w.Rows+int64(len(lines)), next; w.Rows > sheet.MaxRows {
			return job.More, fault.New(fault.ValidationFailed, "The period has more than %d transactions. Reconcile it in parts.", sheet.MaxRows)
		}
		if next == "" {
			w.Stage = Matching
			break
		}
	}
	return job.More, input.Flush(ctx)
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
