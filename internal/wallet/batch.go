package wallet

import (
	"cmp"
	"context"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// maxBatch is the most orders in one transaction, and the most numbers in one lookup.
const maxBatch = 128

var errWalletBusy = fault.New(fault.Unavailable, "Another transaction is holding a wallet that this needs. Try again with the same key.")

func needOf(owner string) mongodb.Need { return mongodb.Need{Busy: errWalletBusy, ID: owner} }

// order is one request's part in a batch.
type order struct {
	idempotency.Caller
	// keyed says that it spends its caller's key. A payment's key is its enrollment's to spend.
	keyed bool
	// owners have the wallets that it may change. An unknown account's owner is "".
	owners []string
	// decide sees what the orders before it have done. It runs again with its transaction.
	decide func(*batch) outcome
	// parted says that it has met a stuck rival, so its next batch need not find that out again.
	parted bool
}

// outcome has the posting for a keyed order, and the report for a payment's.
type outcome struct {
	posting  Posting
	replayed bool
	report   gateway.Report
	// err concerns this order alone, which has then changed nothing.
	err error
}

// place has the order decided and committed together with whichever others are waiting.
func (l *Ledger) place(ctx context.Context, o order) (outcome, error) {
	o.owners = slices.DeleteFunc(o.owners, func(owner string) bool { return owner == "" })
	result, err := l.orders.Do(ctx, &o, needsOf(o.owners)...)
	return result, cmp.Or(err, result.err)
}

func needsOf(owners []string) []mongodb.Need {
	needs := make([]mongodb.Need, len(owners))
	for i, owner := range owners {
		needs[i] = needOf(owner)
	}
	return needs
}

// batch is the part of the ledger that some orders need, as they change it in memory.
// It is read and written in one transaction, so a change to one of its wallets
// meanwhile is a write conflict.
type batch struct {
	ledger *Ledger
	orders []*order
	// claims says to claim the wallets first.
	claims bool

	keys *idempotency.Keys
	// wallets and changes are by owner.
	wallets  map[string]*Wallet
	changes  map[string]change
	postings map[idempotency.Caller][]Posting
	// entriesRead is how many entries the wallets had. It grows when a rival commits.
	entriesRead int64
	// moves counts the new postings that are not refused.
	moves int

	outcomes    []outcome
	newWallets  []Wallet
	newPostings []Posting
	newEntries  []Entry
}

func (b *batch) run(ctx context.Context) error {
	return b.ledger.db.Transact(ctx, func(ctx context.Context) error {
		*b = batch{
			ledger: b.ledger, orders: b.orders, claims: b.claims,
			wallets: map[string]*Wallet{}, changes: map[string]change{}, postings: map[idempotency.Caller][]Posting{},
		}
		if err := b.readWallets(ctx); err != nil {
			return err
		}
		if err := b.readKeys(ctx); err != nil {
			return err
		}
		for _, o := range b.orders {
			b.outcomes = append(b.outcomes, o.decide(b))
		}
		return b.write(ctx)
	})
}

func (b *batch) readWallets(ctx context.Context) error {
	owners := make([]string, 0, 2*len(b.orders))
	for _, o := range b.orders {
		owners = append(owners, o.owners...)
	}
	if b.claims {
		if err := b.claim(ctx, owners); err != nil {
			return err
		}
	}
	wallets, err := mongodb.FindAll[Wallet](ctx, b.ledger.wallets, bson.M{"owner": bson.M{"$in": owners}}, inOneReply())
	for i := range wallets {
		w := &wallets[i]
		if b.claims {
			w.EntryCount--
			b.changes[w.Owner] = change{entries: -1}
		}
		b.wallets[w.Owner], b.entriesRead = w, b.entriesRead+w.EntryCount
	}
	return err
}

// readKeys also reads the postings of the payments, and of the keys that are spent.
func (b *batch) readKeys(ctx context.Context) (err error) {
	var keyed, known []idempotency.Caller
	for _, o := range b.orders {
		if o.keyed {
			keyed = append(keyed, o.Caller)
		}
	}
	if b.keys, err = idempotency.ReadKeys(ctx, b.ledger.db, keyed); err != nil {
		return err
	}
	for _, o := range b.orders {
		if !o.keyed || b.keys.Has(o.Caller) {
			known = append(known, o.Caller)
		}
	}
	if known == nil {
		return nil
	}
	postings, err := mongodb.FindAll[Posting](ctx, b.ledger.postings, idempotency.AnyOf(known), inOneReply())
	for _, p := range postings {
		b.postings[p.Caller] = append(b.postings[p.Caller], p)
	}
	return err
}

func inOneReply() *options.FindOptionsBuilder { return options.Find().SetBatchSize(2*maxBatch + 1) }

// open returns the wallet of one of an order's owners, and makes it if they have none.
func (b *batch) open(owner string) *Wallet {
	if b.wallets[owner] == nil {
		w := b.ledger.newWallet(owner)
		b.wallets[owner], b.newWallets = &w, append(b.newWallets, w)
	}
	return b.wallets[owner]
}

// write takes the wallets first. They are what rivals contend for, and a conflict on one
// can be laid at the door of the orders that need it.
func (b *batch) write(ctx context.Context) error {
	l := b.ledger
	if err := l.open(ctx, b.newWallets); err != nil {
		return err
	}
	if err := b.writeBalances(ctx); err != nil {
		return err
	}
	if err := b.keys.Write(ctx); err != nil {
		return err
	}
	err := insert(ctx, l.postings, b.newPostings)
	if err == nil {
		err = insert(ctx, l.entries, b.newEntries)
	}
	if mongo.IsDuplicateKeyError(err) {
		return mongodb.ErrSplit
	}
	return err
}
