// Command fiberpeer is the usual way to make a transfer idempotent: Fiber's middleware,
// with its responses in Redis, over one MongoDB transaction.
//
// It is the benchmark's baseline for transfers, and a program apart so that nothing else
// links Fiber. It has Sekali's token check, log line and write concern. It keeps no ledger
// and no permanent key, and locks in its own memory, all of which only makes it faster.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"log/slog"
	"net"
	"os"
	"strings"
	"time"

	"github.com/gofiber/fiber/v3"
	"github.com/gofiber/fiber/v3/middleware/idempotency"
	"github.com/redis/go-redis/v9"

	"github.com/sekali-dev/sekali/internal/auth"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

const userKey = "user"

// main is started as bench.Serve is: it reads Sekali's settings from standard input,
// prints its URL, and ends when the input closes.
func main() {
	var spec struct{ Settings map[string]string }
	err := json.NewDecoder(os.Stdin).Decode(&spec)
	if err == nil {
		err = serve(spec.Settings)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func serve(settings map[string]string) error {
	db, err := mongodb.Connect(context.Background(), settings["SEKALI_MONGODB_URI"], settings["SEKALI_MONGODB_DATABASE"])
	if err != nil {
		return err
	}
	defer db.Close()
	cache, err := redis.ParseURL(settings["SEKALI_REDIS_URL"])
	if err != nil {
		return err
	}
	logFile, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	verifier := auth.NewVerifier(auth.Config{
		Secret: settings["SEKALI_JWT_SECRET"], RolesClaim: "roles",
		OfSecret: auth.Expected{Issuer: settings["SEKALI_JWT_ISSUER"], Audiences: []string{settings["SEKALI_JWT_AUDIENCE"]}},
	}, time.Now)

	app := fiber.New()
	app.Post("/api/transfers", logTo(slog.New(slog.NewJSONHandler(logFile, nil))), authenticate(verifier),
		idempotency.New(idempotency.Config{KeyHeader: "Idempotency-Key", KeyScope: user, Storage: storage{client: redis.NewClient(cache)}}),
		transfer(db))

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		_ = listener.Close()
	}()
	fmt.Println("http://" + listener.Addr().String())
	return app.Listener(listener, fiber.ListenConfig{DisableStartupMessage: true})
}

func logTo(logger *slog.Logger) fiber.Handler {
	return func(c fiber.Ctx) error {
		start := time.Now()
		err := c.Next()
		logger.Info("request", "method", c.Method(), "path", c.Path(), "status", c.Response().StatusCode(),
			"duration_ms", time.Since(start).Seconds()*1000, "user", user(c))
		return err
	}
}

func authenticate(verifier *auth.Verifier) fiber.Handler {
	return func(c fiber.Ctx) error {
		caller, err := verifier.Verify(strings.TrimPrefix(c.Get(fiber.HeaderAuthorization), "Bearer "))
		if err != nil {
			return fiber.ErrUnauthorized
		}
		c.Locals(userKey, caller.ID)
		return c.Next()
	}
}

func user(c fiber.Ctx) string { return fiber.Locals[string](c, userKey) }
