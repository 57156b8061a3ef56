package httpapi

import (
	"bytes"
	"errors"
	"io"
	"mime"
	"net/http"
	"strings"

	"github.com/go-playground/validator/v10"
	"github.com/labstack/echo/v4"

	"github.com/sekali-dev/sekali/internal/fault"
)

const (
	maxBodyBytes = 16 << 10
	// byteOrderMark starts files saved by some Windows tools.
	byteOrderMark = "\xef\xbb\xbf"
)

// binder replaces Echo's own, which takes duplicate keys, keys in any letter
// case, trailing junk and XML. It reads, decodes and validates a JSON body.
type binder struct{ validator *validator.Validate }

func newBinder() binder { return binder{validator: newValidator()} }

// Bind implements echo.Binder.
func (b binder) Bind(target any, c echo.Context) error {
	body, err := readBody(c)
	if err != nil {
		return err
	}
	if err := decode(body, target); err != nil {
		return err
	}
	return validationError(b.validator.Struct(target))
}

func readBody(c echo.Context) ([]byte, error) {
	request := c.Request()
	if !isJSON(request.Header.Get(echo.HeaderContentType)) {
		return nil, fault.New(fault.UnsupportedMediaType, "Send the body as UTF-8 JSON with Content-Type: application/json.")
	}
	if encoding := request.Header.Get(echo.HeaderContentEncoding); encoding != "" && encoding != "identity" {
		return nil, fault.New(fault.UnsupportedMediaType, "Send the body uncompressed, with no Content-Encoding.")
	}
	body, err := io.ReadAll(http.MaxBytesReader(c.Response().Writer, request.Body, maxBodyBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, fault.New(fault.BodyTooLarge, "The body must be at most %d bytes.", maxBodyBytes)
	}
	if err != nil {
		return nil, fault.New(fault.MalformedRequest, "The body was cut short or took over %s to arrive.", readTimeout)
	}
	return bytes.TrimPrefix(body, []byte(byteOrderMark)), nil
}

func isJSON(contentType string) bool {
	mediaType, params, err := mime.ParseMediaType(contentType)
	charset := strings.ToLower(params["charset"])
	return err == nil && mediaType == echo.MIMEApplicationJSON &&
		(charset == "" || charset == "utf-8" || charset == "utf8")
}
