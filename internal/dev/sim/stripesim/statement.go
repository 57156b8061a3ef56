package stripesim

import (
	"math"
	"net/http"
)

func (s *Simulator) listBalanceTransactions(r *http.Request) reply {
	if s.Faults.StatementForbidden.Load() {
		return lacksPermission(r, "rak_balance_transaction_source_read")
	}
	rows, known := s.statement.After(r.Form.Get("starting_after"), &s.Books, s.invent)
	if !known {
		return invalidParam("starting_after", "resource_missing", "No such balance transaction.")
	}
	from, until := number(r, "created[gte]"), int64(math.MaxInt64)
	if r.Form.Has("created[lt]") {
		until = number(r, "created[lt]")
	}
	withSource, withIntent := expands(r.Form, "data.source"), expands(r.Form, "data.source.payment_intent")
	data, size, more := []object{}, pageSize(r), false
	for _, next := range rows {
		if created := next.At.Unix(); created < from || created >= until {
			continue
		}
		if more = len(data) == size; more {
			break
		}
		o := s.renderRow(next)
		if withSource {
			o["source"] = renderSource(next, withIntent)
		}
		data = append(data, o)
	}
	return success(object{"object": "list", "url": r.URL.Path, "has_more": more, "data": data})
}
