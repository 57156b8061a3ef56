package importer

import (
	"context"
	"time"

	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/lease"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

var Indexes []mongodb.Index

type Config struct {
	lease.Config
	DB          *mongodb.DB
	Enrollments *enrollment.Service
	Courses     *course.Catalog
	Zone        *time.Location
}

type Service struct{ cfg Config }

func New(cfg Config) *Service { return &Service{cfg} }

func (s *Service) Erase(ctx context.Context, learnerID string) error { return nil }
