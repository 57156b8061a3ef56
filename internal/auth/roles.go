package auth

import (
	"slices"
	"strings"
)

// KeyActor opens the id under which a staff key acts. No learner's id begins so.
const KeyActor = "key:"

// IsKey reports whether an id is one that a key acts under.
func IsKey(id string) bool { return strings.HasPrefix(id, KeyActor) }

// Caller is who a token or a key speaks for.
type Caller struct {
	ID string
	// Email is empty if the token has none that is fit to store.
	Email string
	Roles Roles
}

// Roles is a set of roles.
type Roles uint8

// The roles combine with |.
const (
	// Anyone marks what needs no token. No caller holds it.
	Anyone Roles = 1 << iota
	// Learner is held by every person's token, and by no key or machine.
	Learner
	Support
	Finance
	Service
	Admin

	Staff = Support | Finance | Admin
)

// roleNames are the roles that a token can grant.
var roleNames = map[string]Roles{"support": Support, "finance": Finance, "service": Service, "admin": Admin}

// RoleNamed returns one of the roles that can be granted, or zero.
func RoleNamed(name string) Roles { return roleNames[name] }

// Satisfy reports whether r holds any of the wanted roles. An admin may do all but
// what only a learner does.
func (r Roles) Satisfy(wanted Roles) bool {
	return r&wanted != 0 || r&Admin != 0 && wanted != Learner
}

// String names the roles as a refusal does: "admin or finance".
func (r Roles) String() string { return strings.Join(r.Names(), " or ") }

// Names lists the roles that can be granted, in order.
func (r Roles) Names() []string {
	var names []string
	for name, role := range roleNames {
		if r&role != 0 {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
