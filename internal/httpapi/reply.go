package httpapi

import (
	"fmt"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/labstack/echo/v4"
)

// A message may quote a caller's bytes, which need not be UTF-8.
var replyOptions = json.JoinOptions(jsontext.AllowInvalidUTF8(true), json.Deterministic(true))

func (c *call) reply(status int, body any) error {
	return writeJSON(c, status, echo.MIMEApplicationJSON, body)
}

// accepted answers for work that goes on, and says where to watch it.
func (c *call) accepted(location string, body any) error {
	c.Response().Header().Set(echo.HeaderLocation, location)
	c.Response().Header().Set(echo.HeaderRetryAfter, retryAfterSeconds)
	return c.reply(http.StatusAccepted, body)
}

func (c *call) created(location string, body any) error {
	c.Response().Header().Set(echo.HeaderLocation, location)
	return c.reply(http.StatusCreated, body)
}

func markReplay(c echo.Context, replayed bool) {
	if replayed {
		c.Response().Header().Set(headerReplay, "true")
	}
}

func writeJSON(c echo.Context, status int, contentType string, body any) error {
	data, err := json.Marshal(body, replyOptions)
	if err != nil {
		return fmt.Errorf("encode the reply: %w", err)
	}
	// A cached reply would show a payment or a seat count that has moved on.
	c.Response().Header().Set(echo.HeaderCacheControl, "no-store")
	return c.Blob(status, contentType, append(data, '\n'))
}

// wireTime is t as the contract writes times: in UTC and whole seconds.
func wireTime(t time.Time) time.Time { return t.UTC().Truncate(time.Second) }

// orNull turns a zero value into JSON's null.
func orNull[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

func wireList[From, To any](items []From, convert func(From) To) []To {
	list := make([]To, len(items))
	for i, item := range items {
		list[i] = convert(item)
	}
	return list
}
