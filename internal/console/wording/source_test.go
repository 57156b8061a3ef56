package wording

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// found is a piece of text, and the file that has it.
type found struct{ file, text string }

// source is what the service's code can say. A string that is put together with + reads as a format, with %s
// for each part that is not constant.
type source struct {
	// strings are all of them, whatever they are for.
	strings map[string]bool
	// messages are refusals, sentences and failure reasons. phrases go into them.
	messages, phrases []found
	codes, whats      []found
	// computed are the expressions that give a history line's name, or a refusal's format, and are not constant.
	computed []found

	constants map[string]ast.Expr
}

var readService = sync.OnceValues(func() (*source, error) { return read(os.DirFS("../../..")) })

func service(t *testing.T) *source {
	t.Helper()
	s, err := readService()
	require.NoError(t, err)
	return s
}

// unread are not the service: tools, generated types, and the console, which has both languages already.
var unread = []string{"internal/dev", "internal/httpapi/wire", "internal/console"}

func read(repository fs.FS) (*source, error) {
	files, positions := map[string]*ast.File{}, token.NewFileSet()
	err := fs.WalkDir(repository, "internal", func(name string, _ fs.DirEntry, err error) error {
		if slices.Contains(unread, name) {
			return fs.SkipDir
		}
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return err
		}
		text, err := fs.ReadFile(repository, name)
		if err == nil {
			files[strings.TrimPrefix(name, "internal/")], err = parser.ParseFile(positions, name, text, parser.SkipObjectResolution)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	s := &source{strings: map[string]bool{}, constants: map[string]ast.Expr{}}
	for name, f := range files {
		ast.Inspect(f, reader{s, name, f.Name.Name}.noteConstants)
	}
	for name, f := range files {
		r := reader{s, name, f.Name.Name}
		ast.Inspect(f, r.noteStrings)
		ast.Inspect(f, r.noteUses)
	}
	return s, nil
}

// reader reads one file. It goes by names, since checking types would take the tests many seconds.
type reader struct {
	*source
	file, pkg string
}

func (r reader) add(to *[]found, text string) {
	*to, r.strings[text] = append(*to, found{r.file, text}), true
}

func (r reader) noteConstants(n ast.Node) bool {
	if d, ok := n.(*ast.GenDecl); ok && d.Tok == token.CONST {
		for _, spec := range d.Specs {
			for i, value := range spec.(*ast.ValueSpec).Values {
				r.constants[r.pkg+"."+spec.(*ast.ValueSpec).Names[i].Name] = value
			}
		}
	}
	return true
}

// format is "%s" for an expression of which nothing is constant.
func (r reader) format(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.BasicLit:
		if text, err := strconv.Unquote(e.Value); err == nil && e.Kind == token.STRING {
			return text
		}
	case *ast.BinaryExpr:
		if e.Op == token.ADD {
			return r.format(e.X) + r.format(e.Y)
		}
	case *ast.Ident:
		if value, ok := r.constants[r.pkg+"."+e.Name]; ok {
			return r.format(value)
		}
	case *ast.SelectorExpr:
		if value, ok := r.constants[types.ExprString(e)]; ok {
			r.pkg = types.ExprString(e.X)
			return r.format(value)
		}
	case *ast.CallExpr:
		switch types.ExprString(e.Fun) {
		case "string", "fmt.Sprintf", "errors.New":
			return r.format(e.Args[0])
		case "fmt.Sprint":
			return r.format(e.Args[0]) + strings.Repeat("%s", len(e.Args)-1)
		}
	}
	return "%s"
}

// sentence finds a message by its shape, however it travels to its reader.
var sentence = regexp.MustCompile(`^([A-Z]|%[sqd] ).* .*\.( ?%s)?$`)

func (r reader) noteStrings(n ast.Node) bool {
	sum, isSum := n.(*ast.BinaryExpr)
	if _, isLiteral := n.(*ast.BasicLit); isLiteral || isSum && sum.Op == token.ADD {
		text := r.format(n.(ast.Expr))
		if r.strings[text] = true; sentence.MatchString(text) {
			r.add(&r.messages, text)
		}
		return false
	}
	return true
}

// formatAt and whatAt give the argument that matters, by a function's name with or without its package's.
var (
	formatAt = map[string]int{"fault.New": 1, "fault.Invalid": 1, "fault.Busy": 1, "Refuse": 1, "sheet.refuseFile": 0, "voucher.refuse": 0, "importer.refuse": 2}
	whatAt   = map[string]int{"Note": 1, "Event": 0, "reconcile.becoming": 2, "reconcile.updateOnce": 4, "outbox.dismiss": 2, "outbox.act": 2}
	reasonAt = map[string]int{"NoReplyReason": 1, "Advance": 2}
)

func (r reader) argument(call *ast.CallExpr, at map[string]int) ast.Expr {
	whole := types.ExprString(call.Fun)
	name := whole[strings.LastIndex(whole, ".")+1:]
	for _, key := range []string{whole, name, r.pkg + "." + name} {
		if i, ok := at[key]; ok && i < len(call.Args) {
			return call.Args[i]
		}
	}
	return nil
}

// addFixed skips an expression that has no words of its own.
func (r reader) addFixed(to *[]found, e ast.Expr, before, after string) {
	if text := r.format(e); text != "%s" && text != "" {
		r.add(to, before+text+after)
	}
}

func (r reader) noteCall(call *ast.CallExpr) {
	for to, e := range map[*[]found]ast.Expr{&r.messages: r.argument(call, formatAt), &r.whats: r.argument(call, whatAt)} {
		if _, literal := e.(*ast.BasicLit); e != nil && !literal && r.format(e) == "%s" {
			r.add(&r.computed, types.ExprString(e))
		}
		r.addFixed(to, e, "", "")
	}
	r.addFixed(&r.messages, r.argument(call, reasonAt), "", "")
	r.addFixed(&r.messages, r.argument(call, map[string]int{"auth.refuse": 0}), "The token ", ".")
	if r.file == "httpapi/decode.go" && types.ExprString(call.Fun) == "errors.New" {
		r.addFixed(&r.messages, call, "%s ", ".")
	}
}

// noteResults reads the functions that return a part of a message.
func (r reader) noteResults(f *ast.FuncDecl) {
	ast.Inspect(f, func(n ast.Node) bool {
		if result, ok := n.(*ast.ReturnStmt); ok {
			switch r.pkg + "." + f.Name.Name {
			case "httpapi.brokenRule", "httpapi.mismatch":
				r.addFixed(&r.messages, result.Results[0], "%s ", ".")
			case "outbox.NoReplyReason", "whatsapp.reason":
				r.addFixed(&r.messages, result.Results[0], "", "")
			case "importer.differsFrom":
				r.addFixed(&r.phrases, result.Results[1], "", "")
			}
		}
		return true
	})
}

func (r reader) noteValue(spec *ast.ValueSpec) {
	for i, value := range spec.Values {
		switch r.pkg + " " + types.ExprString(spec.Type) {
		case "fault Code":
			r.add(&r.codes, r.format(value))
		case "payment Status":
			r.add(&r.whats, r.format(value))
		case "payment history.Reason":
			r.add(&r.whats, r.format(value))
			r.add(&r.whats, r.format(value)+"_resolved")
		case "gateway ActionType":
			r.add(&r.messages, r.format(value))
		}
		if codes, ok := value.(*ast.CompositeLit); ok && r.pkg == "midtrans" && strings.HasSuffix(spec.Names[i].Name, "Refusals") {
			for _, code := range codes.Elts {
				if pair, ok := code.(*ast.KeyValueExpr); ok {
					r.addFixed(&r.messages, pair.Value, "", "")
				}
			}
		}
	}
}

func (r reader) noteLiteral(literal *ast.CompositeLit) {
	for _, e := range literal.Elts {
		switch e := e.(type) {
		case *ast.KeyValueExpr:
			switch key, _ := e.Key.(*ast.Ident); {
			case key == nil:
			case strings.EqualFold(key.Name, "reason"):
				r.addFixed(&r.messages, e.Value, "", "")
			case key.Name == "What":
				r.addFixed(&r.whats, e.Value, "", "")
			}
		case *ast.CompositeLit:
			if r.pkg == "course" && types.ExprString(literal.Type) == "[]term" {
				r.add(&r.whats, r.format(e.Elts[0]))
			}
		}
	}
}

func (r reader) noteUses(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.CallExpr:
		r.noteCall(n)
	case *ast.FuncDecl:
		r.noteResults(n)
	case *ast.ValueSpec:
		r.noteValue(n)
	case *ast.CompositeLit:
		r.noteLiteral(n)
	}
	return true
}
