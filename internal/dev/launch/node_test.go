package launch

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestARestartedNodeStopsInGoodOrderEvenWhenFrozen(t *testing.T) {
	node, err := Service{
		Path: "/bin/sh", Args: []string{"-c", "echo ready; exec /bin/sleep 600"}, ReadyText: "ready",
		Env: func(string) []string { return []string{} },
	}.Start(t.Context())
	require.NoError(t, err)
	t.Cleanup(node.Stop)

	node.Kill()
	require.Error(t, node.Exited())
	require.NoError(t, node.Restart(t.Context()))
	require.NoError(t, node.Exited())

	require.NoError(t, node.Freeze())
	node.Stop()
	assert.ErrorContains(t, node.Exited(), "status 143", "it should have ended by SIGTERM")
	assert.NoDirExists(t, node.daemon.dataDir)
}
