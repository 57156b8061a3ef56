package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/sekali-dev/sekali/internal/app"
	"github.com/sekali-dev/sekali/internal/audit"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// The exit statuses of an audit.
const (
	auditClean = iota
	auditFoundDiscrepancy
	auditIncomplete
)

// runAudit returns the exit status, which tells bad records from a failure to
// read them.
func runAudit(ctx context.Context, args []string, environ map[string]string, out, progress io.Writer) int {
	counts, err := auditDatabase(ctx, args, environ, out, progress)
	switch {
	case errors.Is(err, flag.ErrHelp):
		_, _ = fmt.Fprint(out, usage)
	case err != nil:
		_, _ = fmt.Fprintln(progress, "sekali: the audit did not finish:", strings.ReplaceAll(err.Error(), "\n", "\nsekali: "))
		return auditIncomplete
	case counts.Discrepancies > 0:
		return auditFoundDiscrepancy
	}
	return auditClean
}

func auditDatabase(ctx context.Context, args []string, environ map[string]string, out, progress io.Writer) (audit.Counts, error) {
	providers, err := providersToAudit(args, environ)
	if err != nil {
		return audit.Counts{}, err
	}
	settings, err := app.LoadDatabase(environ)
	if err != nil {
		return audit.Counts{}, err
	}
	db, err := mongodb.Connect(ctx, settings.MongoDBURI, settings.MongoDBDatabase)
	if err != nil {
		return audit.Counts{}, err
	}
	defer db.Close()

	var unwritten error
	printf := func(format string, args ...any) {
		if _, err := fmt.Fprintf(out, format, args...); err != nil {
			unwritten = err
		}
	}
	c, err := audit.Run(ctx, audit.Config{
		DB: db, Schema: app.Schema, Now: time.Now, Providers: providers, Progress: progress,
		Found: func(d audit.Discrepancy) { printf("%s\n", d) },
	})
	printf("enrollments: %d read, %d pending, %d flagged for staff\n", c.Enrollments, c.Pending, c.FlaggedEnrollments)
	printf("messages: %d flagged for staff\n", c.FlaggedMessages)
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

// providersToAudit is nil unless the arguments ask for providers.
func providersToAudit(args []string, environ map[string]string) (*audit.Providers, error) {
	flags := flag.NewFlagSet("audit", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	wanted, from, to := flags.Bool("provider", false, ""), flags.String("from", "", ""), flags.String("to", "", "")
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	first, fromErr := time.Parse(time.DateOnly, strings.TrimSpace(*from))
	last, toErr := time.Parse(time.DateOnly, strings.TrimSpace(*to))
	switch {
	case flags.NArg() > 0:
		return nil, fmt.Errorf("unexpected argument %q: write sekali audit [--provider --from DATE --to DATE]", flags.Arg(0))
	case !*wanted && *from == "" && *to == "":
		return nil, nil
	case !*wanted:
		return nil, errors.New("--from and --to go with --provider: the other checks always read everything")
	case fromErr != nil || toErr != nil:
		return nil, errors.New("--provider needs both --from and --to, each a date such as 2027-01-31")
	case last.Before(first):
		return nil, errors.New("--to is before --from")
	}
	return app.LoadAuditProviders(environ, first, last)
}
