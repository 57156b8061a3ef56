package idempotency

import (
	"context"
	_ "embed"
	"errors"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"github.com/sekali-dev/sekali/internal/mongodb"
)

const (
	// redisTimeout bounds one call, with any wait for its batch. A request
	// can do without Redis, so it never waits longer and never tries twice.
	redisTimeout = time.Second
	redisPrefix  = "sekali:"
)

// redisScript is sent whole each time, because the documented user may not run EVALSHA.
//
//go:embed store_redis.lua
var redisScript string

// RedisStore is the Store that spares MongoDB. Values expire by Redis's clock.
type RedisStore struct {
	client *redis.Client
	// One queue for every kind of call keeps a Finish behind the Begin that it gave up on.
	calls *mongodb.Batcher[redisCall, redisReply]
}

type redisCall struct {
	verb string
	Claim
	term     time.Duration
	response []byte
}

type redisReply struct{ word, value string }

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
	s := &RedisStore{client: redis.NewClient(opts)}
	s.calls = mongodb.NewBatcher(storeBatch, s.run)
	return s, nil
}

// Close drops the connections.
func (s *RedisStore) Close() error { return s.client.Close() }

// Begin implements Store.
func (s *RedisStore) Begin(ctx context.Context, claim Claim, term time.Duration) (Standing, error) {
	reply, err := s.do(ctx, redisCall{verb: "begin", Claim: claim, term: term})
	switch reply.word {
	case "response":
		return Standing{Response: []byte(reply.value)}, nil
	case "rival":
		return Standing{Rival: []byte(reply.value)}, nil
	}
	return Standing{Locked: err == nil}, err
}

// Finish implements Store.
func (s *RedisStore) Finish(ctx context.Context, claim Claim, response []byte, term time.Duration) error {
	_, err := s.do(ctx, redisCall{"finish", claim, term, response})
	return err
}

// Forget implements Store.
func (s *RedisStore) Forget(ctx context.Context, name string) (bool, error) {
	reply, err := s.do(ctx, redisCall{verb: "forget", Claim: Claim{Name: name}})
	return reply.word == "rival", err
}

func (s *RedisStore) do(ctx context.Context, call redisCall) (redisReply, error) {
	ctx, cancel := context.WithTimeout(ctx, redisTimeout)
	defer cancel()
	reply, err := s.calls.Do(ctx, call)
	if reply.word == "failed" {
		err = errors.New(reply.value)
	}
	return reply, err
}

func (s *RedisStore) run(ctx context.Context, calls []redisCall) ([]redisReply, error) {
	ctx, cancel := context.WithTimeout(ctx, redisTimeout)
	defer cancel()
	keys, args := make([]string, 0, 2*len(calls)), make([]any, 0, 4*len(calls))
	for _, c := range calls {
		keys = append(keys, redisPrefix+lockName(c.Name), redisPrefix+responseName(c.Name))
		args = append(args, c.verb, c.Value, max(c.term.Milliseconds(), 1), c.response)
	}
	words, err := s.client.Eval(ctx, redisScript, keys, args...).StringSlice()
	if err != nil {
		return nil, err
	}
	replies := make([]redisReply, len(calls))
	for i := range replies {
		replies[i] = redisReply{words[2*i], words[2*i+1]}
	}
	return replies, nil
}
