package chaos

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/sim/whatsappsim"
	"github.com/sekali-dev/sekali/internal/dev/sim/xenditsim"
)

const readTimeout = 3 * time.Minute

// evidence is all that the checker sees. The documents have types of their own
// here, so that a mistake in the product's cannot hide from it.
type evidence struct {
	// naive says that the design counts no seats and sends no events.
	naive    bool
	intents  []*intent
	journals map[string][]sim.Entry
	billed   []whatsappsim.Message
	events   map[string]event
	// atXendit is what Xendit holds under a reference.
	atXendit func(reference string) xenditsim.Holding
	// dayEnd ends the day of every payment, and healed is when the last fault was over.
	dayEnd, healed time.Time

	enrollments []enrollmentDoc
	courses     []courseDoc
	tallies     []tallyDoc
	vouchers    []voucherDoc
	wallets     []walletDoc
	postings    []postingDoc
	entries     []entryDoc
	outbox      []messageDoc
}

type enrollmentDoc struct {
	ID      string    `bson:"_id"`
	Learner string    `bson:"learner_id"`
	Key     string    `bson:"idempotency_key"`
	Course  string    `bson:"course_id"`
	Voucher string    `bson:"voucher_code"`
	Phone   string    `bson:"phone"`
	Cents   int64     `bson:"amount_cents"`
	Status  string    `bson:"payment_status"`
	Access  bool      `bson:"access"`
	PaidAt  time.Time `bson:"paid_at"`
	Until   time.Time `bson:"access_until"`
	Renews  string    `bson:"renews"`
	Version int64     `bson:"version"`
	Parts   []partDoc `bson:"parts"`
	Payment struct {
		Gateway string `bson:"gateway"`
		Method  struct {
			Type string `bson:"type"`
		} `bson:"method"`
		CancelledBy string `bson:"cancelled_by"`
	} `bson:"payment"`
	Movements []movementDoc `bson:"movements"`
	Refunds   []refundDoc   `bson:"refunds"`
	Flags     []flagDoc     `bson:"flags"`
	History   []lineDoc     `bson:"history"`
}

type partDoc struct {
	Course string    `bson:"course_id"`
	Access bool      `bson:"access"`
	Until  time.Time `bson:"access_until"`
}

type lineDoc struct {
	What   string    `bson:"what"`
	At     time.Time `bson:"at"`
	Detail string    `bson:"detail"`
}

func (l lineDoc) String() string { return l.What + "@" + l.At.Format("15:04:05.000") }

func (e enrollmentDoc) String() string {
	return fmt.Sprintf("enrollment %s (%s, %s, %s, history %v)", e.ID, e.Course, e.Payment.Gateway, e.Status, e.History)
}

type movementDoc struct {
	Kind  sim.Kind `bson:"kind"`
	Cents int64    `bson:"amount_cents"`
}

type refundDoc struct {
	ID        string `bson:"id"`
	Key       string `bson:"idempotency_key"`
	Reference string `bson:"reference"`
	Status    string `bson:"status"`
	Cents     int64  `bson:"amount_cents"`
}

type flagDoc struct {
	Reason string `bson:"reason"`
}

type courseDoc struct {
	ID         string   `bson:"_id"`
	Seats      *int64   `bson:"seats"`
	Taken      int64    `bson:"seats_taken"`
	Repurchase string   `bson:"repurchase"`
	Includes   []string `bson:"includes"`
	Days       int64    `bson:"access_days"`
}

// tallyDoc has the seats that are yet to be folded into their courses.
type tallyDoc struct {
	Taken map[string]int64 `bson:"taken"`
}

type voucherDoc struct {
	Code    string `bson:"code"`
	MaxUses *int64 `bson:"max_uses"`
	Uses    int64  `bson:"uses"`
}

type walletDoc struct {
	Owner   string `bson:"owner"`
	Account string `bson:"account"`
	Balance struct {
		Cents int64 `bson:"amount_cents"`
	} `bson:"balance"`
}

type postingDoc struct {
	ID      string `bson:"_id"`
	Owner   string `bson:"owner"`
	Key     string `bson:"idempotency_key"`
	Kind    string `bson:"kind"`
	From    string `bson:"from_account"`
	To      string `bson:"to_account"`
	Cents   int64  `bson:"amount_cents"`
	Refused string `bson:"refused"`
}

type entryDoc struct {
	ID      string `bson:"_id"`
	Account string `bson:"account"`
	Posting string `bson:"posting_id"`
	Cents   int64  `bson:"amount_cents"`
}

type messageDoc struct {
	ID         string   `bson:"_id"`
	Channel    string   `bson:"channel"`
	Status     string   `bson:"status"`
	Parameters []string `bson:"parameters"`
	Attention  bool     `bson:"needs_attention"`
	Lease      struct {
		DueAt time.Time `bson:"due_at"`
	} `bson:"lease"`
}

func (w *world) gather(ctx context.Context, intents []*intent) (*evidence, error) {
	ctx, stop := context.WithTimeout(ctx, readTimeout)
	defer stop()
	ev := &evidence{naive: w.Naive, intents: intents, dayEnd: w.dayEnd, healed: w.healed, journals: map[string][]sim.Entry{}}
	read := func(collection string, into any) error {
		cursor, err := w.db.Collection(collection).Find(ctx, bson.M{})
		if err == nil {
			err = cursor.All(ctx, into)
		}
		if err != nil {
			return fmt.Errorf("read %s: %w", collection, err)
		}
		return nil
	}
	err := errors.Join(
		read("enrollments", &ev.enrollments), read("courses", &ev.courses), read("vouchers", &ev.vouchers), read("outbox", &ev.outbox),
		read("wallets", &ev.wallets), read("ledger_postings", &ev.postings), read("ledger_entries", &ev.entries), read("seat_tallies", &ev.tallies),
	)
	for name, provider := range w.providers {
		ev.journals[name] = provider.Shared().Journal.Entries()
	}
	ev.billed, ev.events, ev.atXendit = w.whatsApp.Billed(), w.platform.received(), w.xendit().Holding
	return ev, err
}
