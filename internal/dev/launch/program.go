package launch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// installTimeout includes any wait for another process's install.
const installTimeout = 20 * time.Minute

var errNoInstaller = errors.New("there is no micromamba, mamba or conda to fetch it with")

// program is an executable that conda-forge packages.
type program struct {
	name, condaPackage, version string
}

// findOrInstall returns the program's path: on PATH, or else in the user's
// cache, where it is installed on first use.
func (p program) findOrInstall(ctx context.Context, progress io.Writer) (string, error) {
	if path, err := exec.LookPath(p.name); err == nil {
		return path, nil
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("find a place to install %s: %w", p.name, err)
	}
	prefix := filepath.Join(cache, "sekali", "programs", p.condaPackage+"-"+p.version)
	if !p.installed(prefix) {
		if err := p.install(ctx, prefix, progress); err != nil {
			return "", err
		}
	}
	return p.path(prefix), nil
}

func (p program) path(prefix string) string {
	return filepath.Join(prefix, "bin", p.name)
}

// marker is written last. A conda prefix cannot be built elsewhere and renamed
// into place, so this is what tells a finished install from an interrupted one.
func marker(prefix string) string {
	return filepath.Join(prefix, ".complete")
}

func (p program) installed(prefix string) bool {
	_, unmarked := os.Stat(marker(prefix))
	_, missing := os.Stat(p.path(prefix))
	return unmarked == nil && missing == nil
}

func (p program) install(ctx context.Context, prefix string, progress io.Writer) error {
	installer, found := findInstaller()
	if !found {
		return fmt.Errorf("%s is not on PATH, and %w.\nInstall %s %s, or install micromamba (https://mamba.readthedocs.io) and run this again",
			p.name, errNoInstaller, p.condaPackage, p.version)
	}
	spec := p.condaPackage + "=" + p.version
	_, _ = fmt.Fprintf(progress, "Installing %s from conda-forge into %s (first run only)\n", spec, prefix)

	ctx, cancel := context.WithTimeout(ctx, installTimeout)
	defer cancel()
	// Test packages start together: one installs, and the others find it done.
	held, err := lock(ctx, prefix+".lock")
	if err != nil {
		return err
	}
	defer func() { _ = held.Close() }()
	if p.installed(prefix) {
		return nil
	}
	if err := os.RemoveAll(prefix); err != nil {
		return fmt.Errorf("remove an unfinished install: %w", err)
	}

	var log strings.Builder
	proc, err := command{
		path:   installer,
		args:   []string{"create", "--yes", "--prefix", prefix, "--override-channels", "--channel", "conda-forge", spec},
		output: io.MultiWriter(&log, progress),
		lock:   held,
	}.start()
	if err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		proc.stop()
		return fmt.Errorf("install %s: %w", spec, ctx.Err())
	case <-proc.exited:
	}
	if proc.status != 0 {
		return fmt.Errorf("install %s: %s ended with status %d:\n%s", spec, installer, proc.status, tail(log.String()))
	}
	return os.WriteFile(marker(prefix), nil, 0o600)
}

func findInstaller() (path string, found bool) {
	for _, name := range []string{"micromamba", "mamba", "conda"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, true
		}
	}
	return "", false
}
