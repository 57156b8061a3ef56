package console

import (
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/sekali-dev/sekali/internal/console/wording"
	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/history"
	"github.com/sekali-dev/sekali/internal/outbox"
	"github.com/sekali-dev/sekali/internal/payment"
)

// entry is one line of a timeline.
type entry struct {
	at                         time.Time
	headline, detail, by, link string
}

func (v *visit) entryOf(e history.Event) entry {
	line := entry{at: e.At, headline: wording.Event(e.What).In(v.language), detail: e.Detail, by: e.By}
	if typed := slices.Contains(withReason, e.What) || strings.HasSuffix(e.What, "_resolved"); !typed || e.Detail == history.Erased {
		line.detail = v.sentence(e.Detail)
	}
	if path, named := namingRecord[e.What]; named && v.can(path) && uuid.Validate(e.Detail) == nil {
		line.detail, line.link = "", at(path, e.Detail)
	}
	return line
}

// withReason are the events whose detail a person typed, and which stays as it was typed.
var withReason = []string{"access_granted", "access_ended", "access_moved", "link_confirmed", "closed", outbox.Redelivered, outbox.Resolved}

// namingRecord are the events whose detail is another record's id.
var namingRecord = map[string]string{
	"replaced": purchasePath, "paid_again": purchasePath, "other_order_refunded": purchasePath, "copied": messagePath,
	"imported": importPath, "found": statementPath, "gone": statementPath, "found_by_reconciliation": statementPath,
}

// timelineOf merges a purchase's history with that of its messages.
func (v *visit) timelineOf(e enrollment.Enrollment, messages []outbox.Message) []entry {
	entries := each(e.History, func(event history.Event) entry {
		line := v.entryOf(event)
		// The reason is on the refund, and not in the history.
		asked := slices.IndexFunc(e.Refunds, func(r payment.Refund) bool { return r.CreatedAt.Equal(event.At) && r.By == event.By })
		if event.What == "refund_requested" && asked >= 0 && e.Refunds[asked].Reason != "" {
			line.detail += " · " + e.Refunds[asked].Reason
		}
		return line
	})
	for _, m := range messages {
		entries = append(entries, entry{
			at: m.CreatedAt, headline: v.name(channels, m.Channel), link: at(messagePath, m.ID),
			detail: subjectOf(m) + " · " + v.name(messageStatuses, m.Status),
		})
		entries = append(entries, each(m.History, v.entryOf)...)
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return a.at.Compare(b.at) })
	return entries
}
