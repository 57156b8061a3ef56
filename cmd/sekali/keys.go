package main

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/sekali-dev/sekali/internal/app"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/staffkey"
)

// operator is who makes or revokes a key from here, where nobody has signed in.
const operator = "command line"

type keysCommand struct {
	Create keysCreateCommand `cmd:"" help:"Print a new key, which is shown only once."`
	List   keysListCommand   `cmd:"" help:"List the keys, and when each was last used."`
	Revoke keysRevokeCommand `cmd:"" help:"End a key on every instance within 5 seconds."`
}

type keysCreateCommand struct {
	Name    string   `required:"" placeholder:"NAME" help:"The key acts as key:NAME."`
	Role    []string `required:"" placeholder:"ROLE" help:"support, finance, service or admin. Repeat it for more."`
	Expires string   `placeholder:"WHEN" help:"A last day such as 2027-12-31, an RFC 3339 time, or a duration such as 90d or 12h."`
}

func (c keysCreateCommand) Run(p process) error {
	return p.onKeys(func(keys *staffkey.Keys, zone *time.Location) error {
		key, secret, err := keys.Create(p.ctx, staffkey.Request{Name: c.Name, Roles: c.Role, Expires: c.Expires, By: operator})
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintln(p.stdout, secret); err != nil {
			return fmt.Errorf("the key was made but not shown, so revoke %s and create it again: %w", key.Name, err)
		}
		_, _ = fmt.Fprintf(p.stderr, "Created %s, which expires: %s. Store the key now, as it cannot be shown again.\n", key.Name, showTime(key.ExpiresAt, zone))
		return nil
	})
}

type keysListCommand struct{}

func (keysListCommand) Run(p process) error {
	return p.onKeys(func(keys *staffkey.Keys, zone *time.Location) error {
		var all []staffkey.Key
		for request := (mongodb.PageRequest{Limit: mongodb.MaxPageSize}); ; {
			page, err := keys.List(p.ctx, request)
			if err != nil {
				return err
			}
			all, request.Cursor = append(all, page.Items...), page.NextCursor
			if request.Cursor == "" {
				return printKeys(p.stdout, zone, all...)
			}
		}
	})
}

type keysRevokeCommand struct {
	Name string `arg:"" help:"The key's name."`
}

func (c keysRevokeCommand) Run(p process) error {
	return p.onKeys(func(keys *staffkey.Keys, zone *time.Location) error {
		key, err := keys.Revoke(p.ctx, c.Name, operator)
		if err != nil {
			return err
		}
		return printKeys(p.stdout, zone, key)
	})
}

// onKeys leaves out a refusal's code, which is for programs.
func (p process) onKeys(act func(*staffkey.Keys, *time.Location) error) error {
	err := app.WithKeys(p.ctx, p.environ, act)
	if refusal, ok := errors.AsType[*fault.Error](err); ok {
		return errors.New(refusal.Message)
	}
	return err
}

func printKeys(out io.Writer, zone *time.Location, keys ...staffkey.Key) error {
	// The table holds its lines, and any error, until Flush.
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "NAME\tROLES\tSTATUS\tLAST USED\tEXPIRES\tCREATED\tCREATED BY")
	for _, k := range keys {
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\n", k.Name, strings.Join(k.Roles, ","), k.Status(time.Now()),
			showTime(k.LastUsedAt, zone), showTime(k.ExpiresAt, zone), showTime(k.CreatedAt, zone), k.CreatedBy)
	}
	return table.Flush()
}

func showTime(t time.Time, zone *time.Location) string {
	if t.IsZero() {
		return "never"
	}
	return t.In(zone).Format(time.RFC3339)
}
