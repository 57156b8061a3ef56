package console

import (
	"cmp"
	"strings"

	"github.com/sekali-dev/sekali/internal/outbox"
)

func (v *visit) messages() error {
	page, err := v.Outbox.List(v.ctx, outbox.Filter{Channel: v.query("channel"), Status: v.query("status")}, v.page())
	if err != nil {
		return err
	}
	return v.show(v.messagesPage(page))
}

func (v *visit) message() error {
	m, err := v.Outbox.Get(v.ctx, v.id())
	if err != nil {
		return err
	}
	return v.show(v.messagePage(m))
}

func subjectOf(m outbox.Message) string { return cmp.Or(m.EventType, m.Template) }

func (v *visit) messageFacts(m outbox.Message) []fact {
	return []fact{
		{label: v.name(channels, m.Channel), value: subjectOf(m)},
		{label: v.t("Phone", "Telepon"), value: m.Phone},
		{label: v.t("Status", "Status"), value: v.name(messageStatuses, m.Status)},
		{label: v.t("Cause", "Penyebab"), value: v.sentence(m.FailureReason)},
		{label: v.t("Attempts", "Percobaan"), value: v.number(int64(m.Attempts))},
		{label: v.t("Made", "Dibuat"), value: v.when(m.CreatedAt)},
		{v.title(purchasePath), m.EnrollmentID, at(purchasePath, m.EnrollmentID)},
	}
}

func (v *visit) messageForm(done string, intro func(outbox.Message) string) (*form, error) {
	m, err := v.Outbox.Get(v.ctx, v.id())
	return &form{about: v.messageFacts(m), intro: intro(m), fields: []field{v.reasonField()}, back: at(messagePath, m.ID), result: said(done)}, err
}

func (v *visit) redeliverForm() (*form, error) {
	return v.messageForm(v.t("It is queued to be sent again.", "Sudah masuk antrean untuk dikirim ulang."), func(m outbox.Message) string {
		if m.Channel == outbox.ChannelEvent {
			return v.t("Sekali tries to give your platform this event for another 72 hours.", "Sekali mencoba mengirim event ini ke platform Anda selama 72 jam lagi.")
		}
		return v.billed()
	})
}

func (v *visit) dismissForm() (*form, error) {
	return v.messageForm(v.t("It is marked as resolved.", "Sudah ditandai selesai."), func(outbox.Message) string {
		return v.t("It leaves the queue, and is not sent again.", "Pesan keluar dari antrean, dan tidak dikirim lagi.")
	})
}

func (v *visit) billed() string {
	return v.t("WhatsApp bills one message. Nobody's access changes.", "WhatsApp menagih satu pesan. Tidak ada akses yang berubah.")
}

func (v *visit) redeliverAllForm() (*form, error) {
	return &form{
		intro: v.t("Use this after your platform was down. Every event that is waiting or has failed is sent again now, and tried for another 72 hours.",
			"Gunakan ini setelah platform Anda sempat mati. Semua event yang tertunda atau gagal dikirim ulang sekarang, dan dicoba selama 72 jam lagi."),
		fields: []field{v.reasonField()}, back: at(messagesPath, "channel", outbox.ChannelEvent),
		result: said(v.t("The events are queued to be sent again.", "Semua event sudah masuk antrean untuk dikirim ulang.")),
	}, nil
}

// sendForm has no review, which would put a phone number in a URL.
func (v *visit) sendForm() (*form, error) {
	return &form{
		intro: v.billed(), back: at(messagesPath),
		closed: only(!v.Setup.WhatsApp, v.t("WhatsApp is not set up on this server.", "WhatsApp belum diatur di server ini.")),
		fields: []field{
			{name: "phone", label: v.t("Phone", "Telepon"), required: true, hint: v.t("Such as 0812-3456-7890.", "Misalnya 0812-3456-7890.")},
			{name: "template", label: v.t("Template", "Templat"), required: true, half: true, hint: v.t("Its name in WhatsApp Manager.", "Namanya di WhatsApp Manager.")},
			{name: "language", label: v.t("Template's language", "Bahasa templat"), half: true, hint: v.t("Such as id. Empty for the usual one.", "Misalnya id. Kosongkan untuk bahasa biasa.")},
			{name: "parameters", label: v.t("Values", "Isian"), kind: lines, hint: v.t("One to a line, in the template's order.", "Satu per baris, sesuai urutan di templat.")},
			{name: "named_parameters", label: v.t("Or values by name", "Atau isian bernama"), kind: lines, hint: v.t("One to a line, as name=value.", "Satu per baris, dalam bentuk nama=isi.")},
		},
		send: v.sendMessage,
		result: func(id string) (outcome, error) {
			m, err := v.Outbox.Get(v.ctx, id)
			status := messageStatuses[m.Status]
			return outcome{tone: status.tone, headline: status.In(v.language), facts: v.messageFacts(m), pending: status.tone == waiting}, err
		},
	}, nil
}

func (v *visit) sendMessage(c call) (reply, error) {
	if typed, given := c.body["named_parameters"].([]string); given {
		named := map[string]string{}
		for _, line := range typed {
			name, value, ok := strings.Cut(line, "=")
			if !ok {
				return reply{}, v.invalid("named_parameters", v.t("Write each line as name=value.", "Tulis tiap baris dalam bentuk nama=isi."))
			}
			named[strings.TrimSpace(name)] = strings.TrimSpace(value)
		}
		c.body["named_parameters"] = named
	}
	return v.send(c)
}
