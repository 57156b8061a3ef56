package console

import (
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/sekali-dev/sekali/internal/httpapi"
	"github.com/sekali-dev/sekali/internal/sheet"
)

// A form with a file has at most maxParts other fields, of maxPartBytes each.
const maxParts, maxPartBytes = 20, 1 << 10

// readSubmission returns a form's fields, and its file as a stream if it has one.
func (v *visit) readSubmission() (typed url.Values, file io.Reader, err error) {
	request := v.c.Request()
	if !strings.HasPrefix(request.Header.Get(echo.HeaderContentType), echo.MIMEMultipartForm) {
		typed, err = v.readForm()
		return typed, nil, err
	}
	// The API refuses a file that is too large. This bounds what is drained after that.
	request.Body = http.MaxBytesReader(v.c.Response(), request.Body, 2*sheet.MaxBytes)
	parts, err := request.MultipartReader()
	if err != nil {
		return nil, nil, v.unreadable()
	}
	return v.readParts(parts)
}

// readParts stops at the file, which a form puts last so that it need not be held.
func (v *visit) readParts(parts *multipart.Reader) (url.Values, io.Reader, error) {
	typed := url.Values{}
	for range maxParts {
		part, err := parts.NextPart()
		if err != nil {
			break
		}
		if part.FormName() == fileField {
			typed.Set(fileField, part.FileName())
			return typed, part, nil
		}
		value, err := io.ReadAll(http.MaxBytesReader(nil, part, maxPartBytes))
		if err != nil {
			break
		}
		typed.Add(part.FormName(), string(value))
	}
	return nil, nil, v.unreadable()
}

func (v *visit) readForm() (url.Values, error) {
	request := v.c.Request()
	request.Body = http.MaxBytesReader(v.c.Response(), request.Body, httpapi.MaxFormBytes)
	if request.ParseForm() != nil {
		return nil, v.unreadable()
	}
	return request.PostForm, nil
}

func (v *visit) unreadable() error {
	return v.refuse(http.StatusBadRequest, v.t("The form was too large or was cut short, so nothing was done. Go back and send it again.", "Formulir terlalu besar atau terpotong, jadi tidak ada yang dijalankan. Kembali, lalu kirim lagi."))
}
