package mongodb

import (
	"errors"
	"slices"

	"go.mongodb.org/mongo-driver/v2/mongo"
)

const (
	labelTransient     = "TransientTransactionError"
	labelUnknownCommit = "UnknownTransactionCommitResult"
	labelRetryable     = "RetryableWriteError"
	// labelOverloaded marks an operation that the server shed, as Atlas does under load.
	labelOverloaded = "SystemOverloadedError"

	codeOutOfTime     = 50
	codeWriteConflict = 112
	codeOutOfMemory   = 292
)

// failoverCodes are what a server answers while it steps down, shuts down or
// cannot reach its peers, and when it ends a transaction that ran too long.
var failoverCodes = []int{6, 7, 64, 89, 91, 133, 134, 187, 189, 262, 290, 9001, 10107, 11600, 11602, 13435, 13436}

type poolError interface {
	error
	Retryable() bool
}

// IsUnavailable reports whether err is the database being down, slow, overloaded or
// too contended, so that the same request may succeed later.
func IsUnavailable(err error) bool {
	if mongo.IsTimeout(err) || mongo.IsNetworkError(err) || errors.Is(err, ErrContended) {
		return true
	}
	if hasLabel(err, labelTransient, labelUnknownCommit, labelRetryable, labelOverloaded) {
		return true
	}
	// Requests that were queued for a connection when the server went away get this.
	if pool, ok := errors.AsType[poolError](err); ok && pool.Retryable() {
		return true
	}
	// The driver's IsTimeout misses a bulk write that ran out of time.
	return hasCode(err, codeOutOfTime) || hasCode(err, failoverCodes...)
}

// ErrContended means that a record kept changing under a bounded retry loop.
var ErrContended = errors.New("the record is changing too often")

// ErrRestart, returned by a transaction's work, has it run again on fresh data.
var ErrRestart = mongo.CommandError{Message: "restart the transaction", Labels: []string{labelTransient}}

// IsWriteConflict reports whether another open transaction holds the document.
func IsWriteConflict(err error) bool { return hasCode(err, codeWriteConflict) }

// IsOnlyDuplicates reports whether an unordered insert has stored, on a majority,
// every document but those that were there already.
func IsOnlyDuplicates(err error) bool {
	bulk, ok := errors.AsType[mongo.BulkWriteException](err)
	return ok && bulk.WriteConcernError == nil && len(bulk.WriteErrors) > 0 &&
		!slices.ContainsFunc(bulk.WriteErrors, func(e mongo.BulkWriteError) bool { return !mongo.IsDuplicateKeyError(e.WriteError) })
}

// IsOutOfMemory reports whether a sort or a group outgrew its memory on a server
// that may not use its disk for one, such as Atlas Free or Flex. Such a stage
// fails before it gives its first result.
func IsOutOfMemory(err error) bool { return hasCode(err, codeOutOfMemory) }

func hasCode(err error, codes ...int) bool {
	server, ok := errors.AsType[mongo.ServerError](err)
	return ok && slices.ContainsFunc(codes, server.HasErrorCode)
}

func hasLabel(err error, labels ...string) bool {
	labelled, ok := errors.AsType[mongo.LabeledError](err)
	return ok && slices.ContainsFunc(labels, labelled.HasErrorLabel)
}
