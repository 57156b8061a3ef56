package enrollment

import (
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/history"
	"github.com/sekali-dev/sekali/internal/journal"
	"github.com/sekali-dev/sekali/internal/lease"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/outbox"
	"github.com/sekali-dev/sekali/internal/outbox/events"
	"github.com/sekali-dev/sekali/internal/outbox/whatsapp"
	"github.com/sekali-dev/sekali/internal/payment/processor"
	"github.com/sekali-dev/sekali/internal/voucher"
)

// Collection holds the enrollments.
const Collection = "enrollments"

const (
	keyIndex       = "unique_learner_idempotency"
	referenceIndex = "by_provider_reference"
)

const (
	lookupBatch = 256
	// writeBatch is smaller so that a crowd does not move as one body, which would
	// leave the database idle while all of it waits for the provider.
	writeBatch = 64
)

// Indexes are the first version of the collection's indexes.
var Indexes = []mongodb.Index{
	{Collection: Collection, Name: keyIndex, Keys: []string{"learner_id", "idempotency_key"}, Unique: true},
	{Collection: Collection, Name: referenceIndex, Keys: []string{"payment.known_as"}, Hinted: true},
}

// Format1Indexes were made by the release of format 1, and serve only its lists, workers
// and reports. Each sale would pay for them.
var Format1Indexes = []mongodb.Index{
	{Collection: Collection, Name: "by_learner", Keys: []string{"learner_id", "_id"}},
	{Collection: Collection, Name: "by_movement", Keys: []string{"movements.at"}},
	lease.DueIndex(Collection),
}

// Config is what a Service is made from.
type Config struct {
	processor.Config
	Courses  *course.Catalog
	Vouchers *voucher.Book
	Journal  *journal.Journal
	Outbox   *outbox.Outbox
	Events   *events.Sender
	WhatsApp *whatsapp.Sender
	// PaymentWindow is how long a payer has to pay.
	PaymentWindow time.Duration
	// MaxOpenOrders is how many unpaid orders one learner may have on a seat-limited
	// course, or on a limited voucher. Zero is no limit.
	MaxOpenOrders int
	// Zone is the business's, in which days of access end.
	Zone *time.Location
	// ExpiringDays is how long before its end timed access is announced. Zero is never.
	ExpiringDays int64
}

// Service enrolls learners.
type Service struct {
	// Payments sees the enrollments' payments through.
	Payments *processor.Processor[Enrollment]

	cfg                Config
	enrollments, locks *mongo.Collection

	lookups *mongodb.Batcher[intent, *Enrollment]
	inserts *mongodb.Batcher[applicant, admission]
	saves   *mongodb.Batcher[change, error]
}

// NewService returns a Service. Any number of them may share a database.
func NewService(cfg Config) *Service {
	s := &Service{cfg: cfg, enrollments: cfg.DB.Collection(Collection), locks: cfg.DB.Collection(LocksCollection)}
	s.Payments = processor.New[Enrollment](cfg.Config, s.enrollments, s)
	s.lookups = mongodb.NewBatcher(lookupBatch, s.findBatch)
	s.inserts = mongodb.NewBatcher(writeBatch, s.insertBatch)
	s.saves = mongodb.NewBatcher(writeBatch, s.saveBatch)
	return s
}

func (s *Service) stamp(by string) history.Stamp { return history.Stamp{Time: s.cfg.Now(), By: by} }
