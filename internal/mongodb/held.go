package mongodb

import (
	"errors"

	"github.com/sekali-dev/sekali/internal/fault"
)

// Need names a record that a request may write, and so may have to wait for.
type Need struct {
	// Busy is the refusal of a request that waited in vain. Each kind of record has one.
	Busy *fault.Error
	ID   string
}

// heldError is a failure to write some records, one of which another transaction has.
// It hides Busy from the chain, or a transaction would take it for a final refusal.
type heldError struct {
	suspects []Need
	error
}

func (e heldError) Unwrap() error { return e.error }

// Blame says which records a write was for, if it failed on a conflict. MongoDB does not
// tell which of them is held. Any other error is returned as it is.
func Blame(err error, suspects ...Need) error {
	if len(suspects) == 0 || !IsWriteConflict(err) {
		return err
	}
	return heldError{suspects, err}
}

func suspectsOf(err error) []Need {
	held, _ := errors.AsType[heldError](err)
	return held.suspects
}

// Busy returns the refusal that names the kind of record for which a request waited in
// vain, or nil if err has another cause.
func Busy(err error) *fault.Error {
	if suspects := suspectsOf(err); suspects != nil {
		return suspects[0].Busy
	}
	return nil
}
