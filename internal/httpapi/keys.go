package httpapi

import (
	"net/http"

	"github.com/sekali-dev/sekali/internal/httpapi/wire"
	"github.com/sekali-dev/sekali/internal/staffkey"
)

// createKey takes no Idempotency-Key, because the cache of replies would hold the key.
func (s *server) createKey(c *call) error {
	var body wire.KeyRequest
	if err := c.Bind(&body); err != nil {
		return err
	}
	key, secret, err := s.Keys.Create(c.ctx, staffkey.Request{Name: body.Name, Roles: body.Roles, Expires: body.ExpiresAt, By: c.caller.id})
	if err != nil {
		return err
	}
	view := wireKey(key)
	view.Key = secret
	return c.reply(http.StatusCreated, view)
}

func (s *server) listKeys(c *call) error {
	request, err := c.page()
	if err != nil {
		return err
	}
	page, err := s.Keys.List(c.ctx, request)
	if err != nil {
		return err
	}
	return c.reply(http.StatusOK, wire.KeyList{Data: wireList(page.Items, wireKey), NextCursor: orNull(page.NextCursor)})
}

func (s *server) revokeKey(c *call) error {
	if err := c.bindOptional(&struct{}{}); err != nil {
		return err
	}
	key, err := s.Keys.Revoke(c.ctx, c.param("name"), c.caller.id)
	if err != nil {
		return err
	}
	return c.reply(http.StatusOK, wireKey(key))
}

func wireKey(k staffkey.Key) wire.Key {
	return wire.Key{
		Name:       k.Name,
		Roles:      k.Roles,
		CreatedBy:  k.CreatedBy,
		CreatedAt:  wireTime(k.CreatedAt),
		ExpiresAt:  orNull(wireTime(k.ExpiresAt)),
		LastUsedAt: orNull(wireTime(k.LastUsedAt)),
		RevokedAt:  orNull(wireTime(k.RevokedAt)),
		RevokedBy:  k.RevokedBy,
	}
}
