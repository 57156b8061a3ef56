// Package session keeps staff signed in to the console.
//
// Invariants:
//   - A session has no authority of its own. It holds the key or token that opened it,
//     which is checked again on every request, so it ends when that does.
//   - The database has that secret only sealed, under a key that only the browser has.
//     Neither a copy of the database nor the cookie alone reveals it.
package session

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/sekali-dev/sekali/internal/mongodb"
)

const (
	// Collection holds the sessions.
	Collection = "console_sessions"
	// Life is a long working day, from signing in.
	Life = 12 * time.Hour
)

// Indexes have the server delete what has expired.
var Indexes = []mongodb.Index{{Collection: Collection, Name: "expiry", Keys: []string{"expires_at"}, Expires: true}}

type record struct {
	ID        string    `bson:"_id"`
	Sealed    []byte    `bson:"sealed"`
	ExpiresAt time.Time `bson:"expires_at"`
}

// Sessions may share a database with any number of others.
type Sessions struct {
	records *mongo.Collection
	now     func() time.Time
}

// New returns the sessions kept in db.
func New(db *mongodb.DB, now func() time.Time) *Sessions {
	return &Sessions{records: db.Collection(Collection), now: now}
}

// Open stores a secret that has been verified, and returns the ticket for the browser.
func (s *Sessions) Open(ctx context.Context, secret string) (ticket string, err error) {
	ticket = rand.Text()
	sealed := sealOf(ticket).Seal(nil, nil, []byte(secret), nil)
	if _, err := s.records.InsertOne(ctx, record{idOf(ticket), sealed, s.now().Add(Life)}); err != nil {
		return "", fmt.Errorf("open a session: %w", err)
	}
	return ticket, nil
}

// Secret returns what the ticket's session was opened with, if it is still open.
func (s *Sessions) Secret(ctx context.Context, ticket string) (secret string, open bool, err error) {
	found, open, err := mongodb.FindOne[record](ctx, s.records, bson.M{"_id": idOf(ticket), "expires_at": bson.M{"$gt": s.now()}})
	if !open {
		return "", false, err
	}
	plain, err := sealOf(ticket).Open(nil, nil, found.Sealed, nil)
	return string(plain), err == nil, nil
}

// Close ends a session, if the ticket has one.
func (s *Sessions) Close(ctx context.Context, ticket string) error {
	if _, err := s.records.DeleteOne(ctx, bson.M{"_id": idOf(ticket)}); err != nil {
		return fmt.Errorf("close a session: %w", err)
	}
	return nil
}

// A ticket has 128 random bits, so a plain hash derives from it, and the id says
// nothing of the key.
func derive(purpose, ticket string) []byte {
	sum := sha256.Sum256([]byte(purpose + ":" + ticket))
	return sum[:]
}

func idOf(ticket string) string { return hex.EncodeToString(derive("id", ticket)) }

func sealOf(ticket string) cipher.AEAD {
	// Both fail only for a key of the wrong length.
	block, _ := aes.NewCipher(derive("seal", ticket))
	seal, _ := cipher.NewGCMWithRandomNonce(block)
	return seal
}
