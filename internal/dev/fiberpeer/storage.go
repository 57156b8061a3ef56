package main

import (
	"context"
	"errors"
	"time"

	"github.com/gofiber/fiber/v3"
	"github.com/redis/go-redis/v9"
)

// storage has the two methods of fiber.Storage that the middleware calls.
type storage struct {
	fiber.Storage
	client *redis.Client
}

func (s storage) GetWithContext(ctx context.Context, key string) ([]byte, error) {
	value, err := s.client.Get(ctx, key).Bytes()
	if errors.Is(err, redis.Nil) {
		return nil, nil
	}
	return value, err
}

func (s storage) SetWithContext(ctx context.Context, key string, value []byte, term time.Duration) error {
	return s.client.Set(ctx, key, value, term).Err()
}
