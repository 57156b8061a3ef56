package enrollment

import (
	"context"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/payment"
)

const (
	// dateSlack is how far an enrollment's date may be before the time in its id, unless
	// it is Backdated. It is far more than a provider's clock differs from ours.
	dateSlack = time.Hour
	// markTimeout leaves room to mark a large import.
	markTimeout = time.Hour
)

var isBackdated = bson.M{"backdated": true}

// markBackdated marks an import, an offline payment of an earlier time, and a provider's
// that was found again after a backup was restored. Half of dateSlack is left for the
// time between making an id and dating its enrollment.
func (e *Enrollment) markBackdated() {
	e.Backdated = e.Charge.Gateway == payment.Imported || !e.PaidAt.IsZero() && e.CreatedAt.Sub(e.PaidAt) > dateSlack/2
}

// MarkBackdated is the migration that marks the imports and offline payments that were
// stored before there was a mark.
func MarkBackdated(ctx context.Context, db *mongodb.DB) error {
	ctx, cancel := context.WithTimeout(ctx, markTimeout)
	defer cancel()
	names := bson.A{bson.Regex{Pattern: "^" + payment.ImportedName("")}, bson.Regex{Pattern: "^" + payment.OfflineName("")}}
	_, err := db.Collection(Collection).UpdateMany(ctx, bson.M{"payment.known_as": bson.M{"$in": names}},
		bson.M{"$set": isBackdated}, options.UpdateMany().SetHint(referenceIndex))
	if err != nil {
		return fmt.Errorf("mark backdated enrollments: %w", err)
	}
	return nil
}
