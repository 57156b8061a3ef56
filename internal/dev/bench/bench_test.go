package bench

import (
	"context"
	"io"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The benchmark starts its servers by running its own program, which here is the test binary.
func TestMain(m *testing.M) {
	if len(os.Args) < 2 || os.Args[1] != ServeCommand {
		m.Run()
	} else if err := Serve(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func TestBothDesignsAreMeasuredAndCharted(t *testing.T) {
	var out strings.Builder
	chart := filepath.Join(t.TempDir(), "chart.svg")

	require.NoError(t, Run(t.Context(), Options{
		Only: regexp.MustCompile("one"), Rounds: 1, Turn: 100 * time.Millisecond, Chart: chart, Out: &out, Progress: io.Discard,
	}))

	assert.Regexp(t, `\| One client \| Sekali \| \d+ .*\n\|  \| naive \| \d+ `, out.String())
	svg, err := os.ReadFile(chart)
	require.NoError(t, err)
	assert.Contains(t, string(svg), ">naive ")
}

func TestAStatementIsReconciledAtTwoSizes(t *testing.T) {
	var out strings.Builder

	require.NoError(t, Run(t.Context(), Options{Only: regexp.MustCompile("reconcile"), Rows: 3000, Out: &out, Progress: io.Discard}))

	assert.Regexp(t, `3000 rows took .* 300 rows took `, out.String())
}

func TestARatioOnTheWrongSideOfItsBarIsMissed(t *testing.T) {
	c := comparison{sides: [2]measured{
		{rates: []float64{900, 200, 100}},
		{rates: []float64{100}},
	}}
	for _, row := range []struct {
		scenario
		want string
	}{
		{scenario{bar: 2}, "at least 2: met"},
		{scenario{bar: 3}, "at least 3: MISSED"},
	} {
		c.scenario = row.scenario
		assert.Equal(t, row.want, c.judge())
	}
}

func TestNoLearnerIsSoldACourseTwiceWhereItIsSoldOnce(t *testing.T) {
	const courses, sales = 3, 7 * learnerCount
	sold := map[[2]int]bool{}
	for n := range sales {
		learner, course := nthSale(n, courses)
		require.Less(t, course, courses)
		sold[[2]int{learner, course}] = true
	}
	assert.Len(t, sold, sales)
}

func TestPurchasesAreImportedAtTwoSizesWhileSalesGoOn(t *testing.T) {
	var out strings.Builder

	require.NoError(t, Run(t.Context(), Options{Only: regexp.MustCompile("import"), Imported: 1000, Out: &out, Progress: io.Discard}))

	assert.Regexp(t, `1000 rows took .* 100 rows took .* [1-9]\d* sales were made`, out.String())
}
