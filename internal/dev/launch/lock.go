package launch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// claimTimeout gives the server of a launcher that was just killed time to finish stopping.
const claimTimeout = 3 * time.Second

// ErrInUse means that another launcher's server has the data directory.
var ErrInUse = errors.New("another server is using the data directory")

// lock waits for an exclusive lock on path. The kernel releases it when the
// last copy of the file is closed, so a crash leaves no stale lock, and a
// child that inherits the file holds the lock for as long as it lives.
func lock(ctx context.Context, path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	err = retry(ctx, func() error { return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) })
	if err != nil {
		_ = file.Close()
		return nil, fmt.Errorf("lock %s: %w", path, err)
	}
	return file, nil
}

// claimDataDir creates dir if need be, and locks out other launchers.
func claimDataDir(ctx context.Context, dir string) (*os.File, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, claimTimeout, ErrInUse)
	defer cancel()
	claim, err := lock(ctx, filepath.Join(dir, "launcher.lock"))
	if errors.Is(err, ErrInUse) {
		return nil, fmt.Errorf("%w %s: stop the sandbox that is running there first", ErrInUse, dir)
	}
	return claim, err
}
