package launch

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

func startMongoDB(t *testing.T, opts Options) (*Server, *mongo.Client) {
	t.Helper()
	server, err := MongoDB(t.Context(), opts)
	require.NoError(t, err)
	t.Cleanup(server.Stop)
	client, err := mongo.Connect(options.Client().ApplyURI(server.URI))
	require.NoError(t, err)
	t.Cleanup(func() { _ = client.Disconnect(t.Context()) })
	return server, client
}

// launchOwnServer sets aside a URI that the developer chose for the suite,
// because these tests are about the servers that the launcher starts.
func launchOwnServer(t *testing.T) {
	if strings.Contains(os.Getenv(ChoiceVariable), "://") {
		t.Setenv(ChoiceVariable, "")
	}
}

func TestMongoDBTakesTransactionsAndFailPointsAndIsNeverProduction(t *testing.T) {
	launchOwnServer(t)
	production := listen(t)
	t.Setenv("SEKALI_MONGODB_URI", "mongodb://"+production.Addr().String())

	server, client := startMongoDB(t, Options{})
	require.NotContains(t, server.URI, production.Addr().String())

	session, err := client.StartSession()
	require.NoError(t, err)
	defer session.EndSession(t.Context())
	_, err = session.WithTransaction(t.Context(), func(ctx context.Context) (any, error) {
		return client.Database("test").Collection("things").InsertOne(ctx, bson.M{})
	})
	require.NoError(t, err)
	require.NoError(t, client.Database("admin").RunCommand(t.Context(),
		bson.D{{Key: "configureFailPoint", Value: "failCommand"}, {Key: "mode", Value: "off"}}).Err())

	// Connections are accepted in order, so ours comes first only if there was no other.
	ours, err := net.Dial("tcp", production.Addr().String())
	require.NoError(t, err)
	defer func() { _ = ours.Close() }()
	first, err := production.Accept()
	require.NoError(t, err)
	defer func() { _ = first.Close() }()
	require.Equal(t, ours.LocalAddr().String(), first.RemoteAddr().String())
}

func TestKeptDataHasOneServerAndSurvivesAChangeOfPort(t *testing.T) {
	launchOwnServer(t)
	opts := Options{DataDir: filepath.Join(t.TempDir(), "data with spaces")}
	first, client := startMongoDB(t, opts)
	_, err := client.Database("test").Collection("things").InsertOne(t.Context(), bson.M{"_id": "kept"})
	require.NoError(t, err)

	_, err = MongoDB(t.Context(), opts)
	require.ErrorIs(t, err, ErrInUse)
	require.ErrorContains(t, err, opts.DataDir)

	first.Stop()
	// Holding the old port forces a new one. If something else has it, so much the better.
	if old, err := net.Listen("tcp", options.Client().ApplyURI(first.URI).Hosts[0]); err == nil {
		defer func() { _ = old.Close() }()
		go acceptAndClose(old)
	}

	second, client := startMongoDB(t, opts)
	require.NotEqual(t, first.URI, second.URI)
	deleted, err := client.Database("test").Collection("things").DeleteOne(t.Context(), bson.M{"_id": "kept"})
	require.NoError(t, err)
	require.EqualValues(t, 1, deleted.DeletedCount)
}

func TestAURIIsUsedAsItIs(t *testing.T) {
	t.Setenv(ChoiceVariable, " mongodb://127.0.0.1:1/?replicaSet=mine\n")
	server, err := MongoDB(t.Context(), Options{})
	require.NoError(t, err)
	defer server.Stop()
	require.Equal(t, "mongodb://127.0.0.1:1/?replicaSet=mine", server.URI)
}

func TestAMistypedChoiceIsRefusedWithoutBeingRepeated(t *testing.T) {
	t.Setenv(ChoiceVariable, "mongo://user:hunter2@127.0.0.1")
	_, err := MongoDB(t.Context(), Options{})
	require.ErrorContains(t, err, "must be container, local, or a URI")
	require.NotContains(t, err.Error(), "hunter2")
}

func noEngine(context.Context) error { return errors.New("no engine") }

func TestAskingForAContainerDoesNotFallBack(t *testing.T) {
	_, err := chooseMongoDB(t.Context(), "container", noEngine)
	require.ErrorContains(t, err, "start Docker")
}

func TestABareMachineIsToldWhatToInstall(t *testing.T) {
	bareMachine(t)
	start, err := chooseMongoDB(t.Context(), "", noEngine)
	require.NoError(t, err)
	_, err = start(t.Context(), Options{Progress: io.Discard})
	for _, remedy := range []string{"Install mongodb 8.0", "install micromamba", "Docker", ChoiceVariable} {
		require.ErrorContains(t, err, remedy)
	}
}

func listen(t *testing.T) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", loopback+":0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

func acceptAndClose(listener net.Listener) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		_ = conn.Close()
	}
}
