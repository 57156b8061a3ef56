package chaos

import (
	"context"
	"fmt"
	"time"

	"github.com/sekali-dev/sekali/internal/dev/books"
	"github.com/sekali-dev/sekali/internal/dev/sim/midtranssim"
	"github.com/sekali-dev/sekali/internal/dev/sim/xenditsim"
)

const reconcilePatience = 5 * time.Minute

// reconcile holds the records against each provider's statement, and counts the rows
// that match. Any other row is a violation, a repaired one too: it would otherwise
// hide from the final check what the workers had missed.
func (w *world) reconcile(ctx context.Context, since time.Time, counts map[string]int) (violations []violation) {
	if w.Naive || !pause(ctx, xenditsim.ListLag) {
		return nil
	}
	ctx, stop := context.WithTimeout(ctx, reconcilePatience)
	defer stop()
	from, to := since.Add(-time.Hour), time.Now().Add(time.Hour)
	authorization := "Bearer " + tokens.Mint("finance", to, "finance")
	for name, provider := range w.providers {
		var export []byte
		if midtrans, exports := provider.(*midtranssim.Simulator); exports {
			export = midtrans.Export(from, to)
		}
		run, err := books.Reconcile(ctx, "http://"+w.instances[0].Address, authorization, name, from, to, export)
		counts[name+" rows matched"] = int(run.Matched)
		if err != nil {
			violations = append(violations, violation{booksDiffer, fmt.Sprint(name, ": ", err)})
		} else if run.Repaired+run.Differences+run.Foreign+run.Deferred > 0 {
			violations = append(violations, violation{booksDiffer, fmt.Sprintf("%s: %d repaired, %d differences, %d foreign, %d deferred",
				name, run.Repaired, run.Differences, run.Foreign, run.Deferred)})
		}
		for _, d := range run.Found {
			violations = append(violations, violation{booksDiffer, fmt.Sprintf("%s: %s %s of %d in enrollment %s. %s",
				name, d.Kind, d.MovementKind, d.AmountCents, d.EnrollmentID, d.Detail)})
		}
	}
	return violations
}
