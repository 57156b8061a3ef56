package auth

import (
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
)

const (
	// The log names each ignored role once, within these bounds.
	maxReportedRoles = 100
	maxReportedRunes = 100
)

// RoleMap gives our roles to a business's names. Only those names then count: its
// own "admin" may be a forum's, and there would be no other way to say so.
type RoleMap map[string]Roles

// ParseRoleMap reads pairs such as "Owner=admin, Kasir=finance, Kasir=support". It
// returns nil for no text. Its error completes a sentence, as ParsePublicKey's does.
func ParseRoleMap(text string) (RoleMap, error) {
	if text == "" {
		return nil, nil
	}
	names := RoleMap{}
	for pair := range strings.SplitSeq(strings.Trim(text, ", "), ",") {
		theirs, ours, _ := strings.Cut(pair, "=")
		theirs, role := strings.TrimSpace(theirs), RoleNamed(strings.TrimSpace(ours))
		if theirs == "" || role == 0 {
			return nil, errors.New("must be pairs such as Owner=admin,Kasir=finance, each ending in " + (Staff | Service).String())
		}
		names[theirs] |= role
	}
	return names, nil
}

// roleReader finds the roles in a token.
type roleReader struct {
	claim  string
	names  RoleMap
	logger *slog.Logger

	mu       sync.Mutex
	reported map[string]bool
}

func newRoleReader(claim string, names RoleMap, logger *slog.Logger) *roleReader {
	r := &roleReader{claim: claim, names: roleNames, logger: logger, reported: map[string]bool{}}
	if names != nil {
		r.names = names
	}
	return r
}

// read takes a claim that is a list of names or a single name.
func (r *roleReader) read(claims map[string]any) (granted Roles) {
	value := claimAt(claims, r.claim)
	names, isList := value.([]any)
	if !isList {
		names = []any{value}
	}
	for _, name := range names {
		text, _ := name.(string)
		granted |= r.names[text]
		if r.names[text] == 0 && r.isNearMiss(text) {
			r.report(fmt.Sprintf("%.*s", maxReportedRunes, text))
		}
	}
	return granted
}

// isNearMiss spares the log the names that were never meant for us, such as "student".
func (r *roleReader) isNearMiss(name string) bool {
	for mapped := range r.names {
		if strings.EqualFold(name, mapped) {
			return true
		}
	}
	name = strings.ToLower(name)
	for ours := range roleNames {
		if strings.Contains(name, ours) {
			return true
		}
	}
	return false
}

func (r *roleReader) report(name string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.reported[name] && len(r.reported) < maxReportedRoles {
		r.reported[name] = true
		r.logger.Warn("role ignored", "role", name, "fix", "if it should count, add it to SEKALI_JWT_ROLE_MAP")
	}
}

// claimAt tries the exact name before the dotted path because Auth0 names claims by URL.
func claimAt(claims map[string]any, path string) any {
	value, found := claims[path]
	if !found {
		value = claims
		for name := range strings.SplitSeq(path, ".") {
			object, _ := value.(map[string]any)
			value = object[name]
		}
	}
	return value
}
