package console

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"iter"
	"maps"
	"mime/multipart"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

const signInPath = "/console/sign-in"

// browser keeps cookies, follows redirects and runs no script. It holds every answer
// against what must be true of them all.
type browser struct {
	t      *testing.T
	ctx    context.Context
	base   string
	jar    http.CookieJar
	header http.Header
	// secret is what it signed in with.
	secret string
	// stays has it stop at a redirect.
	stays bool
}

func newBrowser(t *testing.T, in *testkit.Instance) browser {
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	return browser{t: t, ctx: t.Context(), base: in.URL, jar: jar, header: http.Header{}}
}

// via is the same browser once a load balancer has moved it to another instance.
func (b browser) via(in *testkit.Instance) browser {
	b.base = in.URL
	return b
}

func (b browser) with(name, value string) browser {
	b.header = b.header.Clone()
	b.header.Set(name, value)
	return b
}

func (b browser) staying() browser {
	b.stays = true
	return b
}

func (b browser) trySignIn(secret string) page {
	b.secret = secret
	return b.post(signInPath, url.Values{"secret": {secret}})
}

func (b browser) signIn(secret string) browser {
	b.t.Helper()
	b.staying().trySignIn(secret).expect(http.StatusSeeOther)
	b.secret = secret
	return b
}

// open requires that the page is there, and is not the request to sign in.
func (b browser) open(path string) page {
	b.t.Helper()
	p := b.get(path).expect(http.StatusOK)
	require.False(b.t, p.asksToSignIn(), path)
	return p
}

func (b browser) get(path string) page { return b.do(http.MethodGet, path, "", nil) }

func (b browser) post(path string, values url.Values) page {
	return b.do(http.MethodPost, path, "application/x-www-form-urlencoded", strings.NewReader(values.Encode()))
}

// do stops no test, so any goroutine may call it.
func (b browser) do(method, path, contentType string, body io.Reader) page {
	p := page{b: b}
	request, err := http.NewRequestWithContext(b.ctx, method, b.base+path, body)
	if p.Err = err; err != nil {
		return p
	}
	request.Header = b.header.Clone()
	if contentType != "" {
		request.Header.Set("Content-Type", contentType)
	}
	client := http.Client{Jar: b.jar}
	if b.stays {
		client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	}
	response, err := client.Do(request)
	if p.Reply = testkit.Read(response, err); p.Err != nil {
		return p
	}
	p.url, p.root = response.Request.URL.RequestURI(), &html.Node{}
	if strings.HasPrefix(p.Header.Get("Content-Type"), "text/html") {
		p.root, p.Err = html.Parse(bytes.NewReader(p.Body))
	}
	if strings.HasPrefix(p.url, "/console") && p.Header.Get("Content-Security-Policy") != "" {
		p.checkSafety()
	}
	return p
}

// page is where a request ended.
type page struct {
	testkit.Reply
	b    browser
	url  string
	root *html.Node
}

func (p page) checkSafety() {
	t := p.b.t
	if len(p.b.secret) > len("a mistake") {
		assert.NotContains(t, string(p.Body), p.b.secret, p.url)
	}
	for n := range p.root.Descendants() {
		if n.Type == html.ElementNode && (n.Data == "script" || n.Data == "style") {
			assert.Equal(t, "/console/assets/console.js", attribute(n, "src"), "%s has a %s", p.url, n.Data)
		}
		for _, a := range n.Attr {
			if strings.HasPrefix(a.Key, "on") || a.Key == "style" {
				assert.Fail(t, "inline code", "%s has %s", p.url, a.Key)
			}
		}
	}
}

func (p page) expect(status int) page {
	p.b.t.Helper()
	require.NoError(p.b.t, p.Err)
	require.Equal(p.b.t, status, p.Status, "%s: %s", p.url, p.text())
	return p
}

func (p page) says(phrases ...string) page {
	p.b.t.Helper()
	require.NoError(p.b.t, p.Err)
	for _, phrase := range phrases {
		require.Contains(p.b.t, p.text(), phrase, p.url)
	}
	return p
}

func (p page) asksToSignIn() bool { return strings.HasPrefix(p.url, signInPath) }

func (p page) reload() page { return p.b.open(p.url) }

func (p page) key() string {
	u, err := url.Parse(p.url)
	require.NoError(p.b.t, err)
	return u.Query().Get("key")
}

func elements(within *html.Node, tags ...string) iter.Seq[*html.Node] {
	return func(yield func(*html.Node) bool) {
		for n := range within.Descendants() {
			if n.Type == html.ElementNode && slices.Contains(tags, n.Data) && !yield(n) {
				return
			}
		}
	}
}

func attribute(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

func hasAttribute(n *html.Node, name string) bool {
	return slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name })
}

func textOf(within *html.Node) string {
	var words []string
	for n := range within.Descendants() {
		if n.Type == html.TextNode {
			words = append(words, strings.Fields(n.Data)...)
		}
	}
	return strings.Join(words, " ")
}

// content leaves out the menu and the search box.
func (p page) content() *html.Node {
	for n := range elements(p.root, "main") {
		return n
	}
	return p.root
}

func (p page) text() string { return textOf(p.content()) }

func (p page) texts(tag string) (all []string) {
	for n := range elements(p.content(), tag) {
		all = append(all, textOf(n))
	}
	return all
}

// fact is the value under a label.
func (p page) fact(label string) string {
	p.b.t.Helper()
	i := slices.Index(p.texts("dt"), label)
	require.NotEqual(p.b.t, -1, i, "%s has no %q: %s", p.url, label, p.text())
	return p.texts("dd")[i]
}

// wrong is the refusal beside a field.
func (p page) wrong(field string) string {
	for n := range elements(p.content(), "p") {
		if attribute(n, "class") == "wrong" && attribute(n.Parent, "id") == field+"-note" {
			return textOf(n)
		}
	}
	return ""
}

func linksIn(within *html.Node) (all []string) {
	for n := range elements(within, "a") {
		all = append(all, attribute(n, "href"))
	}
	return all
}

func (p page) links() []string { return linksIn(p.content()) }

// click follows the first link with that text.
func (p page) click(text string) page {
	p.b.t.Helper()
	i := slices.Index(p.texts("a"), text)
	require.NotEqual(p.b.t, -1, i, "%s has no link %q: %s", p.url, text, p.text())
	return p.b.open(p.links()[i])
}

// entries are what a person types, by field. A line break parts the values of one name.
type entries map[string]string

// form is one of a page's, with the values that a browser would send.
type form struct {
	b              browser
	method, action string
	values         url.Values
	fields         []string
	multipart      bool
	file           string
}

// form is the first in the page's content.
func (p page) form() form {
	p.b.t.Helper()
	forms := slices.Collect(elements(p.content(), "form"))
	require.NotEmpty(p.b.t, forms, "%s has no form: %s", p.url, p.text())
	n := forms[0]
	f := form{b: p.b, method: attribute(n, "method"), action: attribute(n, "action"), values: url.Values{}, multipart: hasAttribute(n, "enctype")}
	for control := range elements(n, "input", "select", "textarea") {
		name := attribute(control, "name")
		f.fields = append(f.fields, name)
		switch cmp.Or(attribute(control, "type"), control.Data) {
		case "file":
		case "checkbox", "radio":
			if hasAttribute(control, "checked") {
				f.values.Add(name, attribute(control, "value"))
			}
		case "textarea":
			f.values.Add(name, cmp.Or(control.FirstChild, &html.Node{}).Data)
		case "select":
			if options := slices.Collect(elements(control, "option")); len(options) > 0 {
				chosen := slices.IndexFunc(options, func(o *html.Node) bool { return hasAttribute(o, "selected") })
				f.values.Add(name, attribute(options[max(chosen, 0)], "value"))
			}
		default:
			f.values.Add(name, attribute(control, "value"))
		}
	}
	return f
}

func (f form) fill(typed entries) form {
	f.b.t.Helper()
	f.values = maps.Clone(f.values)
	for name, value := range typed {
		require.Contains(f.b.t, f.fields, name, f.action)
		if name == "file" {
			f.file = value
		} else {
			f.values[name] = strings.Split(value, "\n")
		}
	}
	return f
}

func (f form) in(b browser) form {
	f.b = b
	return f
}

func (f form) submit() page {
	switch {
	case f.method != "post":
		return f.b.get(f.action + "?" + f.values.Encode())
	case !f.multipart:
		return f.b.post(f.action, f.values)
	}
	// Nothing fails in writing to memory.
	var body bytes.Buffer
	parts := multipart.NewWriter(&body)
	for _, name := range slices.Compact(slices.Clone(f.fields)) {
		for _, value := range f.values[name] {
			_ = parts.WriteField(name, value)
		}
		if name == "file" {
			file, _ := parts.CreateFormFile(name, map[bool]string{true: "export.csv"}[f.file != ""])
			_, _ = io.WriteString(file, f.file)
		}
	}
	_ = parts.Close()
	return f.b.do(http.MethodPost, f.action, parts.FormDataContentType(), &body)
}

func (p page) submit(typed entries) page {
	p.b.t.Helper()
	return p.form().fill(typed).submit()
}

// prepare fills a page's form in and passes any review. It returns the page from which
// one more press makes the change, and the form that this press sends.
func (p page) prepare(typed entries) (page, form) {
	p.b.t.Helper()
	f := p.form().fill(typed)
	if f.method == "post" {
		return p, f
	}
	review := f.submit().expect(http.StatusOK)
	return review, review.form()
}

// complete takes a form from its first page to its result.
func (p page) complete(typed entries) page {
	p.b.t.Helper()
	_, f := p.prepare(typed)
	return f.submit()
}
