package httpapi

import (
	"bytes"
	"errors"
	"io"
	"mime"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-playground/validator/v10"
	"github.com/labstack/echo/v4"

	"github.com/sekali-dev/sekali/internal/fault"
)

const (
	maxBodyBytes = 16 << 10
	// byteOrderMark starts files saved by some Windows tools.
	byteOrderMark = "\xef\xbb\xbf"
)

var blankBody = regexp.MustCompile(`^\x{feff}?\s*(\{\s*\}\s*)?$`)

// binder replaces Echo's own, which takes duplicate keys, keys in any letter
// case, trailing junk and XML. It reads, decodes and validates a JSON body.
type binder struct{ validator *validator.Validate }

func newBinder() binder { return binder{validator: newValidator()} }

// Bind implements echo.Binder.
func (b binder) Bind(target any, c echo.Context) error {
	body, err := readBody(c, maxBodyBytes, echo.MIMEApplicationJSON)
	if err != nil {
		return err
	}
	return b.parse(body, target)
}

// parse leaves alone the target's fields that the body does not have.
func (b binder) parse(body []byte, target any) error {
	if err := decode(body, target); err != nil {
		return err
	}
	return validationError(b.validator.Struct(target))
}

// bindOptional is Bind for a route that needs no body. One that says nothing is
// taken under any content type, since clients label it every which way.
func (c *call) bindOptional(target any) error {
	body, err := readRaw(c, maxBodyBytes)
	if err != nil || blankBody.Match(body) {
		return err
	}
	c.Request().Body = io.NopCloser(bytes.NewReader(body))
	return c.Bind(target)
}

// readBody takes JSON under any of the media types, and names the first in a refusal.
func readBody(c echo.Context, maxBytes int64, mediaTypes ...string) ([]byte, error) {
	request := c.Request()
	if !isJSON(request.Header.Get(echo.HeaderContentType), mediaTypes) {
		return nil, fault.New(fault.UnsupportedMediaType, "Send the body as UTF-8 JSON with Content-Type: %s.", mediaTypes[0])
	}
	if encoding := request.Header.Get(echo.HeaderContentEncoding); encoding != "" && encoding != "identity" {
		return nil, fault.New(fault.UnsupportedMediaType, "Send the body uncompressed, with no Content-Encoding.")
	}
	body, err := readRaw(c, maxBytes)
	return bytes.TrimPrefix(body, []byte(byteOrderMark)), err
}

// readRaw returns the body exactly as it was sent.
func readRaw(c echo.Context, maxBytes int64) ([]byte, error) {
	body, err := io.ReadAll(http.MaxBytesReader(c.Response().Writer, c.Request().Body, maxBytes))
	if err != nil {
		return nil, bodyError(err, readTimeout)
	}
	return body, nil
}

// bodyError is the refusal of a body that could not be read in the time allowed.
func bodyError(err error, allowed time.Duration) error {
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return fault.New(fault.BodyTooLarge, "The body must be at most %d bytes.", tooLarge.Limit)
	}
	return fault.New(fault.MalformedRequest, "The body was cut short or took over %s to arrive.", allowed)
}

func isJSON(contentType string, mediaTypes []string) bool {
	mediaType, params, err := mime.ParseMediaType(contentType)
	charset := strings.ToLower(params["charset"])
	return err == nil && slices.Contains(mediaTypes, mediaType) &&
		(charset == "" || charset == "utf-8" || charset == "utf8")
}
