package launch

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
)

// On an affected kernel a local mongod refuses the image's own environment too, so
// this needs no container engine.
func TestMongoDBStartsInTheEnvironmentThatItsContainersGet(t *testing.T) {
	launchOwnServer(t)
	compose, err := os.ReadFile("../../../docker-compose.yml")
	require.NoError(t, err)
	t.Setenv("GLIBC_TUNABLES", "glibc.pthread.rseq=0")
	for name, value := range mongoEnv {
		require.Contains(t, string(compose), name+": "+value)
		t.Setenv(name, value)
	}
	_, client := startMongoDB(t, Options{})
	require.NoError(t, client.Ping(t.Context(), nil))

	var server struct {
		Seconds int `bson:"transactionLifetimeLimitSeconds"`
	}
	require.NoError(t, client.Database("admin").RunCommand(t.Context(), bson.M{"getParameter": "*"}).Decode(&server))
	require.Contains(t, string(compose), fmt.Sprintf("--setParameter, transactionLifetimeLimitSeconds=%d]", server.Seconds))
}
