package launch

import (
	"context"
	"fmt"
	"time"
)

const pollInterval = 25 * time.Millisecond

// retry calls try until it succeeds. If ctx ends first, the error says both
// that and why the last try failed.
func retry(ctx context.Context, try func() error) error {
	for {
		err := try()
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w: %w", context.Cause(ctx), err)
		case <-time.After(pollInterval):
		}
	}
}
