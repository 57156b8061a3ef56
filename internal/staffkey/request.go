package staffkey

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/sekali-dev/sekali/internal/auth"
	"github.com/sekali-dev/sekali/internal/calendar"
	"github.com/sekali-dev/sekali/internal/fault"
)

const grantable = auth.Staff | auth.Service

var (
	// A name's first character keeps it from being a flag, or ".." in a path.
	namePattern = regexp.MustCompile(`^[A-Za-z0-9][\w.-]{0,63}$`)
	// Five digits of days fit a time.Duration.
	daysPattern = regexp.MustCompile(`^(\d{1,5}) ?d(ays?)?$`)
)

// Request asks for a key, in the words that a person typed.
type Request struct {
	Name  string
	Roles []string
	// Expires is a date, an RFC 3339 time, a duration such as 90d or 720h, or empty.
	Expires string
	By      string
}

func (r Request) draft(now time.Time, zone *time.Location) (key Key, err error) {
	key = Key{Name: strings.TrimSpace(r.Name), CreatedBy: r.By, CreatedAt: now}
	if !namePattern.MatchString(key.Name) {
		return key, fault.Invalid("name", `A name has up to 64 letters, digits, ".", "_" and "-", and starts with a letter or a digit.`)
	}
	roles, known := rolesNamed(r.Roles)
	if !known || roles == 0 {
		return key, fault.Invalid("roles", "Give one role or more, each of them %s.", grantable)
	}
	key.Roles = roles.Names()
	if text := strings.TrimSpace(r.Expires); text != "" {
		key.ExpiresAt, err = parseExpiry(text, now, zone)
	}
	return key, err
}

// rolesNamed also reports whether it knew every name.
func rolesNamed(names []string) (roles auth.Roles, known bool) {
	known = true
	for _, name := range names {
		role := auth.RoleNamed(strings.ToLower(strings.TrimSpace(name)))
		roles, known = roles|role, known && role != 0
	}
	return roles, known
}

func parseExpiry(text string, now time.Time, zone *time.Location) (at time.Time, err error) {
	const field = "expires_at"
	if life, ok := parseDuration(strings.ToLower(text)); ok {
		at = now.Add(life)
	} else if _, at, err = calendar.ParseSpan(field, strings.ToUpper(text), zone); err != nil {
		return at, fault.Invalid(field, "Give the expiry as a date such as 2027-12-12, a time such as 2027-12-12T18:00:00+07:00, or a duration such as 90d or 12h.")
	}
	if !at.After(now) {
		return at, fault.Invalid(field, "The expiry must be in the future.")
	}
	return at, nil
}

func parseDuration(text string) (time.Duration, bool) {
	if match := daysPattern.FindStringSubmatch(text); match != nil {
		days, err := strconv.Atoi(match[1])
		return time.Duration(days) * 24 * time.Hour, err == nil
	}
	life, err := time.ParseDuration(text)
	return life, err == nil
}
