package voucher

import (
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/money"
)

func TestFingerprintsNeverChange(t *testing.T) {
	for want, spellings := range map[string][]IssueRequest{
		"8375036e452d35a62c03c9728f336c5b207824af20d309972197be02500a6aed": {
			{Code: "HEMAT50", Count: 1, Terms: Terms{
				PercentOff: 50, CourseIDs: []string{"go-101", "go-201"}, ValidFrom: "2027-11-30T17:00:00Z",
				ValidUntil: "2027-12-12", MaxUses: new(int64(10)), MaxUsesPerLearner: new(int64(1)),
			}},
			{Code: " hemat50", Terms: Terms{
				PercentOff: 50, AmountOff: money.Rupiah(0), CourseIDs: []string{"go-201", " go-101", "go-201"},
				ValidFrom: "2027-12-01t00:00:00.000+07:00", ValidUntil: "2027-12-12 ", MaxUses: new(int64(10)), MaxUsesPerLearner: new(int64(1)),
			}},
		},
		"f13af8e1b6317cd91be5188bedff8bcf45a0b4893ed4a77cf894a886189e64d6": {
			{Count: 25, Terms: Terms{AmountOff: money.Rupiah(50_000)}},
			{Count: 25, Terms: Terms{AmountOff: money.Money{Cents: 5_000_000}, CourseIDs: []string{}}},
			{Count: 25, Terms: Terms{AmountOff: money.Money{Cents: 5_000_000, Currency: "idr"}}},
		},
	} {
		for _, request := range spellings {
			assert.Equal(t, want, request.Fingerprint(), request)
		}
	}
}

func TestPastedCodesAreNormalised(t *testing.T) {
	for _, pasted := range []string{
		" hemat-50 ", "HEMAT\u200b-50", "\ufeff hemat-50\r\n", "\u00a0Hemat-50\u3000", "\u202aHEMAT-50\u202c",
		"HE\u00adMAT-50", "HEMAT\u201150", "HEMAT\u201350", "HEMAT-50\ufe0f", "\u3164HEMAT-50\x00",
	} {
		assert.Equal(t, "HEMAT-50", NormalizeCode(pasted), "%+q", pasted)
	}
	assert.Empty(t, NormalizeCode(" \u200b "))
}

func TestGeneratedCodesDifferAndHaveNoLookAlikes(t *testing.T) {
	const n = 2000
	codes, characters := map[string]bool{}, map[rune]bool{}
	for range n {
		code := generateCode()
		require.Len(t, code, generatedLength)
		require.Regexp(t, validCode, code)
		require.False(t, strings.ContainsAny(code, "0OQ1IL2Z5S8BUV"), code)
		codes[code] = true
		for _, r := range code {
			characters[r] = true
		}
	}
	assert.Len(t, codes, n)
	assert.Len(t, characters, len(alphabet))
}

func TestPercentageIsTheLeastPayableAmountThatCoversIt(t *testing.T) {
	prices := []money.Money{
		money.Rupiah(0), money.Rupiah(1), money.Rupiah(99_999), {Cents: money.MaxCents, Currency: money.IDR},
		{Cents: 1999, Currency: "USD"}, {Cents: 333, Currency: "JPY"},
	}
	for _, price := range prices {
		for percent := int64(1); percent <= 100; percent++ {
			off := Voucher{PercentOff: percent}.off(price)
			require.Zero(t, off%price.Step())
			require.LessOrEqual(t, off, price.Cents)
			require.GreaterOrEqual(t, off*100, price.Cents*percent)
			require.Less(t, (off-price.Step())*100, price.Cents*percent)
		}
	}
}

func TestBadTermsNameTheirField(t *testing.T) {
	for field, all := range map[string][]Terms{
		"percent_off":          {{}, {PercentOff: 101}, {PercentOff: -1}, {PercentOff: 5, AmountOff: money.Rupiah(5)}},
		"amount_off_cents":     {{AmountOff: money.Money{Cents: 150}}, {AmountOff: money.Rupiah(-1)}},
		"currency":             {{AmountOff: money.Money{Cents: 100, Currency: "RP"}}},
		"course_ids":           {{PercentOff: 5, CourseIDs: []string{" "}}},
		"max_uses":             {{PercentOff: 5, MaxUses: new(int64(0))}},
		"max_uses_per_learner": {{PercentOff: 5, MaxUsesPerLearner: new(int64(0))}},
		"valid_from":           {{PercentOff: 5, ValidFrom: "12/12/2027"}, {PercentOff: 5, ValidFrom: "2027-12-12T10:00:00"}},
		"valid_until": {
			{PercentOff: 5, ValidUntil: "2027-02-30"}, {PercentOff: 5, ValidUntil: "0001-01-01T00:00:00Z"},
			{PercentOff: 5, ValidFrom: "2027-12-13", ValidUntil: "2027-12-12"},
		},
	} {
		for _, terms := range all {
			_, err := terms.normalized().voucher(time.UTC)
			var refusal *fault.Error
			require.ErrorAs(t, err, &refusal, terms)
			assert.Contains(t, refusal.Fields, field, terms)
		}
	}
}
