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

const (
	reportWidth = 100
	// longRun is so many intents that the rarest errands are sure to be among them.
	longRun = 5000
)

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
	rowIntents      = "Intents"
	rowTopology     = "On MongoDB"
	rowCommits      = "On commit"
	rowFaults       = "Faults"
	rowEffects      = "Disturbances"
	rowReplies      = "Replies"
	rowEnrollments  = "Enrollments"
	rowOffers       = "Offers"
	rowMoved        = "Money moved"
	rowSent         = "Sent"
	rowFlagged      = "Flagged"
	rowUnanswerable = "Unanswerable"
	rowWaiting      = "Waiting"
	rowStatements   = "Reconciled"
	rowExcused      = "Excused"
)

var rows = []string{
	rowIntents, rowTopology, rowCommits, rowFaults, rowEffects, rowReplies, rowEnrollments, rowOffers, rowMoved, rowSent,
	rowFlagged, rowUnanswerable, rowWaiting, rowStatements, rowExcused,
}

// report is the figures and the verdict of one seed, or of all.
type report struct {
	Title string
	// Whole includes starting the servers, and the checks.
	Load, Settling, Whole time.Duration
	Counts                map[string]map[string]int
	Violations            []violation
}

func newReport(title string) *report {
	r := &report{Title: title, Counts: map[string]map[string]int{}}
	for _, row := range rows {
		r.Counts[row] = map[string]int{}
	}
	return r
}

func (r *report) count(ev *evidence, faults, effects map[string]int) {
	maps.Copy(r.Counts[rowFaults], faults)
	maps.Copy(r.Counts[rowEffects], effects)
	for _, it := range ev.intents {
		r.Counts[rowIntents][it.kind]++
		if it.twins {
			r.Counts[rowEffects]["intents sent as twins"]++
		}
		if !it.told(func(a answer) bool { return !a.unknown() }) {
			r.Counts[rowEffects]["intents abandoned unanswered"]++
		}
		for _, a := range it.answers {
			r.Counts[rowReplies][a.String()]++
		}
	}
	for _, e := range ev.enrollments {
		r.Counts[rowEnrollments][e.Status]++
		for _, flag := range e.Flags {
			r.Counts[rowFlagged][flag.Reason]++
		}
	}
	countOffers(ev, r.Counts[rowOffers])
	for _, s := range ev.moved() {
		r.Counts[rowMoved][fmt.Sprint(s.provider, " ", s.Kind)]++
	}
	for _, p := range ev.postings {
		if p.Refused == "" && (p.Kind == credit || p.Kind == transfer) {
			r.Counts[rowMoved][p.Kind]++
		}
	}
	r.Counts[rowSent]["events"], r.Counts[rowSent]["billed messages"] = len(ev.events), len(ev.billed)
	for _, m := range ev.outbox {
		if m.Attention {
			r.Counts[rowFlagged]["message needs attention"]++
		} else if m.Status == "unknown" {
			r.Counts[rowWaiting]["messages with no status yet"]++
		}
	}
}

// vacuous names what the run never tried or never got to work.
func (r *report) vacuous(w *world) (violations []violation) {
	need := func(row string, names ...string) {
		for _, name := range names {
			if r.Counts[row][name] == 0 {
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
	if varied := r.total(rowIntents) - r.Counts[rowEffects][plainIntents]; !w.Naive && varied >= longRun {
		need(rowReplies, "409 too_many_open_orders")
		need(rowEffects, limitsSet, limitsRefused)
	}
	return violations
}

func (r *report) total(row string) (total int) {
	for _, n := range r.Counts[row] {
		total += n
	}
	return total
}

func (r *report) add(seed *report) {
	r.Load, r.Settling, r.Whole = r.Load+seed.Load, r.Settling+seed.Settling, r.Whole+seed.Whole
	for row, counts := range seed.Counts {
		for name, n := range counts {
			r.Counts[row][name] += n
		}
	}
	for _, v := range seed.Violations {
		r.Violations = append(r.Violations, violation{v.Rule, seed.Title + ": " + v.Detail})
	}
}

func (r *report) write(out io.Writer) {
	var text strings.Builder
	fmt.Fprintf(&text, "\n%s: %.0f s of load, %.0f s to settle, %.0f s in all\n", r.Title, r.Load.Seconds(), r.Settling.Seconds(), r.Whole.Seconds())
	for _, row := range rows {
		if row == rowCommits && r.total(row) == 0 {
			continue
		}
		line := fmt.Sprintf("  %-12s %7d ", row, r.total(row))
		indent := strings.Repeat(" ", len(line))
		for _, name := range slices.Sorted(maps.Keys(r.Counts[row])) {
			item := fmt.Sprintf(" %s: %d;", name, r.Counts[row][name])
			if len(line)+len(item) > reportWidth {
				text.WriteString(line + "\n")
				line = indent
			}
			line += item
		}
		text.WriteString(strings.TrimRight(line, "; ") + "\n")
	}
	fmt.Fprintf(&text, "  %-12s %7d\n", "Violations", len(r.Violations))
	for _, v := range r.Violations {
		fmt.Fprintf(&text, "    %s: %s\n", v.Rule, v.Detail)
	}
	_, _ = io.WriteString(out, text.String())
}
