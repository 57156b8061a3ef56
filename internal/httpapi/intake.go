package httpapi

import (
	"bytes"
	"io"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"
	"golang.org/x/sync/semaphore"
)

const (
	// maxArriving is high because an unfinished small body costs little more than its
	// connection, and it takes this many to shut out a real webhook.
	maxArriving = 8192
	// arrivalTimeout lets the largest webhook arrive at 5 Mbit/s.
	arrivalTimeout = 5 * time.Second
	// smallBodyBytes holds an ordinary webhook, which therefore never competes for
	// maxLargeBytes, the room for all larger bodies together.
	smallBodyBytes = 16 << 10
	maxLargeBytes  = 32 << 20
)

// intake reads the bodies that must be read before anyone knows who sent them:
// webhooks and the console's sign-in. A request takes its place only afterwards, so
// one that stalls holds none.
type intake struct{ arriving, largeBytes *semaphore.Weighted }

func newIntake() intake {
	return intake{semaphore.NewWeighted(maxArriving), semaphore.NewWeighted(maxLargeBytes)}
}

// received is a whole body, which keeps its room until it is dropped.
type received struct {
	bytes []byte
	room  int64
}

func (in intake) drop(body received) {
	if body.room > 0 {
		in.largeBytes.Release(body.room)
	}
}

// receive returns the body exactly as it was sent. Drop it even after an error.
func (in intake) receive(c echo.Context, maxBytes int64) (body received, err error) {
	request := c.Request()
	if request.ContentLength == 0 {
		return body, nil
	}
	if !in.arriving.TryAcquire(1) {
		return body, errTooBusy()
	}
	defer in.arriving.Release(1)
	// net/http lifts the deadline when the body ends. Without one, readTimeout still holds.
	_ = http.NewResponseController(c.Response().Writer).SetReadDeadline(time.Now().Add(arrivalTimeout))

	// Room is taken only once the body proves large, and then all at once, so that
	// bodies which each have a part of it cannot starve one another.
	source := http.MaxBytesReader(c.Response().Writer, request.Body, maxBytes)
	body.bytes, err = io.ReadAll(io.LimitReader(source, smallBodyBytes+1))
	if err == nil && len(body.bytes) > smallBodyBytes {
		room := request.ContentLength
		if room < 0 || room > maxBytes {
			room = maxBytes
		}
		if !in.largeBytes.TryAcquire(room) {
			return body, errTooBusy()
		}
		// ReadFrom would double a buffer that had less than MinRead to spare.
		whole := bytes.NewBuffer(append(make([]byte, 0, room+bytes.MinRead), body.bytes...))
		_, err = whole.ReadFrom(source)
		body = received{whole.Bytes(), room}
	}
	if err != nil {
		return body, bodyError(err, arrivalTimeout)
	}
	heedBody(c)
	return body, nil
}
