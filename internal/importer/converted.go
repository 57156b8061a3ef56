package importer

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"github.com/sekali-dev/sekali/internal/money"
	"github.com/sekali-dev/sekali/internal/sheet"
)

// conversion finds a file that Excel opened in another region's format. Excel then
// misreads the cells that it can read, and leaves the others as text: 03/04/2025 becomes
// 4 March beside 25/04/2025, and 250.000 becomes 250 beside 1.250.000. No one cell shows it.
type conversion struct{ dates, amounts signs }

// signs are what one column shows.
type signs struct {
	// suspect is the first row with a cell that Excel could have misread.
	suspect int
	// skipped is a cell that it could not have read, and cleared one that it would not
	// have left so.
	skipped, cleared bool
}

func (s signs) found() bool { return s.suspect > 0 && s.skipped && !s.cleared }

var (
	bareAmount = regexp.MustCompile(`^[1-9]\d{0,2}$`)
	groupedBy  = regexp.MustCompile(`^\d{1,3}([.,]\d{3})+$`)
)

func (c *conversion) note(cells sheet.Row, amount money.Money, paidAt time.Time) {
	const lastMonth = 12
	switch {
	case !cells.IsNumber(columnPaidAt):
		c.dates.skipped = c.dates.skipped || cells.DateOrder(columnPaidAt) != ""
	case paidAt.Day() > lastMonth:
		c.dates.cleared = true
	case paidAt.Day() != int(paidAt.Month()):
		c.dates.suspect = cmp.Or(c.dates.suspect, cells.Number)
	}
	switch text := cells.Text(columnAmount); {
	case amount.Currency != money.IDR:
	case bareAmount.MatchString(text):
		c.amounts.suspect = cmp.Or(c.amounts.suspect, cells.Number)
	case !groupedBy.MatchString(text):
	case strings.Count(text, ".")+strings.Count(text, ",") > 1:
		c.amounts.skipped = true
	default:
		c.amounts.cleared = true
	}
}

func (c *conversion) refuse(w *Work) {
	const advice = "Send the file as it was exported, without saving it in Excel."
	if c.dates.found() {
		w.refuse(c.dates.suspect, columnPaidAt, "Excel seems to have swapped day and month here, since it left the dates after the 12th as text. %s", advice)
	}
	if c.amounts.found() {
		w.refuse(c.amounts.suspect, columnAmount, "Excel seems to have cut the thousands off this amount, since it left the millions as text. %s If the amount is right, put Rp before it.", advice)
	}
}
