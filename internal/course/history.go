package course

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sekali-dev/sekali/internal/history"
	"github.com/sekali-dev/sekali/internal/money"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// MaxHistory is how many lines History returns. All are kept.
const MaxHistory = 100

// revision is one edit. It is stored apart from its course, which every sale reads.
type revision struct {
	CourseID string      `bson:"course_id"`
	Number   int64       `bson:"revision"`
	Lines    history.Log `bson:"lines"`
}

// Version changes with the terms, also when format 1 changes them and counts no Revision.
func (c Course) Version() string {
	sum := sha256.Sum256(fmt.Append(nil, c.inWords(time.UTC)))
	return fmt.Sprintf("%d-%x", c.Revision, sum[:8])
}

// History returns a course's latest changes, oldest first.
func (c *Catalog) History(ctx context.Context, id string) (lines history.Log, err error) {
	revisions, err := mongodb.FindAll[revision](ctx, c.history, bson.M{"course_id": id}, options.Find().SetSort(bson.M{"revision": -1}).SetLimit(MaxHistory))
	for _, r := range slices.Backward(revisions) {
		lines = append(lines, r.Lines...)
	}
	return lines[max(0, len(lines)-MaxHistory):], err
}

// describe has a line for each term that differs, or one for a new course.
func (c *Catalog) describe(was, next Course, at history.Stamp) (lines history.Log) {
	before := was.inWords(c.zone)
	var all []string
	for i, t := range next.inWords(c.zone) {
		if t.value != before[i].value {
			lines.Note(at, t.name, before[i].value+" → "+t.value)
			all = append(all, t.name+": "+t.value)
		}
	}
	if was.ID == "" {
		return history.Log{at.Event("created", strings.Join(all, "; "))}
	}
	return lines
}

// term is named as in the API.
type term struct{ name, value string }

func (t Terms) inWords(zone *time.Location) []term {
	unless := func(unset bool, words string) string {
		if unset {
			return "none"
		}
		return words
	}
	when := func(at time.Time) string { return unless(at.IsZero(), at.In(zone).Format(time.RFC3339)) }
	seats := "unlimited"
	if t.Seats != nil {
		seats = strconv.FormatInt(*t.Seats, 10)
	}
	var prices []string
	for _, p := range t.Prices {
		prices = append(prices, money.Money{Cents: p.Cents, Currency: t.Price.Currency}.String()+" until "+when(p.Until))
	}
	return []term{
		{"title", strconv.Quote(t.Title)},
		{"price_cents", t.Price.String()},
		{"currency", t.Price.Currency},
		{"seats", seats},
		{"on_sale", strconv.FormatBool(t.OnSale)},
		{"repurchase", string(t.Repurchase)},
		{"includes", unless(len(t.Includes) == 0, strings.Join(t.Includes, ", "))},
		{"access_days", unless(t.AccessDays == 0, strconv.FormatInt(t.AccessDays, 10))},
		{"prices", unless(prices == nil, strings.Join(prices, ", "))},
		{"sale_from", when(t.SaleFrom)},
		{"sale_until", when(t.SaleUntil)},
		{"listed", strconv.FormatBool(!t.Unlisted)},
	}
}
