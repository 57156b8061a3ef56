package httpapi

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/sekali-dev/sekali/internal/calendar"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

const (
	headerKey    = "Idempotency-Key"
	headerReplay = "X-Idempotency-Replay"
	fieldKey     = "idempotency_key"

	maxParamBytes = 255
)

// parseQuery refuses what it does not know. Were ?idempotencyKey= ignored, the
// caller would take some other enrollment for the one they asked about.
func parseQuery(raw string, known []string) (url.Values, error) {
	if raw == "" {
		return url.Values{}, nil
	}
	query, err := url.ParseQuery(raw)
	if err != nil {
		return nil, fault.Invalid("query", "The query string is not URL-encoded: %v.", err)
	}
	for name, values := range query {
		switch {
		case len(known) == 0:
			return nil, fault.Invalid(clip(name), "%s is not a parameter of this route, which takes none.", clip(name))
		case !slices.Contains(known, name):
			return nil, fault.Invalid(clip(name), "%s is not a parameter of this route, which takes %s.", clip(name), strings.Join(known, ", "))
		case len(values) > 1:
			return nil, fault.Invalid(name, "%s must be given once.", name)
		case len(values[0]) > maxParamBytes || !isText(strings.TrimSpace(values[0])):
			return nil, fault.Invalid(name, "%s must be text of at most %d bytes.", name, maxParamBytes)
		}
	}
	return query, nil
}

func (c *call) id() string { return c.param("id") }

// param returns a part of the path. Echo leaves it escaped when the client
// escaped more than it had to, as encodeURIComponent does with a colon.
func (c *call) param(name string) string {
	value := c.Param(name)
	if c.Request().URL.RawPath != "" {
		// net/http has already refused a path with a bad escape.
		value, _ = url.PathUnescape(value)
	}
	return value
}

func (c *call) page() (mongodb.PageRequest, error) {
	page := mongodb.PageRequest{Cursor: c.query.Get("cursor")}
	if text := c.query.Get("limit"); text != "" {
		limit, err := strconv.Atoi(text)
		if err != nil || limit < 1 || limit > mongodb.MaxPageSize {
			return page, fault.Invalid("limit", "limit must be a whole number from 1 to %d.", mongodb.MaxPageSize)
		}
		page.Limit = limit
	}
	return page, nil
}

func (s *server) period(c *call) (calendar.Period, error) {
	return calendar.ParsePeriod(c.query.Get("from"), c.query.Get("to"), s.Zone)
}

// oneOf returns an optional parameter, given in any letter case. A misspelt filter
// is refused, because an empty list would read as "there are none".
func (c *call) oneOf(name string, allowed ...string) (string, error) {
	value := strings.ToLower(c.query.Get(name))
	if value != "" && !slices.Contains(allowed, value) {
		return "", fault.Invalid(name, "%s must be one of %s.", name, strings.Join(allowed, ", "))
	}
	return value, nil
}

func (c *call) isTrue(name string) (bool, error) {
	value, err := c.oneOf(name, "true", "false")
	return value == "true", err
}

// learnerID returns ?learner_id=, which may name somebody else only for a
// caller who holds one of the roles. It is empty if the parameter is.
func (c *call) learnerID(others roles) (string, error) {
	id := c.query.Get("learner_id")
	if id != "" && id != c.caller.id && !c.caller.is(others) {
		return "", fault.New(fault.Forbidden, "Asking about another learner needs the role %s.", others)
	}
	return id, nil
}

// key returns the one key given by the body's field, the header or both.
func (c *call) key(inBody string) (idempotency.Key, error) {
	var key idempotency.Key
	for _, text := range append([]string{inBody}, c.Request().Header.Values(headerKey)...) {
		if text == "" {
			continue
		}
		parsed, err := parseKey(text)
		if err != nil {
			return "", err
		}
		if key != "" && parsed != key {
			return "", fault.Invalid(fieldKey, "The request holds two different keys: %s and the %s header must agree.", fieldKey, headerKey)
		}
		key = parsed
	}
	if key == "" {
		return "", fault.Invalid(fieldKey, "%s is required, in the body or as the %s header.", fieldKey, headerKey)
	}
	return key, nil
}

// sender returns the user and the key, on a route that takes it in the header alone.
func (c *call) sender() (idempotency.Caller, error) {
	// Repeated headers are joined as a proxy would join them, and so are refused.
	text := strings.Join(c.Request().Header.Values(headerKey), ",")
	if text == "" {
		return idempotency.Caller{}, fault.New(fault.InvalidKey, "The %s header is required. Make one UUID and send it with every retry.", headerKey)
	}
	key, err := idempotency.ParseKey(text)
	if err != nil {
		return idempotency.Caller{}, fault.New(fault.InvalidKey, "The %s header is sent once and %v.", headerKey, err)
	}
	return idempotency.Caller{Owner: c.caller.id, Key: key}, nil
}

func parseKey(text string) (idempotency.Key, error) {
	key, err := idempotency.ParseKey(text)
	if err != nil {
		return "", fault.Invalid(fieldKey, "The idempotency key %v.", err)
	}
	return key, nil
}
