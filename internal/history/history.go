// Package history is how any record, a payment or a message, tells staff what
// happened to it and whether it needs a person.
//
// Invariants:
//   - A stored line of a log says when and by whom. It is never edited, except to erase
//     a detail that a person typed.
//   - A record needs a person for as long as it has a flag, and has at most one
//     flag for each reason.
package history

import (
	"slices"
	"time"
)

// The actors other than users.
const (
	Provider = "provider"
	System   = "system"
)

// Stamp is when a change happens and who causes it.
type Stamp struct {
	Time time.Time
	By   string
}

// Event is one line of a Log.
type Event struct {
	At     time.Time `bson:"at"`
	What   string    `bson:"what"`
	By     string    `bson:"by"`
	Detail string    `bson:"detail,omitempty"`
}

// Event is the line that says what happened at the stamp.
func (s Stamp) Event(what, detail string) Event {
	return Event{At: s.Time, What: what, By: s.By, Detail: detail}
}

// Log is a record's events, oldest first.
type Log []Event

// Note appends an event.
func (l *Log) Note(at Stamp, what, detail string) { *l = append(*l, at.Event(what, detail)) }

// Has reports whether such a thing has ever happened.
func (l Log) Has(what string) bool {
	return slices.ContainsFunc(l, func(event Event) bool { return event.What == what })
}

// When is the time at which such a thing first happened, or zero.
func (l Log) When(what string) time.Time {
	if i := slices.IndexFunc(l, func(event Event) bool { return event.What == what }); i >= 0 {
		return l[i].At
	}
	return time.Time{}
}

// Reason says why a record needs a person.
type Reason string

// Flag asks staff to look at a record.
type Flag struct {
	Reason Reason    `bson:"reason"`
	At     time.Time `bson:"at"`
}

// Flags are the reasons for which a record needs a person now.
type Flags []Flag

// NeedPerson reports whether any flag is up.
func (f Flags) NeedPerson() bool { return len(f) > 0 }

// Has reports whether the flag is up.
func (f Flags) Has(reason Reason) bool {
	return slices.ContainsFunc(f, func(flag Flag) bool { return flag.Reason == reason })
}

// Since is when the flag went up, or zero if it is down.
func (f Flags) Since(reason Reason) time.Time {
	if i := slices.IndexFunc(f, func(flag Flag) bool { return flag.Reason == reason }); i >= 0 {
		return f[i].At
	}
	return time.Time{}
}

// Raise puts a flag up. One that is up already keeps its time.
func (f *Flags) Raise(reason Reason, at time.Time) {
	if !f.Has(reason) {
		*f = append(*f, Flag{Reason: reason, At: at})
	}
}

// Clear takes a flag down.
func (f *Flags) Clear(reason Reason) {
	*f = slices.DeleteFunc(*f, func(flag Flag) bool { return flag.Reason == reason })
}
