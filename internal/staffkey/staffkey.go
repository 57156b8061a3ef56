package staffkey

import (
	"time"

	"github.com/sekali-dev/sekali/internal/mongodb"
)

var Indexes []mongodb.Index

type Keys struct{}

func New(db *mongodb.DB, now func() time.Time, zone *time.Location) *Keys { return &Keys{} }
