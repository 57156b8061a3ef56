package console

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/sekali-dev/sekali/internal/console/wording"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/httpapi"
)

// refusal is an error in the visitor's language.
type refusal struct {
	status  int
	message string
	// fields has what is wrong with each field, under its name in the API.
	fields map[string]string
	// cause is for the log, and names any purchase that stands in the way.
	cause *fault.Error
}

func (r *refusal) Error() string { return r.cause.Error() }
func (r *refusal) Unwrap() error { return r.cause }

// codes name the console's own refusals in the log.
var codes = map[int]fault.Code{
	http.StatusBadRequest: fault.MalformedRequest, http.StatusForbidden: fault.Forbidden, http.StatusNotFound: fault.NotFound,
	http.StatusUnprocessableEntity: fault.ValidationFailed, http.StatusTooManyRequests: fault.RateLimited,
}

func (v *visit) refuse(status int, message string) *refusal {
	return &refusal{status: status, message: message, fields: map[string]string{}, cause: &fault.Error{Code: codes[status]}}
}

func (v *visit) invalid(field, message string) *refusal {
	refused := v.refuse(http.StatusUnprocessableEntity, message)
	refused.fields[field] = message
	return refused
}

func (v *visit) forbidden() error {
	return v.refuse(http.StatusForbidden, v.t("Your role cannot open this. Ask an admin if you need it.", "Peran Anda tidak dapat membuka ini. Hubungi admin jika Anda memerlukannya."))
}

func (v *visit) noSuchPage() error {
	return v.refuse(http.StatusNotFound, v.t("There is no such page.", "Halaman ini tidak ada."))
}

// refusalOf says any error as the API would, in the visitor's language.
func (v *visit) refusalOf(err error) *refusal {
	if refused, ok := errors.AsType[*refusal](err); ok {
		return refused
	}
	cause, status := httpapi.Refusal(err)
	say := func(message string) string {
		if said, known := wording.Sentence(v.language, message); known {
			return said
		}
		return wording.Code(cause.Code).In(v.language) + " " + message
	}
	refused := &refusal{status: status, message: say(cause.Message), fields: map[string]string{}, cause: cause}
	for name, messages := range cause.Fields {
		refused.fields[name] = strings.Join(each(messages, say), " ")
	}
	return refused
}

// blame puts a refusal with one of the codes beside a field, unless it is beside one already.
func (v *visit) blame(f *form, field string, err error, codes ...fault.Code) error {
	if !slices.Contains(codes, fault.CodeOf(err)) {
		return err
	}
	refused := v.refusalOf(err)
	if !refused.beside(f) {
		refused.fields[field] = refused.message
	}
	return refused
}

// unlessMissing drops a NotFound, for a lookup that may well find nothing.
func unlessMissing(err error) error {
	if fault.CodeOf(err) == fault.NotFound {
		return nil
	}
	return err
}

func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
