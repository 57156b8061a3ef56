// Package audit holds what Sekali has stored against itself and, if asked,
// against the providers.
//
// Invariants:
//   - It writes nothing, and asks a provider for nothing but Lookup.
//   - Work in flight is never a discrepancy: a record is judged as one document,
//     and a counter is compared with its records at one snapshot time.
//   - Memory is flat. Records are streamed, and the server does the adding up.
//   - It states the rules anew rather than call the code that keeps them, so that
//     a mistake there is not its own witness.
package audit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sekali-dev/sekali/internal/mongodb"
)

// progressInterval is how often a long check says that it is still running.
const progressInterval = 5 * time.Second

// Config is what an audit needs.
type Config struct {
	DB     *mongodb.DB
	Schema mongodb.Schema
	Now    func() time.Time
	// Found is given each discrepancy, one at a time.
	Found    func(Discrepancy)
	Progress io.Writer
	// Providers is nil to ask no provider.
	Providers *Providers
}

// Discrepancy is one thing that is not as the records say it should be.
type Discrepancy struct {
	Kind string
	// Subject names the records. Stored text in it is quoted.
	Subject         string
	Expected, Found string
}

func (d Discrepancy) String() string {
	return fmt.Sprintf("%s %s: expected %s, found %s", d.Kind, d.Subject, d.Expected, d.Found)
}

// Counts sum an audit up.
type Counts struct {
	Enrollments int
	// Pending enrollments have a payment or a refund that is not over.
	Pending int
	// Unjournaled enrollments were last written by a release without a journal. A row
	// that they lack is no discrepancy, since a worker is about to add it.
	Unjournaled int
	// What is flagged already waits for staff.
	FlaggedEnrollments, FlaggedMessages int
	// LookedUp is how many enrollments a provider answered for. Of those, Settling
	// have news there that is being recorded. Unanswered got no answer.
	LookedUp, Settling, Unanswered int
	Discrepancies                  int
}

type check struct {
	name string
	run  func(*auditor, context.Context) error
}

var checks = []check{
	{"indexes", (*auditor).checkIndexes},
	{"enrollments", (*auditor).checkEnrollments},
	{"journal", (*auditor).checkJournal},
	{"webhooks", (*auditor).checkWebhooks},
	{"messages", (*auditor).checkMessages},
	{"seats", (*auditor).checkSeats},
	{"voucher uses", (*auditor).checkVouchers},
	{"voucher uses by learner", (*auditor).checkLearnerUses},
	{"posting sums", (*auditor).checkPostingSums},
	{"posting entries", (*auditor).checkPostingEntries},
	{"balances", (*auditor).checkBalances},
	{"payments by balance", (*auditor).checkBalancePayments},
}

type auditor struct {
	Config
	// read is how many documents the running check has been sent.
	read atomic.Int64

	// mu guards the counts, Found and Progress.
	mu     sync.Mutex
	counts Counts
}

// Run makes every check. With an error the audit is incomplete, though what it
// had found by then stands.
func Run(ctx context.Context, cfg Config) (Counts, error) {
	a := &auditor{Config: cfg}
	all := checks
	if cfg.Providers != nil {
		all = append(slices.Clip(all), check{"providers", (*auditor).checkProviders})
	}
	for i, c := range all {
		if err := a.perform(ctx, c, fmt.Sprintf("[%d/%d] %s", i+1, len(all), c.name)); err != nil {
			return a.counts, fmt.Errorf("check %s: %w", c.name, err)
		}
	}
	return a.counts, nil
}

func (a *auditor) perform(ctx context.Context, c check, title string) error {
	a.read.Store(0)
	a.say("%s", title)
	done := make(chan error, 1)
	go func() { done <- c.run(a, ctx) }()
	for start, tick := time.Now(), time.Tick(progressInterval); ; {
		select {
		case err := <-done:
			return err
		case <-tick:
			a.say("%s: running for %s, %d read", title, time.Since(start).Round(time.Second), a.read.Load())
		}
	}
}

func (a *auditor) say(format string, args ...any) {
	a.mu.Lock()
	defer a.mu.Unlock()
	// Progress that cannot be shown is no reason to stop.
	_, _ = fmt.Fprintf(a.Progress, format+"\n", args...)
}

func (a *auditor) report(kind, subject string, expected, found any) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.counts.Discrepancies++
	a.Found(Discrepancy{kind, subject, fmt.Sprint(expected), fmt.Sprint(found)})
}

// count adds one to a field of the counts, and returns the sum.
func (a *auditor) count(field *int) int {
	a.mu.Lock()
	defer a.mu.Unlock()
	*field++
	return *field
}

func (a *auditor) checkIndexes(ctx context.Context) error {
	migrations, err := a.Schema.Status(ctx, a.DB)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(migrations, func(m mongodb.MigrationStatus) bool { return m.Applied }) {
		return fmt.Errorf("the database %s has never been migrated: check SEKALI_MONGODB_DATABASE", a.DB.Name())
	}
	for _, migration := range migrations {
		for _, index := range migration.Indexes {
			// Verify stops at the first bad index, so it is given one at a time. Only a
			// failure to read has a cause to unwrap.
			err := mongodb.Schema{{Indexes: []mongodb.Index{index}}}.Verify(ctx, a.DB)
			if errors.Unwrap(err) != nil {
				return err
			}
			if err != nil {
				a.report("missing_index", fmt.Sprintf("collection=%q index=%q", index.Collection, index.Name),
					fmt.Sprint("a unique index on ", index.Keys), "it missing or altered")
			}
		}
	}
	return nil
}
