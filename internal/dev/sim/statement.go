package sim

import "slices"

// Withdrawal is the kind of a statement's row that pays the merchant out. It is no
// sale, and never in the journal.
const Withdrawal Kind = "withdrawal"

// Row is one line of a statement, which need not have moved money.
type Row[T any] struct {
	Entry
	ID string
	// Source is the provider's object behind the row.
	Source T
}

// Statement holds the rows of a provider that lists them in pages. The simulator's
// lock guards it.
type Statement[T any] struct {
	rows []Row[T]
	// listed is kept between pages, so that a long statement is sorted once.
	listed  []Row[T]
	edition int
}

// Add records a true row.
func (s *Statement[T]) Add(row Row[T]) { s.rows, s.listed = append(s.rows, row), nil }

// After returns the rows as the books have them, newest first, from the one after
// the cursor or, without one, from the start. It reports whether it knew the cursor.
func (s *Statement[T]) After(cursor string, books *Books, invent func(Invention) Row[T]) ([]Row[T], bool) {
	if edition := books.currentEdition(); s.listed == nil || s.edition != edition {
		s.listed, s.edition = s.list(books, invent), edition
	}
	if cursor == "" {
		return s.listed, true
	}
	i := slices.IndexFunc(s.listed, func(row Row[T]) bool { return row.ID == cursor })
	return s.listed[i+1:], i >= 0
}

func (s *Statement[T]) list(books *Books, invent func(Invention) Row[T]) []Row[T] {
	rows := make([]Row[T], 0, len(s.rows))
	for _, row := range s.rows {
		if entry, listed := books.Restate(row.Entry); listed {
			row.Entry = entry
			rows = append(rows, row)
		}
	}
	for _, invention := range books.Inventions() {
		rows = append(rows, invent(invention))
	}
	slices.SortStableFunc(rows, func(a, b Row[T]) int { return a.At.Compare(b.At) })
	slices.Reverse(rows)
	return rows
}
