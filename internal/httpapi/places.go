package httpapi

import (
	"github.com/labstack/echo/v4"
	"golang.org/x/sync/semaphore"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/payment/processor"
)

// Each kind of caller has its own bound on requests in flight, so that a crowd of
// one kind turns away only its like.
const (
	// maxIdentified is for callers whose token or key has been accepted.
	maxIdentified = 4096
	// maxKeyChecks is needed because even a made-up key costs a read.
	maxKeyChecks = 1024
	// maxWebhooks leaves buyers half of a provider's places, since a webhook asks it too.
	maxWebhooks = processor.MaxProviderCalls / 2
	// maxBrowsing is for those who read the courses with no token.
	maxBrowsing = 1024
	// maxConsoleVisitors is for the console's requests until their session is found.
	maxConsoleVisitors = 256
	// maxDocsReaders is apart because these replies are large, and so easily held open.
	maxDocsReaders = 128
)

type places struct {
	identified, keyChecks, webhooks, browsing, consoleVisitors, docsReaders *semaphore.Weighted
}

func newPlaces() places {
	return places{
		identified:      semaphore.NewWeighted(maxIdentified),
		keyChecks:       semaphore.NewWeighted(maxKeyChecks),
		webhooks:        semaphore.NewWeighted(maxWebhooks),
		browsing:        semaphore.NewWeighted(maxBrowsing),
		consoleVisitors: semaphore.NewWeighted(maxConsoleVisitors),
		docsReaders:     semaphore.NewWeighted(maxDocsReaders),
	}
}

// place is where one request is counted. The zero value is nowhere.
type place struct{ among *semaphore.Weighted }

// move never waits, and keeps the old place if it gets no new one.
func (p *place) move(to *semaphore.Weighted) error {
	if to == p.among {
		return nil
	}
	if !to.TryAcquire(1) {
		return errTooBusy()
	}
	p.leave()
	p.among = to
	return nil
}

func (p *place) leave() {
	if p.among != nil {
		p.among.Release(1)
	}
}

func errTooBusy() error {
	return fault.New(fault.Unavailable, "The server is too busy. It is safe to send the request again unchanged.")
}

// ignoreBody lets the reply go at once. To keep the connection, net/http would first
// wait for the rest of the body, and a long reply would hold its place meanwhile.
func ignoreBody(c echo.Context) {
	if c.Request().ContentLength != 0 {
		c.Response().Header().Set(echo.HeaderConnection, "close")
	}
}

// heedBody undoes ignoreBody.
func heedBody(c echo.Context) { c.Response().Header().Del(echo.HeaderConnection) }
