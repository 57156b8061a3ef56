package testkit

import (
	"context"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/dev/launch"
)

// lentVariable names the sharded database that Rerun lends to the tests it starts.
const lentVariable = "SEKALI_DEV_LENT_DATABASE"

// MainSharded is Main on a cluster of two shards, where every World is sharded.
func MainSharded(m *testing.M) { exitOn(run(m, launch.Sharded)) }

// meetServer learns whether the server is a mongos, and takes up a lent database.
func meetServer(ctx context.Context) (err error) {
	var hello struct {
		Msg string `bson:"msg"`
	}
	if err := shared.client.Database("admin").RunCommand(ctx, bson.M{"hello": 1}).Decode(&hello); err != nil {
		return err
	}
	shared.sharded, shared.lent = hello.Msg == "isdbgrid", os.Getenv(lentVariable)
	if shared.lent != "" {
		d := database{Database: shared.client.Database(shared.lent)}
		d.migrated, _, err = d.inspect(ctx)
		spare.databases = append(spare.databases, d)
	}
	return err
}

// Rerun runs tests of the package in dir on this package's MongoDB, and requires
// that each of them passes. They take turns on one database, because sharding
// another costs seconds.
func Rerun(t *testing.T, dir string, tests ...string) {
	t.Helper()
	args := []string{"test", "-v", "-count=1", "-parallel=1", "-run", "^" + strings.Join(tests, "$|^") + "$"}
	// Built as this package was, they find their dependencies compiled.
	if build, ok := debug.ReadBuildInfo(); ok && slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race")
	}
	command := exec.CommandContext(t.Context(), "go", args...)
	command.Dir = dir
	command.Env = append(os.Environ(), launch.ChoiceVariable+"="+shared.uri, lentVariable+"="+New(t).DB.Name())
	output, err := command.CombinedOutput()
	t.Logf("%s", output)
	require.NoError(t, err)
	for _, test := range tests {
		assert.True(t, strings.Contains(string(output), "--- PASS: "+test+" "), "%s has no %s", dir, test)
	}
}
