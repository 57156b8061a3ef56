package wire

// Positive is an optional number for which blank must not pass as left out. The
// decoder refuses null, "" and anything below 1, so zero means that the field
// was not sent at all.
type Positive int64
