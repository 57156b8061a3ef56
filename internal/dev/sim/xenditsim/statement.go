package xenditsim

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"
)

const (
	defaultPageSize = 10
	// maxPageSize is that of Xendit's list of accounts. This list's page names none.
	maxPageSize = 50
)

var (
	forbidden = failure(http.StatusForbidden, "REQUEST_FORBIDDEN_ERROR", "The API key may not do this.")
	statuses  = []string{"PENDING", "SUCCESS", "FAILED", "VOIDED", "REVERSED"}
)

// lookUpTransactions matches the reference exactly, so a session's own finds nothing.
// It shows the true payments, whatever the books say.
func (s *Simulator) lookUpTransactions(r *http.Request, _ []byte) reply {
	if s.TransactionsForbidden.Load() {
		return forbidden
	}
	wanted, err := parseFilter(r.URL.Query())
	if err != nil {
		return invalid(err.Error())
	}
	list := []object{}
	for _, found := range s.attempts[r.URL.Query().Get("reference_id")] {
		if status, _ := s.state(found); wanted.matches(found, status) && !s.lags(found) {
			list = append(list, s.rowView(found))
		}
	}
	return reply{http.StatusOK, object{"has_more": false, "data": list}}
}

func (s *Simulator) lags(r row) bool { return s.Now().Sub(r.Source.booked) < ListLag }

func (s *Simulator) listTransactions(r *http.Request, _ []byte) reply {
	if s.TransactionsForbidden.Load() || s.Faults.StatementForbidden.Load() {
		return forbidden
	}
	query := r.URL.Query()
	wanted, err := parseFilter(query)
	if err != nil {
		return invalid(err.Error())
	}
	rows, known := s.statement.After(query.Get("after_id"), &s.Books, s.invent)
	if !known {
		return invalid("after_id is not a transaction's id.")
	}
	list, links := []object{}, []object{}
	for _, next := range rows {
		if status, _ := s.state(next); status == "" || !wanted.matches(next, status) || s.lags(next) {
			continue
		}
		if len(list) == wanted.limit {
			links = append(links, object{"href": "/transactions?" + query.Encode(), "rel": "next", "method": http.MethodGet})
			break
		}
		list = append(list, s.rowView(next))
		query.Set("after_id", next.ID)
	}
	return reply{http.StatusOK, object{"has_more": len(links) > 0, "data": list, "links": links}}
}

// filter's period includes both its ends.
type filter struct {
	types, statuses []string
	from, to        time.Time
	limit           int
}

func parseFilter(query url.Values) (f filter, err error) {
	f.types, f.statuses = query["types"], query["statuses"]
	if slices.ContainsFunc(f.statuses, func(status string) bool { return !slices.Contains(statuses, status) }) {
		return f, errors.New("statuses must each be a listed status")
	}
	if f.limit, err = strconv.Atoi(cmp.Or(query.Get("limit"), strconv.Itoa(defaultPageSize))); err != nil || f.limit < 1 || f.limit > maxPageSize {
		return f, errors.New("limit must be from 1 to " + strconv.Itoa(maxPageSize))
	}
	if f.from, err = time.Parse(time.RFC3339, cmp.Or(query.Get("created[gte]"), "0001-01-01T00:00:00Z")); err != nil {
		return f, err
	}
	f.to, err = time.Parse(time.RFC3339, cmp.Or(query.Get("created[lte]"), "9999-01-01T00:00:00Z"))
	return f, err
}

func (f filter) matches(r row, status string) bool {
	return !created(r).Before(f.from) && !created(r).After(f.to) &&
		(f.types == nil || slices.Contains(f.types, transactionTypes[r.Kind])) &&
		(f.statuses == nil || slices.Contains(f.statuses, status))
}
