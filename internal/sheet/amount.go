package sheet

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/sekali-dev/sekali/internal/money"
)

// problem is what is wrong with a cell, as a sentence for the person who sent it.
type problem string

const (
	notAnAmount     problem = "This is not an amount in rupiah. Write it as 250000, 250.000 or Rp250.000,00."
	roundedAmount   problem = "The amount is in scientific notation, and may have lost digits. Write it in full."
	unclearGrouping problem = "The amount's separators can be read in more than one way. Write it as 1250000 or 1.250.000,00."
	tooManyDecimals problem = "The amount has more than two decimals."
	amountTooLarge  problem = "The amount is larger than Rp10.000.000.000."
)

// Cents returns a decimal amount in hundredths, with its sign. An empty cell is refused.
func (r Row) Cents(column int) (int64, error) {
	var cents int64
	var wrong problem
	text := r.cell(column)
	switch number, numeric := r.number(column); {
	case text == "":
		wrong = "The amount is missing."
	case numeric:
		cents, wrong = numberCents(number)
	case r.table.shape.cutAtComma(text, r.at(r.table.header.places[column]+1)):
		wrong = "The amount seems to go on in the next cell. Put quotes around an amount that contains a comma."
	default:
		cents, wrong = textCents(text)
	}
	if wrong != "" {
		return 0, r.Refuse(column, "%s", wrong)
	}
	return cents, nil
}

// ParseRupiah reads an amount that a person typed, as a cell's text is read.
func ParseRupiah(text string) (cents int64, ok bool) {
	cents, wrong := textCents(trim(text))
	return cents, wrong == ""
}

func numberCents(number float64) (int64, problem) {
	// noise is more than binary fractions are off by at money.MaxCents, and far
	// less than a third decimal.
	const noise = 0.0005
	cents := math.Round(number * 100)
	switch {
	case math.IsNaN(number):
		return 0, notAnAmount
	case math.Abs(cents) > money.MaxCents:
		return 0, amountTooLarge
	case math.Abs(number*100-cents) > noise:
		return 0, tooManyDecimals
	}
	return int64(cents), ""
}

func textCents(text string) (int64, problem) {
	text, sign := cutSign(fold(text))
	text, currency := cutCurrency(text)
	// Excel's accounting format shows zero as "Rp -".
	if currency && text == "-" {
		return 0, ""
	}
	if sign == 0 {
		text, sign = cutSign(text)
	}
	cents, wrong := unsignedCents(text)
	return cents * cmp.Or(sign, 1), wrong
}

// cutSign returns a sign of 0 where there is none.
func cutSign(text string) (rest string, sign int64) {
	switch first, size := utf8.DecodeRuneInString(text); {
	case first == '(' && strings.HasSuffix(text, ")"):
		return trim(text[1 : len(text)-1]), -1
	case first == '-' || first == '−':
		return trim(text[size:]), -1
	case first == '+':
		return trim(text[size:]), 1
	}
	return text, 0
}

func cutCurrency(text string) (rest string, found bool) {
	for _, currency := range []string{"rp.", "rp", "idr"} {
		if rest, ok := strings.CutPrefix(text, currency); ok {
			return trim(rest), true
		}
		if rest, ok := strings.CutSuffix(text, currency); ok {
			return trim(rest), true
		}
	}
	return text, false
}

// scientificCents reads such as 2.50000e+05, but only if every whole digit is written.
func scientificCents(text string) (int64, problem) {
	digits, exponent, _ := strings.Cut(text, "e+")
	number, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	if err != nil || atoi(exponent) > max(len(digits)-len("0."), 0) {
		return 0, roundedAmount
	}
	return numberCents(number)
}

func unsignedCents(text string) (int64, problem) {
	// ",-" is the Indonesian way to say that there are no decimals.
	dashed := strings.HasSuffix(text, ",-") || strings.HasSuffix(text, ".-")
	if dashed {
		text = text[:len(text)-2]
	}
	if text == "" || strings.Trim(text, "0123456789., ") != "" {
		if scientific.MatchString(text) {
			return scientificCents(text)
		}
		return 0, notAnAmount
	}
	// Rupiah has at most two decimals, so a mark before exactly three digits groups.
	whole, decimals := text, ""
	if mark := strings.LastIndexAny(text, ".,"); !dashed && mark >= 0 && len(text)-mark-1 != 3 {
		whole, decimals = text[:mark], text[mark+1:]
		if whole == "" || decimals == "" || strings.Contains(decimals, " ") || strings.Contains(whole, text[mark:mark+1]) {
			return 0, unclearGrouping
		}
	}
	whole, ok := ungroup(whole)
	if !ok {
		return 0, unclearGrouping
	}
	if len(strings.TrimRight(decimals, "0")) > 2 {
		return 0, tooManyDecimals
	}
	cents, err := strconv.ParseInt(whole+(decimals + "00")[:2], 10, 64)
	if err != nil || cents > money.MaxCents {
		return 0, amountTooLarge
	}
	return cents, ""
}

// ungroup returns the digits of a whole number that has no separator, or the
// same one before every three digits.
func ungroup(whole string) (string, bool) {
	first := strings.IndexAny(whole, "., ")
	if first < 0 {
		return whole, true
	}
	if first == 0 || first > 3 || whole[0] == '0' {
		return "", false
	}
	groups := strings.Split(whole, whole[first:first+1])
	for _, group := range groups[1:] {
		if len(group) != 3 || strings.ContainsAny(group, "., ") {
			return "", false
		}
	}
	return strings.Join(groups, ""), true
}
