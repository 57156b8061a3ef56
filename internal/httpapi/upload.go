package httpapi

import (
	"bufio"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/sheet"
)

// uploadTimeout lets the largest file arrive at 2 Mbit/s.
const uploadTimeout = 5 * time.Minute

// upload returns the body as a file, or nil if it says nothing. Its content type is not
// asked: clients label a spreadsheet every which way.
func (c *call) upload() (io.Reader, error) {
	request := c.Request()
	switch encoding := request.Header.Get(echo.HeaderContentEncoding); {
	case request.ContentLength > sheet.MaxBytes:
		return nil, fault.New(fault.BodyTooLarge, "The file must be at most %d MB. Send it in parts.", sheet.MaxBytes>>20)
	case strings.HasPrefix(request.Header.Get(echo.HeaderContentType), "multipart/"), encoding != "" && encoding != "identity":
		return nil, fault.New(fault.UnsupportedMediaType, "Send the file itself as the body, with no form or compression around it, as curl --data-binary does.")
	}
	connection, deadline := http.NewResponseController(c.Response().Writer), time.Now().Add(uploadTimeout)
	if err := errors.Join(connection.SetReadDeadline(deadline), connection.SetWriteDeadline(deadline.Add(workTimeout+replyTimeout))); err != nil {
		return nil, err
	}
	file := bufio.NewReader(uploadBody{request.Body})
	// Some clients cannot POST without a body, and send {}.
	if start, err := file.Peek(16); errors.Is(err, io.EOF) && blankBody.Match(start) {
		return nil, nil
	}
	return file, nil
}

// afterUpload returns a refusal once the rest of the file has arrived. Many clients
// read no reply while they are sending, and would see only a broken connection.
func afterUpload(file io.Reader, refusal error) error {
	if file != nil && fault.CodeOf(refusal) != fault.BodyTooLarge {
		_, _ = io.CopyN(io.Discard, file, sheet.MaxBytes)
	}
	return refusal
}

// uploadBody blames the client for a body that breaks off.
type uploadBody struct{ io.Reader }

func (b uploadBody) Read(into []byte) (int, error) {
	n, err := b.Reader.Read(into)
	if err != nil && !errors.Is(err, io.EOF) {
		err = fault.New(fault.MalformedRequest, "The file was cut short or took over %s to arrive.", uploadTimeout)
	}
	return n, err
}
