package httpapi

import (
	"slices"
	"strings"
)

// roles is a set of roles.
type roles uint8

const (
	// anyone marks a route that needs no token.
	anyone roles = 1 << iota
	// learner is held by every valid token.
	learner
	support
	finance
	service
	admin

	staff = support | finance | admin
)

// roleNames are the roles that a token can grant.
var roleNames = map[string]roles{"support": support, "finance": finance, "service": service, "admin": admin}

func (r roles) String() string {
	var names []string
	for name, role := range roleNames {
		if r&role != 0 {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return strings.Join(names, " or ")
}

// caller is who a token speaks for.
type caller struct {
	id    string
	email string
	roles roles
}

// is reports whether the caller holds any of the roles. An admin may do all.
func (c caller) is(wanted roles) bool { return c.roles&(wanted|admin) != 0 }

// rolesIn reads a claim that is a list of names or a single name. The exact
// name is tried before the dotted path because Auth0 names claims by URL.
func rolesIn(claims map[string]any, claim string) roles {
	value, found := claims[claim]
	if !found {
		value = claims
		for name := range strings.SplitSeq(claim, ".") {
			object, _ := value.(map[string]any)
			value = object[name]
		}
	}
	names, isList := value.([]any)
	if !isList {
		names = []any{value}
	}
	var granted roles
	for _, name := range names {
		text, _ := name.(string)
		granted |= roleNames[text]
	}
	return granted
}
