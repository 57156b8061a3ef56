// Package report exports what finance needs.
package report

import (
	"time"

	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// Indexes serve the reports.
var Indexes = []mongodb.Index{{Collection: enrollment.Collection, Name: "by_movement", Keys: []string{"movements.at"}}}

// Reports reads the records.
type Reports struct {
	db   *mongodb.DB
	zone *time.Location
}

// New returns Reports that write times in zone.
func New(db *mongodb.DB, zone *time.Location) *Reports { return &Reports{db, zone} }
