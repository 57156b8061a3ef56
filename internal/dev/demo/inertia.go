package demo

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"

	"github.com/labstack/echo/v4"

	"github.com/sekali-dev/sekali/internal/fault"
)

const (
	inertiaHeader   = "X-Inertia"
	versionHeader   = "X-Inertia-Version"
	locationHeader  = "X-Inertia-Location"
	pagePlaceholder = "__PAGE__"
)

// render answers an Inertia visit with the page as JSON, and a first visit with
// the same JSON inside file. A page from before a rebuild is told to reload.
func (s *server) render(c echo.Context, file, component string, props map[string]any) error {
	text, err := os.ReadFile(filepath.Join(s.assets, file))
	if err != nil {
		return err
	}
	// The file names its scripts by their hashes, so a rebuild changes it.
	version, url := fmt.Sprintf("%.8x", sha256.Sum256(text)), c.Request().URL.RequestURI()
	// This comes before the flash is taken, which the reloaded page must still find.
	if loaded := c.Request().Header.Get(versionHeader); loaded != "" && loaded != version {
		c.Response().Header().Set(locationHeader, url)
		return c.NoContent(http.StatusConflict)
	}
	// Inertia expects an object here even when it is empty.
	props["errors"] = learnerOf(c).flash(map[string]string{})
	// Marshal escapes "<", so no note can close the script element.
	page, err := json.Marshal(map[string]any{"component": component, "props": props, "url": url, "version": version})
	if err != nil {
		return err
	}
	c.Response().Header().Set(echo.HeaderVary, inertiaHeader)
	if c.Request().Header.Get(inertiaHeader) != "true" {
		return s.html(c, file, page)
	}
	c.Response().Header().Set(inertiaHeader, "true")
	return c.JSONBlob(http.StatusOK, page)
}

// html reads the file each time, so that a rebuild needs no restart.
func (s *server) html(c echo.Context, file string, page []byte) error {
	text, err := os.ReadFile(filepath.Join(s.assets, file))
	if err != nil {
		return err
	}
	return c.HTMLBlob(http.StatusOK, bytes.Replace(text, []byte(pagePlaceholder), page, 1))
}

// backWithErrors answers a validation failure as Inertia expects: with a redirect
// to the form, which then shows the errors. It returns err in every case, since
// that is what keeps the redirect from being stored as a success.
func backWithErrors(c echo.Context, form string, err error) error {
	refusal, ok := errors.AsType[*fault.Error](err)
	if !ok || refusal.Code != fault.ValidationFailed || len(refusal.Fields) == 0 {
		return err
	}
	first := map[string]string{}
	for field, messages := range refusal.Fields {
		first[field] = messages[0]
	}
	learnerOf(c).flash(first)
	return errors.Join(err, c.Redirect(http.StatusSeeOther, form))
}
