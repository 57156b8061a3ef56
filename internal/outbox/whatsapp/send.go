package whatsapp

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/outbox"
)

// SendRequest is support's intent to send one WhatsApp template.
type SendRequest struct {
	idempotency.Caller
	Phone, Template string
	// Language is empty for the configured one.
	Language string
	// A template takes Parameters or NamedParameters, and never both.
	Parameters      []string
	NamedParameters map[string]string

	// names are set by normalize, which moves their values to Parameters.
	names []string
}

// Fingerprint tells this intent from any other under the same key. An omitted
// language stays omitted, so that a retry survives a change of the setting.
func (r SendRequest) Fingerprint() string {
	if clean, err := r.normalize(); err == nil {
		r = clean
	}
	kind := "notification"
	if len(r.names)+len(r.NamedParameters) > 0 {
		kind = "notification with names " + strings.Join(r.names, " ")
	}
	return idempotency.Fingerprint(append([]string{kind, r.Phone, r.Template, r.Language}, r.Parameters...)...)
}

func (r SendRequest) normalize() (_ SendRequest, err error) {
	if r.Phone, err = NormalizePhone("phone", r.Phone); err != nil {
		return r, err
	}
	if r.Template = strings.TrimSpace(r.Template); !templateName.MatchString(r.Template) {
		return r, fault.Invalid("template", "The template must be its name in WhatsApp: up to 512 lower-case letters, digits and underscores.")
	}
	if r.Language = normalizeLanguage(r.Language); r.Language != "" && !languageCode.MatchString(r.Language) {
		return r, fault.Invalid("language", "The language must be a code such as id or en_US.")
	}
	switch {
	case len(r.NamedParameters) == 0:
		r.Parameters, err = normalizeParameters("parameters", r.Parameters, func(i int) any { return i + 1 })
	case len(r.Parameters) > 0:
		err = fault.Invalid("named_parameters", "A template takes parameters or named_parameters, not both.")
	default:
		r.names, r.Parameters, err = normalizeNamed(r.NamedParameters)
		r.NamedParameters = nil
	}
	return r, err
}

// Send stores one message for each user and key, then tries it at once. A replay
// sends nothing, and gives the message as it stands.
func (s *Sender) Send(ctx context.Context, r SendRequest) (m outbox.Message, replayed bool, err error) {
	if r, err = r.normalize(); err != nil {
		return outbox.Message{}, false, err
	}
	// A lease, once taken, is used even if the client hangs up.
	ctx = context.WithoutCancel(ctx)
	id, replayed, err := idempotency.Once(ctx, s.channel.DB(), r.Caller, r.Fingerprint(), func(ctx context.Context, id string) error {
		if s.api == nil {
			return outbox.ErrOff(outbox.ChannelWhatsApp)
		}
		m = s.channel.NewMessage()
		m.ID, m.Keyed, m.Lease = id, true, s.channel.Leases.New()
		m.Phone, m.Template, m.Parameters, m.ParameterNames = r.Phone, r.Template, r.Parameters, r.names
		m.Language = cmp.Or(r.Language, s.api.Language)
		return s.channel.Add(ctx, []outbox.Message{m})
	})
	if err != nil {
		return outbox.Message{}, false, err
	}
	if !replayed {
		// The message as it stands is still a true answer, and it will fall due again.
		if _, err := s.channel.Leases.Run(ctx, m, s.sendTemplate); err != nil {
			s.channel.Logger().WarnContext(ctx, "left to the worker", "notification_id", id, "error", err)
		}
	}
	if m, err = s.channel.Get(ctx, id); fault.CodeOf(err) == fault.NotFound {
		err = errors.New("notification " + id + " is gone, though its key is spent")
	}
	return m, replayed, err
}
