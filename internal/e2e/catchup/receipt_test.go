package catchup

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/enrollment"
)

func search(t *testing.T, user testkit.User, parameter, value string) (ids []string) {
	t.Helper()
	reply := user.Send(http.MethodGet, "/api/enrollments?"+parameter+"="+url.QueryEscape(value), "")
	for _, e := range testkit.OK[sekali.EnrollmentList](t, reply).Data {
		ids = append(ids, e.ID)
	}
	return ids
}

func TestTheIDOnAReceiptFindsItsEnrollment(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	e := buy(t, s.api, testkit.CourseID, "ani")
	buy(t, s.api, testkit.CourseID, "budi")
	support := s.api.As("support-1", "support")

	for _, pasted := range []string{e.ID, " " + strings.ToUpper(e.ID) + "\n"} {
		for _, parameter := range []string{"id", "provider_reference"} {
			assert.Equal(t, []string{e.ID}, search(t, support, parameter, pasted), parameter)
			assert.Equal(t, []string{e.ID}, search(t, s.api.As("ani"), parameter, pasted), parameter)
			assert.Empty(t, search(t, s.api.As("budi"), parameter, pasted), parameter)
			assert.Empty(t, search(t, support, "payment_status=pending&"+parameter, pasted), parameter)
		}
		assert.Len(t, notifications(t, s.api, "enrollment_id="+url.QueryEscape(pasted)), 1)
	}
	assert.Empty(t, search(t, support, "id", "nonsense"))
}

func TestAnImportedOrderIsFoundByItsOldID(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	e := buy(t, api, testkit.CourseID, "ani")
	names := bson.M{"$each": bson.A{"import:INV-007", "import:" + testkit.SampleKey}}
	_, err := w.DB.Collection(enrollment.Collection).UpdateByID(t.Context(), e.ID, bson.M{"$push": bson.M{"payment.known_as": names}})
	require.NoError(t, err)

	for _, name := range []string{"INV-007", testkit.SampleKey, testkit.Reference(e)} {
		assert.Equal(t, []string{e.ID}, search(t, api.As("support-1", "support"), "provider_reference", name), name)
	}
}
