package tutorial

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// maxWords is counted as wc -w counts, so code and the bars of tables are words too.
const maxWords = 18_000

var (
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	alert       = regexp.MustCompile(`- alert: (\w+)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.+)$`)
	punctuation = regexp.MustCompile(`[^\w\- ]`)
)

func TestTheManualStaysShort(t *testing.T) {
	words := 0
	for _, page := range pages(t) {
		words += len(strings.Fields(read(t, page)))
	}
	assert.LessOrEqual(t, words, maxWords)
}

func TestRelativeLinksResolve(t *testing.T) {
	readmes := []string{filepath.Join(root, "README.md"), filepath.Join(root, "api", "clients", "typescript", "README.md")}
	for _, page := range append(pages(t), readmes...) {
		for _, match := range link.FindAllStringSubmatch(prose(t, page), -1) {
			if strings.Contains(match[1], "://") {
				continue
			}
			file, anchor, _ := strings.Cut(match[1], "#")
			target := page
			if file != "" {
				target = filepath.Join(filepath.Dir(page), file)
			}
			_, err := os.Stat(target)
			if assert.NoError(t, err, "%s links to %s", page, match[1]) && anchor != "" {
				assert.Contains(t, anchors(t, target), anchor, "%s links to %s", page, match[1])
			}
		}
	}
}

func TestTheIndexListsEveryPage(t *testing.T) {
	docs := filepath.Join(root, "docs")
	index := read(t, filepath.Join(docs, "README.md"))
	for _, page := range pages(t) {
		name, err := filepath.Rel(docs, page)
		require.NoError(t, err)
		if name != "README.md" {
			assert.True(t, strings.Contains(index, "]("+name+")"), "docs/README.md has no link to %s", name)
		}
	}
}

func TestOperationsSaysWhatToDoAboutEveryAlert(t *testing.T) {
	page := read(t, filepath.Join(root, "docs", "operations.md"))
	alerts := alert.FindAllStringSubmatch(read(t, filepath.Join(root, "scripts", "monitoring", "alerts.yml")), -1)
	require.NotEmpty(t, alerts)
	for _, match := range alerts {
		assert.True(t, strings.Contains(page, "`"+match[1]+"`"), "docs/operations.md does not name %s", match[1])
	}
}

func pages(t *testing.T) []string {
	t.Helper()
	var found []string
	require.NoError(t, filepath.WalkDir(filepath.Join(root, "docs"), func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".md" {
			found = append(found, path)
		}
		return err
	}))
	require.NotEmpty(t, found)
	return found
}

// prose leaves out code blocks, where a comment could pass for a heading.
func prose(t *testing.T, page string) string {
	t.Helper()
	return fencedBlock.ReplaceAllString(read(t, page), "")
}

// anchors names a page's headings as GitHub does.
func anchors(t *testing.T, page string) []string {
	t.Helper()
	var names []string
	for _, match := range heading.FindAllStringSubmatch(prose(t, page), -1) {
		name := punctuation.ReplaceAllString(strings.ToLower(match[1]), "")
		names = append(names, strings.ReplaceAll(name, " ", "-"))
	}
	return names
}
