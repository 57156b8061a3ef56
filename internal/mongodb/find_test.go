package mongodb_test

import (
	"context"
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/writeconcern"

	"github.com/sekali-dev/sekali/internal/dev/launch"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// A server whose majority view is held still stands for a primary just elected.
func TestAbsenceIsNotJudgedFromAViewThatLags(t *testing.T) {
	ctx := t.Context()
	server, err := launch.MongoDB(ctx, launch.Options{Progress: io.Discard})
	require.NoError(t, err)
	defer server.Stop()
	db, err := mongodb.Connect(ctx, server.URI, "lagging")
	require.NoError(t, err)
	defer db.Close()
	defer func() { require.NoError(t, db.Drop(ctx)) }()
	holdView := func(mode string) {
		command := bson.D{{Key: "configureFailPoint", Value: "disableSnapshotting"}, {Key: "mode", Value: mode}}
		require.NoError(t, db.Client().Database("admin").RunCommand(ctx, command).Err())
	}
	records, record := db.Collection("records"), bson.M{"_id": "new"}
	_, err = records.InsertOne(ctx, bson.M{"_id": "old"})
	require.NoError(t, err)

	holdView("alwaysOn")
	defer holdView("off")
	_, err = records.Clone(options.Collection().SetWriteConcern(writeconcern.W1())).InsertOne(ctx, record)
	require.NoError(t, err)
	_, found, err := mongodb.FindOne[struct{}](ctx, records, record)
	require.NoError(t, err)
	require.False(t, found, "the view does not lag, so this tests nothing")

	brief, cancel := context.WithTimeout(ctx, 300*time.Millisecond)
	defer cancel()
	_, _, err = mongodb.FindSurely[struct{}](brief, records, record)
	require.True(t, mongodb.IsUnavailable(err), "got %v", err)

	holdView("off")
	_, found, err = mongodb.FindSurely[struct{}](ctx, records, record)
	require.NoError(t, err)
	require.True(t, found)
	_, found, err = mongodb.FindSurely[struct{}](ctx, records, bson.M{"_id": "never"})
	require.NoError(t, err)
	require.False(t, found)
}
