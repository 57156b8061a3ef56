package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

func TestAuditTellsItsOutcomeByItsExitStatus(t *testing.T) {
	w := testkit.New(t)
	environ := map[string]string{"SEKALI_MONGODB_URI": w.Settings()["SEKALI_MONGODB_URI"], "SEKALI_MONGODB_DATABASE": "misspelt"}
	audit := func(args string, status int) (string, string) {
		t.Helper()
		got, out, progress := sekali(t.Context(), environ, strings.Fields("audit "+args)...)
		assert.Equal(t, status, got, "%s\n%s%s", args, out, progress)
		return out, progress
	}

	_, progress := audit("", 2)
	assert.Contains(t, progress, "has never been migrated")
	collections, err := w.DB.Client().Database("misspelt").ListCollectionNames(t.Context(), bson.M{})
	require.NoError(t, err)
	assert.Empty(t, collections)

	environ["SEKALI_MONGODB_DATABASE"] = w.DB.Name()
	api := w.Start()
	api.Sell(testkit.CourseID, testkit.Terms())
	api.As("learner-1").Enroll(testkit.Order()).Paid(t)
	out, progress := audit("", 0)
	assert.Equal(t, "enrollments: 1 read, 0 pending, 0 flagged for staff\nmessages: 0 flagged for staff\ndiscrepancies: 0\n", out)
	assert.Contains(t, progress, "] seats\n")
	out, _ = audit("--provider --from 2020-01-01 --to=2999-01-01", 0)
	assert.Contains(t, out, "providers: 0 looked up")

	addSeats := func(n int) {
		_, err := w.DB.Collection("courses").UpdateByID(t.Context(), testkit.CourseID, bson.M{"$inc": bson.M{"seats_taken": n}})
		require.NoError(t, err)
	}
	addSeats(1)
	out, _ = audit("", 1)
	addSeats(-1)
	assert.Regexp(t, `(?s)^seats_taken course="go-101": expected 1, found 2\n.*discrepancies: 1\n$`, out)

	for args, cause := range map[string]string{
		"--provider": "needs both --from and --to",
		"--provider --from 31/01/2027 --to 2027-01-31": "a date such as",
		"--provider --from 2027-02-01 --to 2027-01-31": "--to is before --from",
		"--from 2027-01-01 --to 2027-01-31":            "go with --provider",
		"--provider stripe":                            "unexpected argument stripe",
		"--fix":                                        "unknown flag --fix",
	} {
		_, progress = audit(args, 2)
		assert.Contains(t, progress, cause)
	}
}
