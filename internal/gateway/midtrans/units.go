package midtrans

import (
	"cmp"
	"errors"
	"regexp"
	"strconv"
	"time"

	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/money"
)

// wib is Western Indonesian Time, in which Midtrans writes times without saying so.
var wib = time.FixedZone("WIB", 7*60*60)

var decimalAmount = regexp.MustCompile(`^(\d{1,15})(?:\.(\d{1,2}))?$`)

func rupiah(amount money.Money) int64 { return amount.Cents / money.CentsPerRupiah }

// parseAmount reads an amount such as "150000.00" without going through a float.
func parseAmount(text, currency string) (money.Money, error) {
	parts := decimalAmount.FindStringSubmatch(text)
	if parts == nil {
		return money.Money{}, errors.New("midtrans: the reply has no readable amount")
	}
	cents, err := strconv.ParseInt(parts[1]+(parts[2] + "00")[:2], 10, 64)
	return money.Money{Cents: cents, Currency: cmp.Or(currency, money.IDR)}, err
}

// parseTime gives zero for a time that it cannot read, which is no reason to
// leave money unrecorded.
func parseTime(text string) time.Time {
	at, _ := time.ParseInLocation(time.DateTime, text, wib)
	return at.UTC()
}

// window states the payment's deadline as Midtrans takes it: a start and whole
// minutes. The start is counted back from the deadline, so that the two agree to
// the second however late the request is sent.
func window(payment gateway.Payment) (start string, minutes int64) {
	minutes = wholeMinutes(payment.ExpiresAt.Sub(payment.CreatedAt))
	return payment.ExpiresAt.Add(-time.Duration(minutes) * time.Minute).In(wib).Format(time.DateTime + " -0700"), minutes
}

// wholeMinutes rounds up.
func wholeMinutes(d time.Duration) int64 { return int64((d + time.Minute - 1) / time.Minute) }
