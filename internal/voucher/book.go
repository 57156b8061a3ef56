package voucher

import (
	"context"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

const (
	// Collection holds the vouchers.
	Collection = "vouchers"
	// usesCollection counts each learner's uses of the vouchers that limit them.
	usesCollection = "voucher_uses"
	// guessesCollection holds each learner's recent unknown codes.
	guessesCollection = "voucher_guesses"
)

// Indexes are those of this package's collections.
var Indexes = []mongodb.Index{
	{Collection: Collection, Name: "unique_code", Keys: []string{"code"}, Unique: true},
	{Collection: usesCollection, Name: "unique_learner_code", Keys: []string{"learner_id", "code"}, Unique: true},
	{Collection: guessesCollection, Name: "expiry", Keys: []string{"expires_at"}, Expires: true},
}

// Book stores vouchers and counts their uses. Its methods take codes as typed.
type Book struct {
	db                      *mongodb.DB
	vouchers, uses, guesses *mongo.Collection
	now                     func() time.Time
	zone                    *time.Location
}

// NewBook returns the vouchers in db. Bare dates are read in zone.
func NewBook(db *mongodb.DB, now func() time.Time, zone *time.Location) *Book {
	return &Book{
		db: db, now: now, zone: zone,
		vouchers: db.Collection(Collection), uses: db.Collection(usesCollection), guesses: db.Collection(guessesCollection),
	}
}

// Get returns a voucher, or a NotFound refusal.
func (b *Book) Get(ctx context.Context, code string) (Voucher, error) {
	v, found, err := b.find(ctx, code)
	if err == nil && !found {
		err = notFound()
	}
	return v, err
}

// List returns vouchers, newest first.
func (b *Book) List(ctx context.Context, page mongodb.PageRequest) (mongodb.Page[Voucher], error) {
	return mongodb.FindPage(ctx, b.vouchers, bson.M{}, mongodb.NewestFirst, page, func(v Voucher) string { return v.ID })
}

// Withdraw stops new uses of a voucher. Enrollments that have it keep their
// discount. Withdrawing again changes nothing.
func (b *Book) Withdraw(ctx context.Context, code, by string) (Voucher, error) {
	// One unconditional update, because a read after it could miss a twin's write.
	first := func(field string, value any) bson.M {
		return bson.M{"$ifNull": bson.A{field, bson.M{"$literal": value}}}
	}
	v, found, err := mongodb.Modify[Voucher](ctx, b.vouchers, byCode(code), bson.A{bson.M{"$set": bson.M{
		"withdrawn_at": first("$withdrawn_at", b.now()), "withdrawn_by": first("$withdrawn_by", by),
	}}})
	if err == nil && !found {
		err = notFound()
	}
	return v, err
}

func (b *Book) find(ctx context.Context, code string) (Voucher, bool, error) {
	return mongodb.FindOne[Voucher](ctx, b.vouchers, byCode(code))
}

func byCode(code string) bson.M { return bson.M{"code": NormalizeCode(code)} }

func notFound() error { return fault.New(fault.NotFound, "There is no such voucher.") }
