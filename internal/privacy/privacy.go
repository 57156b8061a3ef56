package privacy

import (
	"time"

	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/importer"
	"github.com/sekali-dev/sekali/internal/journal"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/outbox"
	"github.com/sekali-dev/sekali/internal/reconcile"
	"github.com/sekali-dev/sekali/internal/voucher"
	"github.com/sekali-dev/sekali/internal/wallet"
)

var Indexes []mongodb.Index

type Config struct {
	DB              *mongodb.DB
	Enrollments     *enrollment.Service
	Journal         *journal.Journal
	Wallets         *wallet.Ledger
	Vouchers        *voucher.Book
	Outbox          *outbox.Outbox
	Guard           *idempotency.Guard
	Reconciliations *reconcile.Service
	Imports         *importer.Service
	Now             func() time.Time
}

type Service struct{ cfg Config }

func New(cfg Config) *Service { return &Service{cfg} }
