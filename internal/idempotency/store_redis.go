package idempotency

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
)

const (
	// redisTimeout bounds one command, with any wait for a connection. A request
	// can do without Redis, so it never waits longer and never tries twice.
	redisTimeout = time.Second
	redisPrefix  = "sekali:"

	// removeScript is a script so that nothing comes between the check and the delete.
	removeScript = `if redis.call("GET", KEYS[1]) == ARGV[1] then return redis.call("DEL", KEYS[1]) end return 0`
)

// RedisStore is the Store that spares MongoDB. Values expire by Redis's clock.
type RedisStore struct{ client *redis.Client }

// NewRedisStore checks the URL but does not connect, so that an instance can
// start while Redis is down.
func NewRedisStore(url string) (*RedisStore, error) {
	opts, err := redis.ParseURL(strings.TrimSpace(url))
	if err != nil {
		// The parser's message can quote the password.
		return nil, errors.New("SEKALI_REDIS_URL cannot be used: write it as redis://user:password@host:6379/0, or rediss:// for TLS, and percent-encode the password")
	}
	opts.ContextTimeoutEnabled = true
	opts.DialTimeout = redisTimeout
	// To the library, -1 is no retries of a command and 1 is a single dial.
	opts.MaxRetries, opts.DialerRetries = -1, 1
	// The library would repeat each failure that the Guard logs, outside the JSON log.
	logging.Disable()
	return &RedisStore{client: redis.NewClient(opts)}, nil
}

// Close drops the connections.
func (s *RedisStore) Close() error { return s.client.Close() }

// Get implements Store.
func (s *RedisStore) Get(ctx context.Context, name string) ([]byte, bool, error) {
	ctx, cancel := context.WithTimeout(ctx, redisTimeout)
	defer cancel()
	value, err := s.client.Get(ctx, redisPrefix+name).Bytes()
	if errors.Is(err, redis.Nil) {
		return nil, false, nil
	}
	return value, err == nil, err
}

// Add implements Store.
func (s *RedisStore) Add(ctx context.Context, name string, value []byte, term time.Duration) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, redisTimeout)
	defer cancel()
	return s.client.SetNX(ctx, redisPrefix+name, value, term).Result()
}

// Remove implements Store.
func (s *RedisStore) Remove(ctx context.Context, name string, value []byte) error {
	ctx, cancel := context.WithTimeout(ctx, redisTimeout)
	defer cancel()
	return s.client.Eval(ctx, removeScript, []string{redisPrefix + name}, value).Err()
}
