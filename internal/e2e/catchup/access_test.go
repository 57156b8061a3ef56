package catchup

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/format1"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// walk lists the pairs as "course learner", and runs between after each page but the last.
func walk(t *testing.T, api *testkit.Instance, query string, limit int, between func()) (pairs []string) {
	t.Helper()
	for cursor := ""; ; between() {
		path := fmt.Sprintf("/api/access?%s&limit=%d&cursor=%s", query, limit, cursor)
		page := testkit.OK[sekali.AccessList](t, api.As("lms", "service").Send(http.MethodGet, path, ""))
		for _, row := range page.Data {
			pairs = append(pairs, row.CourseID+" "+row.LearnerID)
		}
		if page.NextCursor == nil {
			return pairs
		}
		require.Len(t, page.Data, limit)
		require.Less(t, len(pairs), 2000, "the walk does not end")
		cursor = *page.NextCursor
	}
}

func buy(t *testing.T, api *testkit.Instance, course, learner string) sekali.Enrollment {
	t.Helper()
	order := testkit.Order()
	order.CourseID = course
	return api.As(learner).Enroll(order).Paid(t)
}

func endAccess(t *testing.T, api *testkit.Instance, e sekali.Enrollment) {
	t.Helper()
	body := `{"reason": "Moved away"}`
	reply := api.As("support-1", "support").Send(http.MethodPost, "/api/enrollments/"+e.ID+"/end-access", body, testkit.Header("Idempotency-Key", testkit.NewKey()))
	require.Equal(t, http.StatusCreated, reply.Status, reply)
}

func TestAccessHasOneRowForEachPairAtEveryPageSize(t *testing.T) {
	t.Parallel()
	_, api := testkit.StartSelling(t)
	api.Sell("art", testkit.Terms())
	long := strings.Repeat("z", 255)
	for _, learner := range []string{"budi", "ani", "budi", long, "budi", "budi"} {
		buy(t, api, "art", learner)
	}
	buy(t, api, "go-101", "budi")
	endAccess(t, api, buy(t, api, "go-101", "budi"))
	endAccess(t, api, buy(t, api, "go-101", "ani"))
	api.As("citra").Enroll(testkit.QRISOrder()).Pending(t)

	for query, want := range map[string][]string{
		"":                                {"art ani", "art budi", "art " + long, "go-101 budi"},
		"course_id=art":                   {"art ani", "art budi", "art " + long},
		"course_id=go-101":                {"go-101 budi"},
		"learner_id=budi":                 {"art budi", "go-101 budi"},
		"learner_id=budi&course_id=art":   {"art budi"},
		"learner_id=ani&course_id=go-101": nil,
		"learner_id=citra":                nil,
	} {
		for limit := 1; limit <= 5; limit++ {
			assert.Equal(t, want, walk(t, api, query, limit, func() {}), "%s in pages of %d", query, limit)
		}
	}
	api.As("lms", "service").Send(http.MethodGet, "/api/access?cursor=nonsense", "").Invalid(t, "cursor")
}

func TestAWalkKeepsItsPlaceWhileAccessChanges(t *testing.T) {
	t.Parallel()
	_, api := testkit.StartSelling(t)
	first, second := buy(t, api, "go-101", "budi"), buy(t, api, "go-101", "citra")
	buy(t, api, "go-101", "dewi")

	pages := 0
	pairs := walk(t, api, "", 1, func() {
		if pages++; pages == 1 {
			endAccess(t, api, first)
			buy(t, api, "go-101", "ani")
			buy(t, api, "go-101", "citra")
			endAccess(t, api, second)
		}
	})
	assert.Equal(t, []string{"go-101 budi", "go-101 citra", "go-101 dewi"}, pairs)
}

func TestAccessListsWhatFormat1Stored(t *testing.T) {
	t.Parallel()
	w := testkit.New(t)
	golden := format1.Documents(t, enrollment.Collection)
	plant(t, w, golden)
	var want []string
	for _, e := range golden {
		if e.Lookup("access").Boolean() {
			want = append(want, e.Lookup("course_id").StringValue()+" "+e.Lookup("learner_id").StringValue())
		}
	}
	slices.Sort(want)
	require.NotEmpty(t, want)
	assert.Equal(t, slices.Compact(want), walk(t, w.Start(), "", 2, func() {}))
}

func TestAPageReadsLittleHoweverManyThereAre(t *testing.T) {
	w := testkit.New(t)
	var crowd []bson.M
	for i := range 3000 {
		crowd = append(crowd, bson.M{
			"_id": mongodb.NewID(), "idempotency_key": testkit.NewKey(),
			"course_id": fmt.Sprint("course-", i%3), "learner_id": testkit.Learner(i / 3), "access": i >= 1500,
		})
	}
	plant(t, w, crowd)
	api, ctx := w.Start(), t.Context()
	// The kit's own filter is put back, for its check of scans.
	var was struct {
		Filter bson.Raw `bson:"filter"`
	}
	costly := bson.M{"command.find": enrollment.Collection, "$or": bson.A{
		bson.M{"keysExamined": bson.M{"$gt": 110}}, bson.M{"docsExamined": bson.M{"$gt": 110}}, bson.M{"hasSortStage": true},
	}}
	require.NoError(t, w.DB.RunCommand(ctx, bson.D{{Key: "profile", Value: 1}, {Key: "filter", Value: costly}}).Decode(&was))
	defer func() {
		assert.NoError(t, w.DB.RunCommand(ctx, bson.D{{Key: "profile", Value: 1}, {Key: "filter", Value: was.Filter}}).Err())
	}()

	assert.Len(t, walk(t, api, "course_id=course-1", 100, func() {}), 500)
	assert.Len(t, walk(t, api, "learner_id=learner-700", 1, func() {}), 3)
	assert.Len(t, walk(t, api, "learner_id=learner-700&course_id=course-2", 1, func() {}), 1)
	assert.Len(t, walk(t, api, "", 100, func() {}), 1500)

	noted, err := w.DB.Collection("system.profile").CountDocuments(ctx, costly)
	require.NoError(t, err)
	assert.Zero(t, noted)
}
