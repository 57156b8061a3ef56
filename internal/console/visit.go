package console

import (
	"bytes"
	"context"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/sekali-dev/sekali/internal/auth"
	"github.com/sekali-dev/sekali/internal/console/wording"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// readTimeout is what one page may spend on its reads.
const readTimeout = 8 * time.Second

// visit is one request. Handlers and templates are its methods.
type visit struct {
	*console
	c        echo.Context
	ctx      context.Context
	language wording.Language
	screen   screen
	// caller and secret are empty until the session has been resumed.
	caller auth.Caller
	secret string
}

// serve answers a handler's error with a page, and passes it on to the log.
func (s *console) serve(handle func(*visit) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		ctx, cancel := context.WithTimeout(c.Request().Context(), readTimeout)
		defer cancel()
		v := &visit{console: s, c: c, ctx: ctx}
		v.chooseLanguage()
		var err error
		if s.origins.Check(c.Request()) != nil {
			err = v.refuse(http.StatusForbidden, v.t("This form was sent from another site, so nothing was done.", "Formulir ini dikirim dari situs lain, jadi tidak ada yang dijalankan."))
		} else {
			err = handle(v)
		}
		if err != nil && !c.Response().Committed {
			refused := v.refusalOf(err)
			// Writing fails only when the browser has gone.
			_ = v.render(refused.status, v.errorPage(refused))
		}
		return err
	}
}

func (v *visit) show(page templ.Component) error { return v.render(http.StatusOK, page) }

// render sends all of a page or none of it.
func (v *visit) render(status int, page templ.Component) error {
	var html bytes.Buffer
	// A page that reports a timeout is drawn after it.
	if err := page.Render(context.WithoutCancel(v.ctx), &html); err != nil {
		return err
	}
	return v.c.HTMLBlob(status, html.Bytes())
}

func (v *visit) redirect(to string) error { return v.c.Redirect(http.StatusSeeOther, to) }

// can reports whether the caller may open a screen.
func (v *visit) can(path string) bool { return v.API.Allows(v.caller.Roles, v.screens[path].route) }

func (v *visit) title(path string) string { return v.screens[path].title.In(v.language) }

func (v *visit) query(name string) string { return strings.TrimSpace(v.c.QueryParam(name)) }

// id names the record that the screen is about.
func (v *visit) id() string {
	if id, err := url.PathUnescape(v.c.Param("id")); id != "" && err == nil {
		return id
	}
	return v.c.QueryParam("id")
}

func (v *visit) page() mongodb.PageRequest { return mongodb.PageRequest{Cursor: v.query("cursor")} }

var parameter = regexp.MustCompile(`:[a-z]+`)

// fill puts values in the place of a path's parameters, and returns those left over.
func fill(path string, values []string) (string, []string) {
	return parameter.ReplaceAllStringFunc(path, func(string) (value string) {
		value, values = values[0], values[1:]
		return url.PathEscape(value)
	}), values
}

// at is the URL of a screen. After the path's own parameters come the query's, each as a
// name and a value. Those with no value are left out.
func at(path string, values ...string) string {
	path, values = fill(path, values)
	return withQuery(root+path, url.Values{}, values)
}

// here is the URL of this request, with some of its query replaced.
func (v *visit) here(pairs ...string) string {
	u := v.c.Request().URL
	return withQuery(u.EscapedPath(), u.Query(), pairs)
}

func withQuery(path string, query url.Values, pairs []string) string {
	for i := 0; i < len(pairs); i += 2 {
		if query.Del(pairs[i]); pairs[i+1] != "" {
			query.Set(pairs[i], pairs[i+1])
		}
	}
	return strings.TrimSuffix(path+"?"+query.Encode(), "?")
}
