package launch

import (
	"os"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
)

func TestRedisAnswersUntilItIsStoppedOrKilledAndLeavesNoFiles(t *testing.T) {
	for name, end := range map[string]func(*Server){"stopped": (*Server).Stop, "killed": (*Server).Kill} {
		t.Run(name, func(t *testing.T) {
			scratch := t.TempDir()
			t.Setenv("TMPDIR", scratch)
			server, err := Redis(t.Context(), Options{})
			require.NoError(t, err)
			t.Cleanup(server.Stop)
			opts, err := redis.ParseURL(server.URI + "?max_retries=-1")
			require.NoError(t, err)
			client := redis.NewClient(opts)
			defer func() { _ = client.Close() }()
			conn := client.Conn()
			require.NoError(t, conn.Ping(t.Context()).Err())

			end(server)
			require.Error(t, conn.Ping(t.Context()).Err())
			left, err := os.ReadDir(scratch)
			require.NoError(t, err)
			require.Empty(t, left)
		})
	}
}
