package processor

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// LinksCollection holds, for ever, which sale each transaction paid for
// where the provider's own record of it does not say.
const LinksCollection = "payment_links"

type link struct {
	// ID is the provider's name and its id for the transaction.
	ID           string `bson:"_id"`
	EnrollmentID string `bson:"enrollment_id"`
}

// link makes sure that a sum which only a webhook, or finance, ties to r pays for no other
// sale. It comes before the sum is recorded, and is safe to repeat.
func (p *Processor[S]) link(ctx context.Context, r Record, receipt gateway.Receipt) error {
	if r.HasReceipt(receipt.ID) || receipt.FiledUnder == "" {
		return nil
	}
	other, taken, err := mongodb.FindSurely[Record](ctx, p.sales, bson.M{
		"payment.known_as": bson.M{"$in": bson.A{receipt.ID, receipt.FiledUnder}},
		"payment.gateway":  r.Charge.Gateway, "_id": bson.M{"$ne": r.ID},
	})
	if err != nil {
		return err
	}
	if taken {
		return takenBy(receipt, other.ID)
	}
	links, ours := p.cfg.DB.Collection(LinksCollection), link{r.Charge.Gateway + ":" + receipt.ID, r.ID}
	if _, err := links.InsertOne(ctx, ours); !mongo.IsDuplicateKeyError(err) {
		return err
	}
	stored, _, err := mongodb.FindSurely[link](ctx, links, bson.M{"_id": ours.ID})
	if err == nil && stored != ours {
		err = takenBy(receipt, stored.EnrollmentID)
	}
	return err
}

func takenBy(receipt gateway.Receipt, enrollmentID string) error {
	return fault.New(fault.NotApplicable, "Transaction %s belongs to enrollment %s.", receipt.ID, enrollmentID)
}
