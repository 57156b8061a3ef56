package processor

import (
	"testing"
	"time"

	"github.com/sekali-dev/sekali/internal/dev/format1"
)

func TestFormat1WebhooksLoadAndSaveBackTheSame(t *testing.T) {
	// The lease's writes keep the version, which nothing here reads.
	type stored struct {
		Webhook  webhook   `bson:",inline"`
		Version  int64     `bson:"version,omitempty"`
		DeleteAt time.Time `bson:"delete_at,omitempty"`
	}
	format1.RequireRoundTrip[stored](t, WebhooksCollection)
}
