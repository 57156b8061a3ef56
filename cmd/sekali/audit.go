package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/sekali-dev/sekali/internal/app"
	"github.com/sekali-dev/sekali/internal/audit"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// An audit's exit status tells bad records from a failure to read them.
const (
	auditFoundDiscrepancy exitStatus = 1
	auditIncomplete       exitStatus = 2
)

type auditCommand struct {
	Provider bool   `help:"Also compare the days from --from to --to with the providers."`
	From     string `placeholder:"DATE" help:"The first day to compare, such as 2027-01-01."`
	To       string `placeholder:"DATE" help:"The last day to compare."`
}

func (auditCommand) Help() string {
	return "Exits with 0 if the records are clean, 1 if it found a discrepancy, and 2 if it did not finish."
}

func (a auditCommand) Run(p process) error {
	switch counts, err := a.check(p); {
	case err != nil:
		p.printError(fmt.Errorf("the audit did not finish: %w", err))
		return auditIncomplete
	case counts.Discrepancies > 0:
		return auditFoundDiscrepancy
	}
	return nil
}

func (a auditCommand) check(p process) (audit.Counts, error) {
	providers, err := a.providers(p.environ)
	if err != nil {
		return audit.Counts{}, err
	}
	settings, err := app.LoadDatabase(p.environ)
	if err != nil {
		return audit.Counts{}, err
	}
	db, err := mongodb.Connect(p.ctx, settings.MongoDBURI, settings.MongoDBDatabase)
	if err != nil {
		return audit.Counts{}, err
	}
	defer db.Close()

	var unwritten error
	printf := func(format string, args ...any) {
		if _, err := fmt.Fprintf(p.stdout, format, args...); err != nil {
			unwritten = err
		}
	}
	c, err := audit.Run(p.ctx, audit.Config{
		DB: db, Schema: app.Schema, Now: time.Now, Providers: providers, Progress: p.stderr,
		Found: func(d audit.Discrepancy) { printf("%s\n", d) },
	})
	printf("enrollments: %d read, %d pending, %d flagged for staff\n", c.Enrollments, c.Pending, c.FlaggedEnrollments)
	printf("messages: %d flagged for staff\n", c.FlaggedMessages)
	if c.Unjournaled > 0 {
		printf("journal: %d enrollments of the former release await a worker, so their missing rows were excused\n", c.Unjournaled)
	}
	if providers != nil {
		printf("providers: %d looked up, %d still settling, %d unanswered\n", c.LookedUp, c.Settling, c.Unanswered)
	}
	if err != nil {
		printf("discrepancies: %d so far, in an incomplete audit\n", c.Discrepancies)
	} else {
		printf("discrepancies: %d\n", c.Discrepancies)
	}
	return c, errors.Join(err, unwritten)
}

// providers is nil unless the flags ask for providers.
func (a auditCommand) providers(environ map[string]string) (*audit.Providers, error) {
	first, fromErr := time.Parse(time.DateOnly, strings.TrimSpace(a.From))
	last, toErr := time.Parse(time.DateOnly, strings.TrimSpace(a.To))
	switch {
	case !a.Provider && a.From == "" && a.To == "":
		return nil, nil
	case !a.Provider:
		return nil, errors.New("--from and --to go with --provider: the other checks always read everything")
	case fromErr != nil || toErr != nil:
		return nil, errors.New("--provider needs both --from and --to, each a date such as 2027-01-31")
	case last.Before(first):
		return nil, errors.New("--to is before --from")
	}
	return app.LoadAuditProviders(environ, first, last)
}
