package importer

import (
	"cmp"
	"regexp"
	"strings"
	"time"
	"unicode"

	"github.com/sekali-dev/sekali/internal/auth"
	"github.com/sekali-dev/sekali/internal/calendar"
	"github.com/sekali-dev/sekali/internal/money"
	"github.com/sekali-dev/sekali/internal/sheet"
)

// maxTextBytes is the most that a token's sub has, and more than an email does.
const maxTextBytes = 255

var (
	// missing is what databases, pandas and Excel write where there is no value.
	missing = regexp.MustCompile(`(?i)^(null|nan|none|n/a|\\N|-|#+|#(n/a|ref!|value!|name\?|div/0!|null!|num!))$`)
	// noEnd is what MySQL and WordPress keep for an end that there is not.
	noEnd = regexp.MustCompile(`^0(000-00-00( 00:00:00)?)?$`)
	// asFloat is a whole number from a column that had gaps in pandas, or decimals in Excel.
	asFloat = regexp.MustCompile(`^(\d+)\.00?$`)
	// oneMark is thousands in rupiah, and may be three decimals in another currency.
	oneMark = regexp.MustCompile(`^\d{1,3}\.\d{3}$`)
)

func present(text string) string {
	if missing.MatchString(text) {
		return ""
	}
	return text
}

func isLine(text string) bool {
	return len(text) <= maxTextBytes && !strings.ContainsFunc(text, unicode.IsControl)
}

// readID is strict, because an order that is imported under a wrong id stays so.
func readID(cells sheet.Row, column int) (string, error) {
	const ifRight = "If it is the right id, put ' before it."
	switch id, err := cells.ID(column); {
	case err != nil:
		return "", err
	case !isLine(id):
		return "", cells.Refuse(column, "An id is one line of at most %d bytes.", maxTextBytes)
	case present(id) == "":
		return "", cells.Refuse(column, "The id is missing.")
	// One that is marked as text is meant as it stands, and a course's is looked up.
	case id != cells.Text(column), column == columnCourse:
		return id, nil
	case groupedBy.MatchString(id):
		return "", cells.Refuse(column, "This id seems to be a number with its thousands marked. Remove the marks. %s", ifRight)
	case column == columnLearner && asFloat.ReplaceAllString(id, "$1") == "0":
		return "", cells.Refuse(column, "Shops write 0 for a guest. Give the learner's id, or leave the row out. %s", ifRight)
	default:
		return asFloat.ReplaceAllString(id, "$1"), nil
	}
}

func readLearner(cells sheet.Row) (string, error) {
	id, err := readID(cells, columnLearner)
	if auth.IsKey(id) {
		return "", cells.Refuse(columnLearner, "An id that begins with %q is a staff key's, not a learner's.", auth.KeyActor)
	}
	return id, err
}

func readEmail(cells sheet.Row) (string, error) {
	email := present(cells.Text(columnEmail))
	if email != "" && (!isLine(email) || !strings.Contains(email, "@")) {
		return "", cells.Refuse(columnEmail, "This is not an email address. Mend it, or leave the cell empty.")
	}
	return email, nil
}

func readAmount(cells sheet.Row) (money.Money, error) {
	currency := cmp.Or(strings.ToUpper(present(cells.Text(columnCurrency))), money.IDR)
	if currency == "RP" {
		currency = money.IDR
	}
	hundredths, err := cells.Cents(columnAmount)
	amount, exact := money.FromHundredths(hundredths, currency)
	switch written := strings.ToUpper(cells.Text(columnAmount)); {
	case err != nil:
		return amount, err
	case money.Money{Currency: currency}.Check("") != nil:
		return amount, cells.Refuse(columnCurrency, "This is not an ISO 4217 code, such as IDR.")
	case currency != money.IDR && (strings.Contains(written, "RP") || strings.Contains(written, money.IDR)):
		return amount, cells.Refuse(columnAmount, "The amount is in rupiah, and the currency is %s.", currency)
	case currency != money.IDR && oneMark.MatchString(written):
		return amount, cells.Refuse(columnAmount, "In %s this may have three decimals, or be thousands. Write it as 49.99 or 49990.", currency)
	case hundredths < 0:
		return amount, cells.Refuse(columnAmount, "The amount is negative. Leave out refunds, and the purchases that they undid.")
	case !exact || amount.Check("") != nil:
		return amount, cells.Refuse(columnAmount, "The amount has a fraction that cannot be paid in %s. Round it.", currency)
	}
	return amount, nil
}

func (f file) readPaidAt(cells sheet.Row) (paidAt, monthFirst time.Time, err error) {
	if paidAt, monthFirst, err = f.readDate(cells, columnPaidAt); err == nil && paidAt.IsZero() {
		err = cells.Refuse(columnPaidAt, "The date is missing. Leave out the orders that were never paid.")
	}
	return paidAt, monthFirst, err
}

// readAccessUntil takes midnight for a date, since that is how spreadsheets keep one, and
// lets it last to the end of that day.
func (f file) readAccessUntil(cells sheet.Row) (until, monthFirst time.Time, err error) {
	if text := present(cells.Text(columnAccessUntil)); text == "" || noEnd.MatchString(text) {
		return until, monthFirst, nil
	}
	toEnd := func(t time.Time) time.Time {
		if !t.IsZero() && calendar.DayBefore(t, f.cfg.Zone).Until.Equal(t) {
			return calendar.EndOfDay(t, 0, f.cfg.Zone)
		}
		return t
	}
	until, monthFirst, err = f.readDate(cells, columnAccessUntil)
	return toEnd(until), toEnd(monthFirst), err
}

// readDate returns the second reading too, if there is one, and notes what the cell
// shows of the file's order. Parts of a second go, since a file that is saved again loses them.
func (f file) readDate(cells sheet.Row, column int) (date, monthFirst time.Time, err error) {
	readings, err := cells.Times(column, f.cfg.Zone)
	if len(readings) == 0 {
		return date, monthFirst, err
	}
	if len(readings) == 2 {
		monthFirst = readings[1].Truncate(time.Second)
	}
	if order, asked := cells.DateOrder(column), f.work.DateOrder; order != "" {
		if f.dateOrders[order] = true; asked != "" && asked != order {
			err = cells.Refuse(column, "This is no date in the order %s, which date_order asks for.", asked)
		}
	}
	return readings[0].Truncate(time.Second), monthFirst, err
}
