package console

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

func (s *stock) checkSearch(t *testing.T) {
	admin, purchase, wallet := s.as("admin"), purchaseURL(s.paid), "/console/wallets/"+s.account
	search := func(name string) page { return admin.get("/console/search?q=" + url.QueryEscape(name)) }
	for name, link := range map[string]string{
		hostile("email") + "@example.com":                  purchase,
		strings.ToUpper(hostile("email") + "@example.com"): learnerURL(s.paid.LearnerID),
		s.paid.LearnerID:                           wallet,
		"finance-2":                                purchaseURL(s.offline),
		" " + strings.ToUpper(s.paid.ID) + " ":     purchase,
		testkit.Reference(s.paid):                  purchase,
		admin.open(purchase).fact("Provider's id"): purchase,
		hostile("reference"):                       purchaseURL(s.offline),
		" hemat ":                                  "/console/vouchers/HEMAT",
		s.account:                                  learnerURL(s.paid.LearnerID),
		s.account[:4] + " " + s.account[4:]:        wallet,
		testkit.CourseID:                           "/console/courses/" + testkit.CourseID,
	} {
		assert.Contains(t, search(name).expect(http.StatusOK).links(), link, name)
	}
	for _, name := range []string{"", "nobody@example.com", ".*", "1234567890"} {
		assert.Empty(t, search(name).says("Nothing goes by that name.").links(), name)
	}
	search(strings.Repeat("a", 256)).expect(http.StatusUnprocessableEntity).says("too long")
}
