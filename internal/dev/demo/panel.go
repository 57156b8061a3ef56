package demo

import (
	"net/http"
	"time"

	"github.com/labstack/echo/v4"
	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/payment"
	"github.com/sekali-dev/sekali/internal/wallet"
)

const (
	tokenLifetime = time.Hour
	// maxRechecks is how many of the latest enrollments hear of a payment at
	// once. The recovery worker finds any others.
	maxRechecks = 50
)

type state struct {
	traffic
	Charges   int   `json:"charges"`
	Transfers int64 `json:"transfers"`
}

func (s *server) session(c echo.Context) error {
	id, lifetime := learnerOf(c).id, tokenLifetime
	if c.QueryParam("expired") == "true" {
		lifetime = -lifetime
	}
	return c.JSON(http.StatusOK, map[string]string{"user_id": id, "token": s.issuer.Mint(id, time.Now().Add(lifetime))})
}

// state counts money where it moved, and not from what the API answered.
func (s *server) state(c echo.Context) error {
	l := learnerOf(c)
	posted := func(kind wallet.Kind) (int64, error) {
		return s.api.DB.Collection(wallet.PostingsCollection).CountDocuments(c.Request().Context(),
			bson.M{"owner": l.id, "kind": kind, "refused": bson.M{"$exists": false}})
	}
	transfers, err := posted(wallet.Transfer)
	if err != nil {
		return err
	}
	fromBalance, err := posted(wallet.Purchase)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, state{l.snapshot(), len(s.provider.orders(l.id, gateway.Paid)) + int(fromBalance), transfers})
}

func (s *server) setSwitches(c echo.Context) error {
	var to switches
	if err := c.Bind(&to); err != nil {
		return err
	}
	learnerOf(c).set(to)
	return c.NoContent(http.StatusNoContent)
}

// pay also has Sekali ask the gateway, as a provider's webhook would.
func (s *server) pay(c echo.Context) error {
	ctx, id := c.Request().Context(), learnerOf(c).id
	s.provider.pay(id)
	latest, err := s.api.Enrollments.List(ctx, enrollment.Filter{LearnerID: id}, mongodb.PageRequest{Limit: maxRechecks})
	if err != nil {
		return err
	}
	for _, e := range latest.Items {
		if e.Status != payment.Pending {
			continue
		}
		if _, err := s.api.Enrollments.Payments.Recheck(ctx, e); err != nil {
			return err
		}
	}
	return c.NoContent(http.StatusNoContent)
}
