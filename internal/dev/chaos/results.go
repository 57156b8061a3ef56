package chaos

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const resultName = "seed-%d.json"

// results are the reports of a campaign's finished seeds, failed ones too: playing a seed
// until it passes would prove nothing.
type results struct {
	// dir is empty if they last only for this run.
	dir, commit string
	seeds       map[uint64]*report
}

func openResults(ctx context.Context, dir string, mixCommits bool) (*results, error) {
	if dir == "" {
		return &results{seeds: map[uint64]*report{}}, nil
	}
	commit, err := currentCommit(ctx)
	if err != nil {
		return nil, fmt.Errorf("name the commit, which needs Git and a clone as the working directory: %w", err)
	}
	return loadResults(dir, commit, mixCommits)
}

// currentCommit tells one set of uncommitted changes to the code from another by a suffix.
func currentCommit(ctx context.Context) (string, error) {
	head, err := exec.CommandContext(ctx, "git", "rev-parse", "--short=12", "HEAD").Output()
	if err != nil {
		return "", err
	}
	commit := strings.TrimSpace(string(head))
	changes, err := exec.CommandContext(ctx, "git", "diff", "HEAD", "--", ":/cmd", ":/internal", ":/api", ":/go.mod").Output()
	if len(changes) > 0 {
		commit += fmt.Sprintf("+changes-%.4x", sha256.Sum256(changes))
	}
	return commit, err
}

func loadResults(dir, commit string, mixCommits bool) (*results, error) {
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return nil, err
	}
	files, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	r := &results{dir: dir, commit: commit, seeds: map[uint64]*report{}}
	for _, file := range files {
		var seed uint64
		if _, err := fmt.Sscanf(file.Name(), resultName, &seed); err != nil || r.path(seed) != filepath.Join(dir, file.Name()) {
			continue
		}
		saved := newReport("")
		text, err := os.ReadFile(r.path(seed))
		if err == nil {
			err = json.Unmarshal(text, saved)
		}
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", r.path(seed), err)
		}
		if _, same := saved.Counts[rowCommits][commit]; !same && !mixCommits {
			return nil, fmt.Errorf("%s ran on %v, and this is %s: use another directory, or --mix-commits to have the total list both",
				r.path(seed), slices.Collect(maps.Keys(saved.Counts[rowCommits])), commit)
		}
		r.seeds[seed] = saved
	}
	return r, nil
}

func (r *results) path(seed uint64) string {
	return filepath.Join(r.dir, fmt.Sprintf(resultName, seed))
}

func (r *results) save(seed uint64, result *report) error {
	if r.seeds[seed] = result; r.dir == "" {
		return nil
	}
	result.Counts[rowCommits][r.commit] = result.total(rowIntents)
	text, err := json.MarshalIndent(result, "", "  ")
	if err != nil {
		return err
	}
	// A run that is killed here leaves no half of a result.
	partial := r.path(seed) + ".partial"
	if err := os.WriteFile(partial, text, 0o600); err != nil {
		return err
	}
	return os.Rename(partial, r.path(seed))
}

func (r *results) total() *report {
	total := newReport(fmt.Sprintf("All %d seeds", len(r.seeds)))
	for _, seed := range slices.Sorted(maps.Keys(r.seeds)) {
		total.add(r.seeds[seed])
	}
	return total
}
