// Package doctor tells an operator what is wrong with a deployment before a buyer
// finds out.
//
// Invariants:
//   - It moves no money, sends no message and changes nothing in the database.
//   - Each check has a time limit, and gives one line that ends in its fix.
//   - No line holds a secret. A driver's error can quote a URI, so only our own
//     words for it are printed.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/sekali-dev/sekali/internal/gateway"
)

// Verdict is the first word of a line. Only Fail changes the exit status.
type Verdict string

// The verdicts. Skip is for what is turned off, or cannot be checked yet.
const (
	OK   Verdict = "ok"
	Warn Verdict = "warn"
	Fail Verdict = "FAIL"
	Skip Verdict = "skip"
)

// ErrFailed is the outcome of a run in which a check failed.
var ErrFailed = errors.New("a check failed")

// Line is the outcome of one check.
type Line struct {
	Verdict         Verdict
	Subject, Detail string
}

// Doctor prints each line as soon as its check ends.
type Doctor struct {
	// Lines are those that have been printed.
	Lines []Line

	out io.Writer
	// timeout bounds one call to a provider, WhatsApp or the identity provider.
	timeout   time.Duration
	counts    map[Verdict]int
	unwritten error
}

// New returns a Doctor that has checked nothing.
func New(out io.Writer, timeout time.Duration) *Doctor {
	return &Doctor{out: out, timeout: timeout, counts: map[Verdict]int{}}
}

// Say prints the line of one check.
func (d *Doctor) Say(verdict Verdict, subject, format string, args ...any) {
	d.counts[verdict]++
	line := Line{verdict, subject, strings.Join(strings.Fields(fmt.Sprintf(format, args...)), " ")}
	d.Lines = append(d.Lines, line)
	d.print("%-4s  %-22s  %s\n", line.Verdict, line.Subject, line.Detail)
}

func (d *Doctor) print(format string, args ...any) {
	if _, err := fmt.Fprintf(d.out, format, args...); err != nil {
		d.unwritten = err
	}
}

// Finish prints the counts, and returns ErrFailed if any check failed.
func (d *Doctor) Finish() error {
	d.print("\n%d ok, %d failed, %d to note, %d skipped\n", d.counts[OK], d.counts[Fail], d.counts[Warn], d.counts[Skip])
	if d.unwritten == nil && d.counts[Fail] > 0 {
		return ErrFailed
	}
	return d.unwritten
}

// Examine prints what a feature finds of its own set-up. Its errors are printed as
// they are, so each must name its fix and hold no secret.
func (d *Doctor) Examine(ctx context.Context, feature string, examine func(context.Context) []gateway.Finding) {
	d.examine(ctx, feature, examine, error.Error)
}

// examine has explain word the errors that are no SetupFault. It returns the
// subjects that failed.
func (d *Doctor) examine(ctx context.Context, feature string, examine func(context.Context) []gateway.Finding, explain func(error) string) (failed []string) {
	ctx, cancel := context.WithTimeout(ctx, d.timeout)
	defer cancel()
	for _, finding := range examine(ctx) {
		subject := feature + " " + finding.Subject
		if finding.Err == nil {
			d.Say(OK, subject, "%s", finding.Detail)
			continue
		}
		failed = append(failed, finding.Subject)
		d.Say(Fail, subject, "%s", fixFor(finding.Err, explain))
	}
	return failed
}

func fixFor(err error, otherwise func(error) string) string {
	if setup, ok := errors.AsType[*gateway.SetupFault](err); ok {
		return setup.Error()
	}
	return otherwise(err)
}
