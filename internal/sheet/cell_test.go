package sheet_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/sheet"
)

func centsOf(text string) (cents int64, err error) {
	err = sheet.Read(strings.NewReader("Order ID;Amount\nA;\""+text+`"`), columns, func(row sheet.Row) error {
		cents, err = row.Cents(amount)
		return err
	})
	return cents, err
}

func timesOf(text string) (times []time.Time, err error) {
	err = sheet.Read(strings.NewReader("Order ID;Amount;Time\nA;1;"+text), columns, func(row sheet.Row) error {
		times, err = row.Times(paidAt, wib)
		return err
	})
	return times, err
}

func TestAmounts(t *testing.T) {
	for want, texts := range map[int64][]string{
		250_000_00: {
			"250000", "250000.00", "250.000", "Rp250.000,00", "250,000", "250 000", "250\u00a0000,00", "Rp 250.000,-", "Rp. 250.000.-",
			"IDR 250,000.00", "250.000 idr", "+250000", "250000,0", "250000.0000", "2.50000E+05", "000250000", "\u200e Rp\u202f250.000 ",
		},
		1_250_000_50:      {"1.250.000,50", "1,250,000.50", "1250000.5", "1 250 000,5"},
		-50_000_00:        {"-Rp50.000", "(50.000)", "Rp-50.000", "Rp (50.000)", "(Rp50.000)", "−50000", "-Rp 50.000,-"},
		1_234_00:          {"1.234", "1,234"},
		1_23:              {"1.23", "1,23"},
		0:                 {"0", "0,00", "-0", " Rp-   ", "0E+00"},
		10_000_000_000_00: {"10.000.000.000"},
	} {
		for _, text := range texts {
			cents, err := centsOf(text)
			require.NoError(t, err, text)
			assert.Equal(t, want, cents, text)
		}
	}
}

func TestAnAmountIsNeverGuessed(t *testing.T) {
	for message, texts := range map[string][]string{
		"missing":       {"", " "},
		"not an amount": {"$250", "USD 250", "250rb", "-", "Rp", "NaN", "#N/A", "250.000-", "--5", "+-5", "(-5)", "(5", "Rp5 Rp", "100\n200", "####", "5%"},
		"lost digits":   {"2.5E+05", "1.25000E+06", "-2,5e+05"},
		"more than one way": {
			"25.00.000", "2500.000", "0.250", "1,250.000", "1.250,000", "1.250.00", "1,25,000", "250.", ".5", "25 00", "1.250 000", "250.50,-", "13.04.2025",
		},
		"more than two decimals": {"1.2345", "250.000,0001"},
		"larger than":            {"10.000.000.000,01", "-99999999999999999999999"},
	} {
		for _, text := range texts {
			t.Run(text, func(t *testing.T) {
				_, err := centsOf(text)
				assertRefused(t, err, fault.ValidationFailed, "Amount", message)
			})
		}
	}
}

func TestTimes(t *testing.T) {
	for want, texts := range map[string][]string{
		"": {"", " "},
		"2025-04-30 14:30:00": {
			"2025-04-30 14:30:00", "2025-04-30T14:30", "2025/4/30 14:30", "2025-04-30T07:30:00Z", "2025-04-30T14:30:00+07:00", "2025-04-30 13:00:00 +0530",
			"2025-04-29 23:30-08", "2025-04-30 14:30 WIB", "2025-04-30 15.30 WITA", "2025-04-30 16:30:00 wit", "2025-04-30 14:30 GMT+7",
			"30/04/2025 14.30", "30/04/2025  14.30.00", "30-04-25 14:30", "30.04.2025 14:30", "4/30/25 2:30 PM", "4/30/2025, 2:30:00\u202fpm",
			"30 April 2025 pukul 14.30", "30-Apr-25 14:30", "Apr 30, 2025 at 2:30 PM", "Rabu, 30 April 2025 14.30", "45777,6041666667",
		},
		"2025-04-30 14:30:05.25":                     {"2025-04-30 14:30:05.250", "30/04/2025 14.30.05,25"},
		"2025-04-30 00:05:00":                        {"4/30/2025 12:05 AM"},
		"2025-04-30 12:05:00":                        {"4/30/2025 12:05 PM"},
		"2025-08-03 00:00:00":                        {"2025-08-03", "3 Agustus 2025", "03-Agu-25", "August 3, 2025", "3 Aug. 2025", "2025-08-03 WIB"},
		"2025-05-05 00:00:00":                        {"05/05/2025", "5 Mei 2025"},
		"2024-02-29 00:00:00":                        {"29/2/24"},
		"1999-12-31 00:00:00":                        {"31/12/99"},
		"2025-04-03 00:00:00 or 2025-03-04 00:00:00": {"03/04/2025", "3-4-25"},
		"2025-04-03 14:30:00 or 2025-03-04 14:30:00": {"3/4/2025 2:30 PM"},
	} {
		for _, text := range texts {
			times, err := timesOf(text)
			require.NoError(t, err, text)
			assert.Equal(t, want, show(times), text)
		}
	}
}

func TestADateIsNeverGuessed(t *testing.T) {
	for _, text := range []string{
		"31/04/2025", "29/02/2025", "13/13/2025", "2025-13-01", "0/4/2025", "30/04", "30-Apr", "Apr-25", "30 Apr 14.30", "30/04/202", "30/04/20255", "14:30", "30:05.0",
		"20250431", "30042025", "########", "kemarin", "30 Foo 2025", "Apr Mei 2025", "0001-01-01 00:00:00", "2025-04-30 24:00", "2025-04-30 14:60", "2025-04-30 14:30:60",
		"2025-04-30 14:30 PM", "2025-04-30 14", "2025-04-30 14:30.50", "2025-04-30 14:30 EST", "2025-04-30 14:30+25:00", "2025-04-30 - 2025-05-30",
	} {
		t.Run(text, func(t *testing.T) {
			_, err := timesOf(text)
			assertRefused(t, err, fault.ValidationFailed, "Time", `Row 2, column "Time"`)
		})
	}
}
