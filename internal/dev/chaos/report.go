package chaos

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sekali-dev/sekali/internal/dev/sim"
)

const reportWidth = 100

// tally counts by name. It is safe for concurrent use.
type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

func (t *tally) add(name string, n int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.counts == nil {
		t.counts = map[string]int{}
	}
	t.counts[name] += n
}

func (t *tally) snapshot() map[string]int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return maps.Clone(t.counts)
}

// The report's rows, in order.
const (
	rowIntents     = "Intents"
	rowFaults      = "Faults"
	rowEffects     = "Disturbances"
	rowReplies     = "Replies"
	rowEnrollments = "Enrollments"
	rowOffers      = "Offers"
	rowMoved       = "Money moved"
	rowSent        = "Sent"
	rowFlagged     = "Flagged"
	rowWaiting     = "Waiting"
	rowStatements  = "Reconciled"
	rowExcused     = "Excused"
)

var rows = []string{rowIntents, rowFaults, rowEffects, rowReplies, rowEnrollments, rowOffers, rowMoved, rowSent, rowFlagged, rowWaiting, rowStatements, rowExcused}

// report is the figures and the verdict of one seed, or of all.
type report struct {
	title          string
	load, settling time.Duration
	counts         map[string]map[string]int
	violations     []violation
}

func newReport(title string) *report {
	r := &report{title: title, counts: map[string]map[string]int{}}
	for _, row := range rows {
		r.counts[row] = map[string]int{}
	}
	return r
}

func (r *report) count(ev *evidence, faults, effects map[string]int) {
	maps.Copy(r.counts[rowFaults], faults)
	maps.Copy(r.counts[rowEffects], effects)
	for _, it := range ev.intents {
		r.counts[rowIntents][it.kind]++
		if it.twins {
			r.counts[rowEffects]["intents sent as twins"]++
		}
		if !it.told(func(a answer) bool { return !a.unknown() }) {
			r.counts[rowEffects]["intents abandoned unanswered"]++
		}
		for _, a := range it.answers {
			r.counts[rowReplies][a.String()]++
		}
	}
	for _, e := range ev.enrollments {
		r.counts[rowEnrollments][e.Status]++
		for _, flag := range e.Flags {
			r.counts[rowFlagged][flag.Reason]++
		}
	}
	countOffers(ev, r.counts[rowOffers])
	for _, s := range ev.moved() {
		r.counts[rowMoved][fmt.Sprint(s.provider, " ", s.Kind)]++
	}
	for _, p := range ev.postings {
		if p.Refused == "" && (p.Kind == credit || p.Kind == transfer) {
			r.counts[rowMoved][p.Kind]++
		}
	}
	r.counts[rowSent]["events"], r.counts[rowSent]["billed messages"] = len(ev.events), len(ev.billed)
	for _, m := range ev.outbox {
		if m.Attention {
			r.counts[rowFlagged]["message needs attention"]++
		} else if m.Status == "unknown" {
			r.counts[rowWaiting]["messages with no status yet"]++
		}
	}
}

// vacuous names what the run never tried or never got to work.
func (r *report) vacuous(w *world) (violations []violation) {
	need := func(row string, names ...string) {
		for _, name := range names {
			if r.counts[row][name] == 0 {
				violations = append(violations, violation{vacuousRun, fmt.Sprintf("%s has no %q", row, name)})
			}
		}
	}
	for _, f := range w.faults() {
		need(rowFaults, f.name)
	}
	for _, in := range w.instances {
		need(rowMoved, fmt.Sprint(in.gateway, " ", sim.Charge))
	}
	if !w.Naive {
		need(rowIntents, byCard, byQRIS, byPage, byBalance, cancel, refund, credit, transfer, message, grant, move)
		need(rowMoved, "balance payment", credit, transfer)
		need(rowReplies, "409 course_full", "422 voucher_refused", "402 payment_declined")
		need(rowEnrollments, "refunded", "cancelled", "reversed")
		need(rowEffects, paidInTime, paidAFee, paidUnlisted, switched, paidAfterSwitch, paidBesideAnOpen, "intents sent as twins")
		need(rowOffers, bundlesSold, ownedTwoWays, renewalsSold, runsShortened, expiriesSeen, expiriesInLoad)
		need(rowFlagged, "refund_due")
		need(rowSent, "events", "billed messages")
		for name := range w.providers {
			need(rowStatements, name+" rows matched")
		}
	}
	return violations
}

func (r *report) add(seed *report) {
	r.load, r.settling = r.load+seed.load, r.settling+seed.settling
	for row, counts := range seed.counts {
		for name, n := range counts {
			r.counts[row][name] += n
		}
	}
	for _, v := range seed.violations {
		r.violations = append(r.violations, violation{v.rule, seed.title + ": " + v.detail})
	}
}

func (r *report) write(out io.Writer) {
	var text strings.Builder
	fmt.Fprintf(&text, "\n%s: %.0f s of load, %.0f s to settle\n", r.title, r.load.Seconds(), r.settling.Seconds())
	for _, row := range rows {
		total := 0
		for _, n := range r.counts[row] {
			total += n
		}
		line := fmt.Sprintf("  %-12s %7d ", row, total)
		indent := strings.Repeat(" ", len(line))
		for _, name := range slices.Sorted(maps.Keys(r.counts[row])) {
			item := fmt.Sprintf(" %s: %d;", name, r.counts[row][name])
			if len(line)+len(item) > reportWidth {
				text.WriteString(line + "\n")
				line = indent
			}
			line += item
		}
		text.WriteString(strings.TrimRight(line, "; ") + "\n")
	}
	fmt.Fprintf(&text, "  %-12s %7d\n", "Violations", len(r.violations))
	for _, v := range r.violations {
		fmt.Fprintf(&text, "    %s: %s\n", v.rule, v.detail)
	}
	_, _ = io.WriteString(out, text.String())
}
