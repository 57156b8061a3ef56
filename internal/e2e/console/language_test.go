package console

import (
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
)

func languageOf(p page) string { return attribute(slices.Collect(elements(p.root, "html"))[0], "lang") }

func checkIndonesian(t *testing.T, english, indonesian map[string]page) {
	assert.Len(t, indonesian, len(english))
	for url, p := range indonesian {
		if p.text() != "" {
			assert.Equal(t, "id", languageOf(p), url)
			assert.NotContains(t, p.text()+english[url].text(), "%!", url)
			assert.NotRegexp(t, `\b(the|The|this|This|is|was|has)\b`, p.text(), url)
		}
	}
}

func TestTheLanguageIsTheBrowsersUntilItIsSwitched(t *testing.T) {
	t.Parallel()
	o := newOffice(t, shop.Stripe)
	for header, want := range map[string]string{
		"": "en", "id": "id", "id-ID,id;q=0.9,en;q=0.8": "id", "en-GB,id;q=0.5": "en", "fr,id;q=0.8,en;q=0.5": "id", "ja": "en", ";;q=": "en",
	} {
		assert.Equal(t, want, languageOf(newBrowser(t, o.API).with("Accept-Language", header).get(signInPath)), header)
	}

	finance := o.as("finance").with("Accept-Language", "en")
	toggle := func(p page) page {
		for link := range elements(p.root, "a") {
			if hasAttribute(link, "lang") {
				return finance.open(attribute(link, "href"))
			}
		}
		return p
	}
	review, _ := finance.open(purchaseURL(o.sale()) + "/refund").prepare(withReason())

	switched := toggle(review).says("Periksa sebelum mengonfirmasi", "Ticket 42")

	assert.Equal(t, review.key(), switched.key())
	assert.Equal(t, "id", languageOf(finance.open("/console")))
	refused := switched.click("Ubah").submit(entries{"amount": "300.000"}).expect(http.StatusUnprocessableEntity)
	assert.Regexp(t, `Rp250\.000`, refused.wrong("amount"))
	assert.NotContains(t, refused.wrong("amount"), "is left")
	toggle(switched).says("Check this before you confirm")
}
