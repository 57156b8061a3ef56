package chaos

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestResultsAddUpAcrossRunsAndMixCommitsOnlyWhenAsked(t *testing.T) {
	dir := t.TempDir()
	finish := func(r *results, seed uint64, violations ...violation) {
		result := newReport("Seed")
		result.Counts[rowIntents][byCard], result.Violations = 10, violations
		require.NoError(t, r.save(seed, result))
	}
	first, err := loadResults(dir, "aaa", false)
	require.NoError(t, err)
	finish(first, 1, violation{doubleCharge, "e1"})
	require.NoError(t, os.WriteFile(first.path(2)+".partial", []byte("{"), 0o600))

	second, err := loadResults(dir, "aaa", false)
	require.NoError(t, err)
	assert.Len(t, second.seeds, 1)
	finish(second, 2)

	_, err = loadResults(dir, "bbb", false)
	require.ErrorContains(t, err, "ran on [aaa], and this is bbb")

	mixed, err := loadResults(dir, "bbb", true)
	require.NoError(t, err)
	finish(mixed, 3)
	total := mixed.total()
	assert.Equal(t, 30, total.total(rowIntents))
	assert.Equal(t, map[string]int{"aaa": 20, "bbb": 10}, total.Counts[rowCommits])
	assert.Equal(t, []violation{{doubleCharge, "Seed: e1"}}, total.Violations)
}
