package whatsapp

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/idempotency"
)

func TestPhoneNumbersAsPeopleWriteThem(t *testing.T) {
	for _, text := range []string{"0812-3456-7890", "6281234567890", "+62 812 3456 7890", "+62 (0)812.3456.7890", "81234567890", "\u202a+62\u00a0812\u20113456\u20117890\u202c\n"} {
		phone, err := NormalizePhone("phone", text)
		require.NoError(t, err, text)
		assert.Equal(t, "+6281234567890", phone, text)
	}
	phone, err := NormalizePhone("phone", "+65 9123 4567")
	require.NoError(t, err)
	assert.Equal(t, "+6591234567", phone)

	for _, text := range []string{"", "0812", "0812-FLOWERS", "6591234567", "081234567890 ext 1", strings.Repeat("8", 300)} {
		_, err := NormalizePhone("phone", text)
		assert.Equal(t, fault.ValidationFailed, fault.CodeOf(err), text)
	}
}

// Fingerprints are stored for ever: a change here would refuse old keys' retries.
func TestFingerprintNeverChanges(t *testing.T) {
	for _, r := range []SendRequest{
		{Phone: "+6281234567890", Template: "class_reminder", Language: "en_US", Parameters: []string{"Go 101", "19:00"}},
		{Phone: "0812-3456-7890", Template: " class_reminder", Language: "en-us", Parameters: []string{"Go\n\t101 ", "19:00"}},
	} {
		assert.Equal(t, "4a7ebfd98906287c667965718b61abb2a8a302d473a9ee18c32da02f1338377b", r.Fingerprint())
	}
	// The region is dropped only on the wire.
	assert.Equal(t, idempotency.Fingerprint("notification", "+6281234567890", "a", "id_ID"),
		SendRequest{Phone: "081234567890", Template: "a", Language: "id-ID", NamedParameters: map[string]string{}}.Fingerprint())
	assert.Equal(t, idempotency.Fingerprint("notification with names course time", "+6281234567890", "a", "", "Go 101", "19:00"),
		SendRequest{Phone: "081234567890", Template: "a", NamedParameters: map[string]string{"time": "19:00", "course": "Go  101"}}.Fingerprint())
}

func TestAnyTitleFitsAReceipt(t *testing.T) {
	assert.Equal(t, "Go from scratch", fitTitle("Go\r\n\tfrom      scratch"))
	assert.Equal(t, "-", fitTitle(" \n"))
	assert.Equal(t, strings.Repeat("é", maxTitleLength-1)+"…", fitTitle(strings.Repeat("é", 1000)))
}

func TestUnusableSettingsAreNamedWithoutBeingQuoted(t *testing.T) {
	for setting, cfg := range map[string]Config{
		"SEKALI_WHATSAPP_APP_SECRET": {Token: "hidden", PhoneNumberID: "1"},
		"SEKALI_WHATSAPP_RECEIPT_PARAMETERS": {
			Token: "t", PhoneNumberID: "1", AppSecret: "s", VerifyToken: "v", ReceiptParameters: "hidden,hidden,id",
		},
	} {
		_, err := New(nil, cfg)
		require.ErrorContains(t, err, setting)
		assert.NotContains(t, err.Error(), "hidden")
	}
}
