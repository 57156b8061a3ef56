package enrollment

import (
	"github.com/sekali-dev/sekali/internal/mongodb"
)

var AccessIndexes []mongodb.Index
