package journal

import "github.com/sekali-dev/sekali/internal/money"

// Listing is what the provider's statements have said of a row.
type Listing struct {
	// ListedIn is the latest reconciliation whose statement had the sum.
	ListedIn string `bson:"listed_in,omitempty"`
	// Fee is what the provider kept, in the currency that it settles in. It is
	// negative for a fee given back, and nil until a statement has given it.
	Fee *money.Money `bson:"fee,omitempty"`
}
