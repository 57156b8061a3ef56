package staffkey

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestExpiryIsReadAsPeopleTypeIt(t *testing.T) {
	now, zone := time.Date(2027, 1, 4, 2, 0, 0, 0, time.UTC), time.FixedZone("WIB", 7*3600)
	for text, want := range map[string]string{
		"2027-01-04":                "2027-01-04T16:59:59Z",
		"2027-02-01T18:00:00+07:00": "2027-02-01T11:00:00Z",
		"2027-02-01t18:00:00z":      "2027-02-01T18:00:00Z",
		"90d":                       "2027-04-04T02:00:00Z",
		"90 Days":                   "2027-04-04T02:00:00Z",
		"720h":                      "2027-02-03T02:00:00Z",
		"99999d":                    "2300-10-19T02:00:00Z",
	} {
		at, err := parseExpiry(text, now, zone)
		assert.NoError(t, err, text)
		assert.Equal(t, want, at.UTC().Format(time.RFC3339), text)
	}
	for _, text := range []string{"2027-01-03", "2027-01-04T02:00:00Z", "0d", "0", "-1h", "90", "999999d", "03/04/2027", "2027-02-01T18:00:00"} {
		_, err := parseExpiry(text, now, zone)
		assert.Error(t, err, text)
	}
}
