package main

import (
	"context"
	"time"

	"github.com/gofiber/fiber/v3"
	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/mongodb"
)

// transfer moves money between two documents of balances, whose ids are their owners'.
func transfer(db *mongodb.DB) fiber.Handler {
	balances := db.Collection("balances")
	add := func(ctx context.Context, owner string, cents int64) error {
		result, err := balances.UpdateOne(ctx, bson.M{"_id": owner, "cents": bson.M{"$gte": -cents}}, bson.M{"$inc": bson.M{"cents": cents}})
		if err == nil && result.MatchedCount == 0 {
			return fiber.ErrUnprocessableEntity
		}
		return err
	}
	return func(c fiber.Ctx) error {
		var body struct {
			Recipient string `json:"recipient_account"`
			Cents     int64  `json:"amount_cents"`
		}
		if err := c.Bind().JSON(&body); err != nil || body.Cents <= 0 {
			return fiber.ErrUnprocessableEntity
		}
		err := db.Transact(c.Context(), func(ctx context.Context) error {
			if err := add(ctx, user(c), -body.Cents); err != nil {
				return err
			}
			return add(ctx, body.Recipient, body.Cents)
		})
		if err != nil {
			return err
		}
		return c.Status(fiber.StatusCreated).JSON(fiber.Map{
			"id": mongodb.NewID(), "sender_account": user(c), "recipient_account": body.Recipient, "amount_cents": body.Cents, "created_at": time.Now(),
		})
	}
}
