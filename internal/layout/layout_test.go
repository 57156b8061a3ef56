// Package layout holds no code. Its test keeps the imports running downward.
package layout

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/sekali-dev/sekali/"

// layers run from the top down. A package may import only those of lower layers.
// A name covers the packages beneath it, unless they have a name here too.
var layers = [][]string{
	{"cmd", "e2e", "layout"},
	{"dev"},
	{"app", "cli"},
	{"console"},
	{"console/wording"},
	{"httpapi"},
	{"privacy"},
	{"audit"},
	{"report", "reconcile", "importer", "doctor", "httpapi/wire"},
	{"enrollment"},
	{"payment/processor"},
	{"payment"},
	{"course", "voucher", "wallet", "journal", "staffkey", "session"},
	{"auth"},
	{"outbox/events", "outbox/whatsapp"},
	{"outbox"},
	{"gateway/midtrans", "gateway/xendit", "gateway/stripe", "gateway/sandbox"},
	{"gateway/rest"},
	{"gateway"},
	{"job"},
	{"idempotency", "lease"},
	{"sheet"},
	{"mongodb", "tracing/otlp"},
	{"tracing"},
	{"money", "calendar", "history", "metrics", "ratelimit", "api"},
	{"fault"},
}

// forbidden are imports that the layers alone would allow, by the start of their path.
var forbidden = map[string][]string{
	"payment":           {driver, "mongodb", "lease", "course", "voucher", "wallet", "journal", "outbox"},
	"payment/processor": {"course", "voucher", "journal", "outbox"},
	"gateway":           {driver, "mongodb"},
	"history":           {driver},
	"metrics":           {driver},
}

const driver, echo = "go.mongodb.org/mongo-driver/v2/mongo", "github.com/labstack/echo"

func within(path, root string) bool { return path == root || strings.HasPrefix(path, root+"/") }

// place finds the longest name that covers a package.
func place(path string) (name string, layer int) {
	for i, names := range layers {
		for _, candidate := range names {
			if within(path, candidate) && len(candidate) > len(name) {
				name, layer = candidate, i
			}
		}
	}
	return name, layer
}

func short(path string) string {
	return strings.TrimPrefix(strings.TrimPrefix(path, module), "internal/")
}

// objection says why one package may not import another, or is empty if it may.
func objection(importer, imported string) string {
	from, fromLayer := place(short(importer))
	to, toLayer := place(short(imported))
	switch {
	case slices.ContainsFunc(forbidden[from], func(root string) bool { return within(short(imported), root) }):
		return "is forbidden to it"
	case within(imported, echo) && from != "httpapi" && from != "console" && from != "dev":
		return "is only for the doors"
	case strings.HasPrefix(imported, module) && from != to && toLayer <= fromLayer:
		return "is not beneath it"
	}
	return ""
}

func TestImportsRunDownward(t *testing.T) {
	// Tests may import upward, as an adapter's does to reach its simulator.
	list, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"cmd/...", module+"internal/...").Output()
	require.NoError(t, err)
	placed := map[string]bool{"api": true}
	for line := range strings.Lines(string(list)) {
		paths := strings.Fields(line)
		name, _ := place(short(paths[0]))
		assert.NotEmpty(t, name, "%s has no layer", paths[0])
		placed[name] = true
		for _, imported := range paths[1:] {
			assert.Empty(t, objection(paths[0], imported), "%s imports %s", paths[0], imported)
		}
	}
	for _, name := range slices.Concat(layers...) {
		assert.True(t, placed[name], "there is no package %s", name)
	}
}

func TestAnImportAgainstTheLayoutIsCaught(t *testing.T) {
	ours := func(name string) string { return module + "internal/" + name }
	for _, wrong := range [][2]string{
		{ours("payment"), driver},
		{ours("payment"), driver + "/options"},
		{ours("payment"), ours("course")},
		{ours("payment"), ours("payment/processor")},
		{ours("payment/processor"), ours("enrollment")},
		{ours("course"), ours("voucher")},
		{ours("outbox"), ours("outbox/events")},
		{ours("app"), ours("dev/sim")},
		{ours("auth"), echo + "/v4"},
	} {
		assert.NotEmpty(t, objection(wrong[0], wrong[1]), wrong)
	}
}
