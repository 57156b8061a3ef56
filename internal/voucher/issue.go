package voucher

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// MaxCount is the most vouchers that one request issues.
const MaxCount = 1000

// IssueRequest is an admin's intent to issue vouchers.
type IssueRequest struct {
	idempotency.Caller
	// Code is empty for generated codes.
	Code string
	// Count is how many vouchers to issue, each with limits of its own. Zero means one.
	Count int
	Terms
}

// Fingerprint tells this intent from any other under the same key.
func (r IssueRequest) Fingerprint() string {
	r = r.normalized()
	return idempotency.Fingerprint(append([]string{"voucher", r.Code, strconv.Itoa(r.Count)}, r.parts()...)...)
}

func (r IssueRequest) normalized() IssueRequest {
	r.Code, r.Count, r.Terms = NormalizeCode(r.Code), cmp.Or(r.Count, 1), r.Terms.normalized()
	return r
}

func (r IssueRequest) checkCodes() error {
	switch {
	case r.Count < 1 || r.Count > MaxCount:
		return fault.Invalid("count", "The count must be between 1 and %d.", MaxCount)
	case r.Code != "" && r.Count > 1:
		return fault.Invalid("code", "Vouchers issued in bulk get generated codes. To share one code, issue it with max_uses.")
	case r.Code != "" && !validCode.MatchString(r.Code):
		return fault.Invalid("code", "A code has 1 to 64 letters from A to Z, digits, - and _, and starts with a letter or a digit.")
	}
	return nil
}

// Issue stores all of the vouchers or none, once for each user and key. A replay
// returns the same ones in the same order, as they stand now.
func (b *Book) Issue(ctx context.Context, r IssueRequest) (vouchers []Voucher, replayed bool, err error) {
	r = r.normalized()
	id, replayed, err := idempotency.Once(ctx, b.db, r.Caller, r.Fingerprint(), func(ctx context.Context, id string) error {
		return b.insert(ctx, id, r)
	})
	if err != nil {
		return nil, false, err
	}
	if vouchers, err = b.OfIssue(ctx, id); err != nil {
		return nil, false, err
	}
	if len(vouchers) != r.Count {
		return nil, false, fmt.Errorf("issue %s has %d of its %d vouchers", id, len(vouchers), r.Count)
	}
	return vouchers, replayed, nil
}

// OfIssue returns the vouchers that were issued together, in their order and as they
// stand now. There are at most MaxCount.
func (b *Book) OfIssue(ctx context.Context, issueID string) ([]Voucher, error) {
	ids := bson.M{"$gte": voucherID(issueID, 0), "$lt": voucherID(issueID, MaxCount)}
	return mongodb.FindAll[Voucher](ctx, b.vouchers, bson.M{"_id": ids}, options.Find().SetSort(bson.M{"_id": 1}))
}

func (b *Book) insert(ctx context.Context, issueID string, r IssueRequest) error {
	if err := r.checkCodes(); err != nil {
		return err
	}
	v, err := r.voucher(b.zone)
	if err != nil {
		return err
	}
	v.CreatedBy, v.CreatedAt = r.Owner, b.now()
	vouchers := make([]Voucher, r.Count)
	for i := range vouchers {
		v.ID, v.Code = voucherID(issueID, i), cmp.Or(r.Code, generateCode())
		vouchers[i] = v
	}
	_, err = b.vouchers.InsertMany(ctx, vouchers)
	switch {
	case mongo.IsDuplicateKeyError(err) && r.Code == "":
		return mongodb.ErrRestart
	case mongo.IsDuplicateKeyError(err):
		return fault.New(fault.VoucherCodeTaken, "The code %s has already been issued.", r.Code).At("code")
	case err != nil:
		return fmt.Errorf("issue vouchers: %w", err)
	}
	return nil
}

// voucherID makes the vouchers of one issue a range of ids, in their order.
func voucherID(issueID string, place int) string { return fmt.Sprintf("%s/%06d", issueID, place) }

// IssueID names the request that issued the voucher.
func (v Voucher) IssueID() string {
	id, _, _ := strings.Cut(v.ID, "/")
	return id
}
