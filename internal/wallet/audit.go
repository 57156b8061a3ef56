package wallet

// The ledger's collections, for an audit to read.
const (
	WalletsCollection  = walletsCollection
	PostingsCollection = postingsCollection
	EntriesCollection  = entriesCollection
)
