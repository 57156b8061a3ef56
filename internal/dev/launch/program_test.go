package launch

import (
	"io"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// bareMachine empties PATH and the user's cache, and returns the one directory on PATH.
func bareMachine(t *testing.T) string {
	bin := t.TempDir()
	t.Setenv("PATH", bin)
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", "")
	return bin
}

func writeScript(t *testing.T, path, body string) {
	t.Helper()
	require.NoError(t, os.WriteFile(path, []byte("#!/bin/sh\n"+body+"\n"), 0o700))
}

// fakeInstall notes its arguments beside itself and creates bin/mongod under the prefix.
const fakeInstall = `echo "$1 $5 $6 $7 $8" >>"$0.calls"; command -p mkdir -p "$4/bin"; : >"$4/bin/mongod"`

func TestAProgramOnPathIsPreferredToAnInstall(t *testing.T) {
	bin := bareMachine(t)
	writeScript(t, filepath.Join(bin, "micromamba"), fakeInstall)
	writeScript(t, filepath.Join(bin, "mongod"), "")

	path, err := mongod.findOrInstall(t.Context(), io.Discard)
	require.NoError(t, err)
	require.Equal(t, filepath.Join(bin, "mongod"), path)
}

func TestLaunchersStartingTogetherInstallOnceFromCondaForge(t *testing.T) {
	installer := filepath.Join(bareMachine(t), "conda")
	writeScript(t, installer, fakeInstall)

	var launchers sync.WaitGroup
	for range 8 {
		launchers.Go(func() {
			path, err := mongod.findOrInstall(t.Context(), io.Discard)
			assert.NoError(t, err)
			assert.FileExists(t, path)
		})
	}
	launchers.Wait()

	calls, err := os.ReadFile(installer + ".calls")
	require.NoError(t, err)
	require.Equal(t, "create --override-channels --channel conda-forge mongodb=8.0\n", string(calls))
}

func TestAHalfFinishedInstallIsReportedThenRedone(t *testing.T) {
	installer := filepath.Join(bareMachine(t), "micromamba")
	writeScript(t, installer, fakeInstall+`; : >"$4/bin/debris"; echo "download broke off"; exit 3`)
	_, err := mongod.findOrInstall(t.Context(), io.Discard)
	require.ErrorContains(t, err, "download broke off")

	writeScript(t, installer, fakeInstall)
	path, err := mongod.findOrInstall(t.Context(), io.Discard)
	require.NoError(t, err)
	require.FileExists(t, path)
	require.NoFileExists(t, filepath.Join(filepath.Dir(path), "debris"))
}
