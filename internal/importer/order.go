package importer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/job"
	"github.com/sekali-dev/sekali/internal/money"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/sheet"
)

// facts are what must agree whenever an order id comes again. The email is not among
// them: people change theirs, and have it erased.
type facts struct {
	enrollment.Pair `bson:",inline"`
	Amount          money.Money `bson:",inline"`
	PaidAt          time.Time   `bson:"paid_at"`
	AccessUntil     time.Time   `bson:"access_until,omitempty"`
}

// differsFrom returns the first column in which other says something else, and what.
func (f facts) differsFrom(other facts, zone *time.Location) (column int, theirs string, differs bool) {
	switch {
	case f.LearnerID != other.LearnerID:
		return columnLearner, fmt.Sprintf("for learner %q", other.LearnerID), true
	case f.CourseID != other.CourseID:
		return columnCourse, fmt.Sprintf("for course %q", other.CourseID), true
	case f.Amount.Currency != other.Amount.Currency:
		return columnCurrency, "in " + other.Amount.Currency, true
	case f.Amount != other.Amount:
		return columnAmount, "at " + other.Amount.String(), true
	case !f.PaidAt.Equal(other.PaidAt):
		return columnPaidAt, "as paid at " + other.PaidAt.In(zone).Format(time.DateTime), true
	case !f.AccessUntil.IsZero() && other.AccessUntil.IsZero():
		return columnAccessUntil, "with no access_until", true
	case !f.AccessUntil.Equal(other.AccessUntil):
		return columnAccessUntil, "with access until " + other.AccessUntil.In(zone).Format(time.DateTime), true
	}
	return 0, "", false
}

// order is an imported order id, kept for ever.
type order struct {
	ID    string `bson:"_id"`
	Facts facts  `bson:",inline"`
}

// row is a row whose cells could be read.
type row struct {
	Number  int    `bson:"number"`
	OrderID string `bson:"order_id"`
	Facts   facts  `bson:",inline"`
	Email   string `bson:"email,omitempty"`
	// MonthFirst and UntilMonthFirst are the other readings of dates such as 03/04/2025.
	MonthFirst      time.Time `bson:"month_first,omitempty"`
	UntilMonthFirst time.Time `bson:"until_month_first,omitempty"`
	// Endless says that access is for ever, though the course be timed.
	Endless bool `bson:"endless,omitempty"`
	// Rivals are the learner's earlier orders of the course, if it is sold once.
	Rivals []rival `bson:"rivals,omitempty"`
}

type rival struct {
	Number  int    `bson:"number"`
	OrderID string `bson:"order_id"`
}

// settleDate leaves a row with one reading of each date, if the file's order is known.
func (r *row) settleDate(order sheet.DateOrder) {
	if order == sheet.MonthFirst {
		r.Facts.PaidAt, r.Facts.AccessUntil = cmp.Or(r.MonthFirst, r.Facts.PaidAt), cmp.Or(r.UntilMonthFirst, r.Facts.AccessUntil)
	}
	if order != "" {
		r.MonthFirst, r.UntilMonthFirst = time.Time{}, time.Time{}
	}
}

// batch is a step's worth of a file. Each group is the rows of one order id.
type batch struct {
	groups []job.Group[row]
	// imported has the orders, of those that the rows name, that are stored already.
	imported map[string]facts
	rows     int64
	// end is where the next batch begins.
	end string
}

// nextBatch has no groups at the end of the file.
func (s *Service) nextBatch(ctx context.Context, t *turn, halvings int) (b batch, err error) {
	if b.groups, err = s.rows.Read(ctx, t.ID, t.Work.After); len(b.groups) == 0 {
		return b, err
	}
	b.groups = b.groups[:min(len(b.groups), job.StepItems>>halvings)]
	b.end = b.groups[len(b.groups)-1].Position
	slices.SortFunc(b.groups, func(a, b job.Group[row]) int { return cmp.Compare(a.Items[0].Number, b.Items[0].Number) })
	var ids []string
	for _, group := range b.groups {
		ids = append(ids, group.Items[0].OrderID)
		for _, o := range group.Items[0].Rivals {
			ids = append(ids, o.OrderID)
		}
		for i := range group.Items {
			group.Items[i].settleDate(t.Work.DateOrder)
			b.rows++
		}
	}
	orders, err := mongodb.FindAll[order](ctx, s.orders, bson.M{"_id": bson.M{"$in": ids}}, options.Find().SetBatchSize(int32(len(ids))+1))
	b.imported = make(map[string]facts, len(orders))
	for _, o := range orders {
		b.imported[o.ID] = o.Facts
	}
	return b, err
}

func (b batch) isNew(orderID string) bool {
	_, imported := b.imported[orderID]
	return !imported
}
