package testkit

import (
	"github.com/stretchr/testify/assert"

	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/money"
)

// checkJournalRows requires one row for each movement but an imported payment, and no other.
func (w *World) checkJournalRows() {
	type row struct {
		EnrollmentID string      `bson:"enrollment_id"`
		Kind         sim.Kind    `bson:"kind"`
		MovementID   string      `bson:"movement_id"`
		Amount       money.Money `bson:",inline"`
	}
	var want []row
	for _, record := range w.Records() {
		for _, m := range record.Movements {
			assert.True(w.t, m.Journaled, "movement %s is not marked as journaled", m.ID)
			if !record.imported(m.Kind) {
				want = append(want, row{record.ID, m.Kind, m.ID, m.Amount})
			}
		}
	}
	assert.ElementsMatch(w.t, want, readAll[row](w, "journal"), "the movements (A) and the journal's rows (B) differ")
}
