package console

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"
)

var (
	verb = regexp.MustCompile(`%[-+#.\d]*[a-z]`)
	// prose begins as a label or a sentence does, and as no path, class or field's name does.
	prose = regexp.MustCompile(`^[A-Z][a-z]+([ .,:]|$)`)
	// notProse is the brand, the rupiah's sign, and the scheme of a header.
	notProse = []string{"Sekali", "Rp", "Bearer", "Bearer "}
	// spoken attributes are shown or read out.
	spoken = []string{"alt", "title", "placeholder", "aria-label"}
)

// proofreader finds, in one Go file, the words that lack a language.
type proofreader struct {
	positions *token.FileSet
	messages  int
	faults    []string
	// markup is what a template writes as it stands, with a digit for each gap.
	markup strings.Builder
}

func proofread(t *testing.T, name, source string) *proofreader {
	p := &proofreader{positions: token.NewFileSet()}
	file, err := parser.ParseFile(p.positions, name, source, parser.SkipObjectResolution)
	require.NoError(t, err)
	for _, declaration := range file.Decls {
		// The method t only passes on what its callers give it.
		if f, ok := declaration.(*ast.FuncDecl); !ok || f.Name.Name != "t" {
			ast.Inspect(declaration, p.inspect)
			p.readMarkup(declaration)
		}
	}
	return p
}

func (p *proofreader) blame(n ast.Node, format string, args ...any) {
	p.faults = append(p.faults, p.positions.Position(n.Pos()).String()+": "+fmt.Sprintf(format, args...))
}

func literal(n ast.Node) string {
	lit, ok := n.(*ast.BasicLit)
	if !ok || lit.Kind != token.STRING {
		return ""
	}
	// The parser has accepted it.
	text, _ := strconv.Unquote(lit.Value)
	return text
}

func (p *proofreader) inspect(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.BasicLit:
		if text := literal(n); prose.MatchString(text) && !slices.Contains(notProse, text) {
			p.blame(n, "%q is in one language", text)
		}
	case *ast.CompositeLit:
		if types.ExprString(n.Type) == "wording.Text" && len(n.Elts) > 0 {
			p.blame(n, "a Text is not made by wording.T")
		}
	case *ast.CallExpr:
		return p.inspectCall(n)
	}
	return true
}

func (p *proofreader) inspectCall(call *ast.CallExpr) (descend bool) {
	switch name := types.ExprString(call.Fun); {
	case name == "templruntime.WriteString":
		p.markup.WriteString(literal(call.Args[2]) + "0")
		return false
	case name == "templ.JoinStringErrs" && strings.ContainsFunc(literal(call.Args[0]), unicode.IsLetter):
		p.blame(call, "%q is in one language", literal(call.Args[0]))
		return false
	case name == "t" || name == "wording.T" || strings.HasSuffix(name, ".t"):
		p.readMessage(call, strings.HasSuffix(name, ".t"))
		for _, argument := range call.Args[2:] {
			ast.Inspect(argument, p.inspect)
		}
		return false
	}
	return true
}

func (p *proofreader) readMessage(call *ast.CallExpr, formats bool) {
	p.messages++
	english, indonesian := literal(call.Args[0]), literal(call.Args[1])
	verbs := verb.FindAllString(english, -1)
	switch {
	case strings.TrimSpace(english) == "" || strings.TrimSpace(indonesian) == "":
		p.blame(call, "a message needs two literals")
	case !slices.Equal(verbs, verb.FindAllString(indonesian, -1)):
		p.blame(call, "the verbs of %q differ", english)
	case formats && len(verbs) != len(call.Args)-2:
		p.blame(call, "%q has %d arguments", english, len(call.Args)-2)
	case english == indonesian && len(strings.Fields(english)) > 2:
		p.blame(call, "%q is not translated", english)
	}
}

func (p *proofreader) readMarkup(template ast.Node) {
	defer p.markup.Reset()
	for tokens := html.NewTokenizer(strings.NewReader(p.markup.String())); tokens.Next() != html.ErrorToken; {
		piece := tokens.Token()
		words := only(piece.Type == html.TextToken, piece.Data)
		for _, a := range piece.Attr {
			words += only(slices.Contains(spoken, a.Key), a.Val)
		}
		if strings.ContainsFunc(strings.ReplaceAll(words, "Sekali", ""), unicode.IsLetter) {
			p.blame(template, "the markup has the bare words %q", words)
		}
	}
}

func readSource(t *testing.T, name string) string {
	source, err := os.ReadFile(name)
	require.NoError(t, err)
	return string(source)
}

func TestEveryMessageHasBothLanguages(t *testing.T) {
	names, err := filepath.Glob("*.go")
	require.NoError(t, err)
	messages := 0
	for _, name := range names {
		if !strings.HasSuffix(name, "_test.go") {
			p := proofread(t, name, readSource(t, name))
			assert.Empty(t, p.faults)
			messages += p.messages
		}
	}
	assert.Greater(t, messages, 500, "the proofreader no longer knows a message when it sees one")
}

func TestAMessageThatLacksALanguageIsFound(t *testing.T) {
	for planted, found := range map[string]string{
		`v.t("Save", "")`:                                               "needs two literals",
		`wording.T(" ", "Simpan")`:                                      "needs two literals",
		`t("Save", other)`:                                              "needs two literals",
		`v.t("%s of %d", "%d dari %s", a, b)`:                           "verbs",
		`v.t("Until %s", "Sampai %s")`:                                  "0 arguments",
		`v.t("Until %s", "Sampai %s", "Monday")`:                        "one language",
		`v.t("Check the file", "Check the file")`:                       "not translated",
		`wording.Text{EN: english}`:                                     "not made by",
		`card("Top courses")`:                                           "one language",
		`templ.JoinStringErrs("by hand")`:                               "one language",
		`templruntime.WriteString(b, 1, "<p>by hand</p>")`:              "bare words",
		`templruntime.WriteString(b, 1, "<input placeholder=\"any\">")`: "bare words",
	} {
		faults := proofread(t, "planted.go", "package console\nvar _ = "+planted).faults
		if assert.Len(t, faults, 1, planted) {
			assert.Contains(t, faults[0], found)
		}
	}

	// This one also shows that the generator's output is still read rightly.
	planted := strings.Replace(readSource(t, "layout_templ.go"), "</title>", " console</title>", 1)
	assert.Len(t, proofread(t, "layout_templ.go", planted).faults, 1)
}
