package console

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/sekali-dev/sekali/internal/console/wording"
	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/history"
	"github.com/sekali-dev/sekali/internal/httpapi"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/outbox"
	"github.com/sekali-dev/sekali/internal/payment"
	"github.com/sekali-dev/sekali/internal/reconcile"
)

// maxQueuePages is how deep the queue is read. What lies behind comes up as it is worked.
const maxQueuePages = 50

// task is one thing that needs a person.
type task struct {
	since                    time.Time
	headline, detail, advice string
	// about names the record, and link leads to it.
	about, link string
	// remedies are those that the caller may take, the likeliest first.
	remedies []remedy
}

// remedy is a screen, with the values for its URL.
type remedy struct {
	path   string
	values []string
}

func (v *visit) remedy(path string, values ...string) []remedy {
	return only(v.can(path), []remedy{{path, values}})
}

// backlog is the oldest tasks, and how many records need a person in all.
type backlog struct {
	tasks []task
	total int64
}

// flagAdvice has a flag in plain words, and the screen that usually clears it.
type flagAdvice struct {
	headline, advice, resolving wording.Text
	first                       string
}

var flags = map[history.Reason]flagAdvice{
	payment.Unresolved: {
		wording.T("The provider has not said whether this was paid", "Penyedia belum memastikan apakah ini sudah dibayar"),
		wording.T("Recheck first. If that brings no answer, look for the order in the provider's dashboard.", "Cek ulang dahulu. Jika tetap tidak ada jawaban, cari pesanannya di dasbor penyedia."),
		wording.T("This says that the money did not move, and closes an unpaid order. If the provider's dashboard shows that it was paid, resend its notification from there instead.", "Ini menyatakan bahwa uang tidak berpindah, dan menutup pesanan yang belum dibayar. Jika dasbor penyedia menunjukkan sudah dibayar, kirim ulang notifikasinya dari sana."),
		recheckPath,
	},
	payment.AmountMismatch: {
		wording.T("The wrong amount arrived", "Jumlah yang masuk tidak sesuai"),
		wording.T("The learner has no access, and their seat is held. Refund what arrived, so that they can pay again.", "Peserta belum mendapat akses, dan kursinya ditahan. Refund uang yang masuk agar peserta bisa membayar lagi."),
		wording.T("The business keeps the money, and the learner gets no access. Grant it afterwards if it is deserved.", "Uangnya tetap di bisnis, dan peserta tidak mendapat akses. Beri akses gratis setelahnya jika memang layak."),
		refundPath,
	},
	payment.RefundDue: {
		wording.T("Money is owed back to the learner", "Ada uang yang harus dikembalikan ke peserta"),
		wording.T("Refund the sum that bought nothing.", "Refund uang yang tidak membeli apa pun."),
		wording.T("The business keeps the money. Do this only if the learner has agreed, or has been repaid in another way.", "Uangnya tetap di bisnis. Lakukan hanya jika peserta setuju, atau sudah diganti dengan cara lain."),
		refundPath,
	},
	payment.RefundUnresolved: {
		wording.T("The provider has not said whether a refund went through", "Penyedia belum memastikan apakah refund berhasil"),
		wording.T("Recheck first. If that brings no answer, find the refund in the provider's dashboard and record what it shows.", "Cek ulang dahulu. Jika tetap tidak ada jawaban, cari refund itu di dasbor penyedia dan catat hasilnya."),
		wording.T("Record what the provider's dashboard shows. If the whole payment has then gone back, its access ends. A refund that failed frees its amount for another.", "Catat yang tertera di dasbor penyedia. Jika dengan itu seluruh pembayaran sudah kembali, aksesnya berakhir. Jumlah dari refund yang gagal dapat di-refund lagi."),
		recheckPath,
	},
	payment.RefundFailed: {
		wording.T("A refund did not reach the learner", "Refund tidak sampai ke peserta"),
		wording.T("Refund the same sum again, or send it yourself and record that as a refund by hand.", "Refund lagi jumlah yang sama, atau kirim sendiri lalu catat sebagai refund manual."),
		wording.T("The business keeps the money that did not reach the learner.", "Uang yang tidak sampai ke peserta tetap di bisnis."),
		refundPath,
	},
	payment.OverRefunded: {
		wording.T("More went back than came in", "Uang yang keluar melebihi yang masuk"),
		wording.T("A refunded payment was probably charged back too. Dispute that with the provider, or write it off.", "Kemungkinan pembayaran yang sudah di-refund juga ditarik bank. Ajukan sanggahan ke penyedia, atau hapus bukukan."),
		wording.T("No money moves, and access stays as it is.", "Tidak ada uang yang berpindah, dan akses tidak berubah."),
		"",
	},
	payment.Reinstated: {
		wording.T("Money that the bank took has come back", "Uang yang ditarik bank sudah kembali"),
		wording.T("The learner's access is still ended. Grant it again, or refund them.", "Akses peserta masih berakhir. Beri akses lagi, atau refund uangnya."),
		wording.T("No money moves, and access stays ended.", "Tidak ada uang yang berpindah, dan akses tetap berakhir."),
		refundPath,
	},
}

func (v *visit) queue() error {
	page, _ := strconv.Atoi(v.query("cursor"))
	page = min(max(page, 1), maxQueuePages)
	found, err := v.readQueue(v.query("kind"), page*mongodb.DefaultPageSize)
	if err != nil {
		return err
	}
	next := only(int64(page*mongodb.DefaultPageSize) < found.total && page < maxQueuePages, strconv.Itoa(page+1))
	found.tasks = found.tasks[min((page-1)*mongodb.DefaultPageSize, len(found.tasks)):]
	return v.show(v.queuePage(found, next))
}

// queueKinds are the lists that the queue draws on, each named by its path.
var queueKinds = []string{purchasesPath, messagesPath, differencesPath}

// readQueue merges the lists that the caller may read, or reads only the one of a kind.
func (v *visit) readQueue(kind string, limit int) (b backlog, err error) {
	for _, path := range queueKinds {
		if !v.can(path) || kind != "" && "/"+kind != path {
			continue
		}
		var tasks []task
		var total int64
		switch path {
		case purchasesPath:
			var found []enrollment.Enrollment
			found, total, err = v.Enrollments.Flagged(v.ctx, limit)
			// Its page has any later flags.
			tasks = each(found, func(e enrollment.Enrollment) task { return v.flagTask(e, slices.MinFunc(e.Flags, olderFlag)) })
		case messagesPath:
			var found []outbox.Message
			found, total, err = v.Outbox.Flagged(v.ctx, limit)
			tasks = each(found, v.messageTask)
		default:
			var found []reconcile.Difference
			found, total, err = v.Reconciliations.Flagged(v.ctx, limit)
			tasks = each(found, v.differenceTask)
		}
		if err != nil {
			return b, err
		}
		b.tasks, b.total = append(b.tasks, tasks...), b.total+total
	}
	slices.SortStableFunc(b.tasks, func(a, b task) int { return a.since.Compare(b.since) })
	b.tasks = b.tasks[:min(len(b.tasks), limit)]
	return b, nil
}

func olderFlag(a, b history.Flag) int { return a.At.Compare(b.At) }

func (v *visit) flagTask(e enrollment.Enrollment, flag history.Flag) task {
	words := flags[flag.Reason]
	t := task{
		since: flag.At, headline: cmp.Or(words.headline.In(v.language), string(flag.Reason)), detail: v.causeOf(e, flag.Reason), advice: words.advice.In(v.language),
		about: learnerOf(e) + " · " + e.CourseTitle + " · " + e.Amount.String(), link: at(purchasePath, e.ID),
	}
	if flag.Reason == payment.Reinstated {
		t.remedies = v.remedy(grantPath, "learner_id", e.LearnerID, "course_id", e.CourseID)
	}
	if words.first != "" {
		t.remedies = append(t.remedies, v.remedy(words.first, e.ID)...)
	}
	if v.mayResolve(flag.Reason) {
		t.remedies = append(t.remedies, v.remedy(resolvePath, e.ID, string(flag.Reason))...)
	}
	return t
}

// causeOf has the sums, where a flag's headline does not say all.
func (v *visit) causeOf(e enrollment.Enrollment, flag history.Reason) (cause string) {
	if flag == payment.RefundDue && e.FlaggedAsDuplicate() {
		return v.t("They paid twice for one purchase, and this is the later payment.", "Peserta membayar dua kali untuk satu pembelian, dan ini pembayaran yang terakhir.")
	}
	for _, event := range e.History {
		if event.What == string(flag) && slices.Contains([]history.Reason{payment.AmountMismatch, payment.RefundDue, payment.RefundFailed}, flag) {
			cause = v.sentence(event.Detail)
		}
	}
	return cause
}

func (v *visit) mayResolve(flag history.Reason) bool {
	return v.caller.Roles.Satisfy(httpapi.RolesToResolve(flag))
}

func (v *visit) messageTask(m outbox.Message) task {
	t := task{
		since: m.AttemptedAt, about: cmp.Or(m.Phone, v.name(channels, m.Channel)) + " · " + subjectOf(m), link: at(messagePath, m.ID),
		remedies: slices.Concat(only(!m.History.Has(outbox.Redelivered) || m.Channel == outbox.ChannelEvent, v.remedy(redeliverPath, m.ID)), v.remedy(dismissPath, m.ID)),
	}
	switch {
	case m.Channel == outbox.ChannelEvent:
		t.headline = v.t("Your platform did not take an event", "Platform Anda tidak menerima sebuah event")
		t.advice = v.t("It may not know of a change in access. Send the event again once the platform works.", "Platform mungkin belum tahu ada perubahan akses. Kirim ulang event setelah platform berfungsi.")
	case m.Status == outbox.Unknown:
		t.headline = v.t("WhatsApp has not said whether a message arrived", "WhatsApp belum memastikan apakah pesan sampai")
		t.advice = v.t("Ask the learner whether it came before you send it again, since a copy is billed.", "Tanyakan dahulu kepada peserta sebelum mengirim ulang, karena salinannya ditagih.")
	default:
		t.headline = v.t("A WhatsApp message did not arrive", "Pesan WhatsApp tidak sampai")
		t.advice = v.t("Send it again once the cause is mended, or reach the learner in another way.", "Kirim ulang setelah penyebabnya diperbaiki, atau hubungi peserta dengan cara lain.")
	}
	return t
}

func (v *visit) differenceTask(d reconcile.Difference) task {
	return task{
		since: d.CreatedAt, headline: v.name(differenceKinds, string(d.Kind)), advice: v.sentence(d.Detail),
		about: v.way(d.Provider) + " · " + v.name(movementKinds, string(d.MovementKind)) + " · " + d.Amount.String(), link: at(differencePath, d.ID),
		remedies: slices.Concat(only(d.Linkable(), v.remedy(linkPath, d.ID)), v.remedy(closePath, d.ID)),
	}
}

func (v *visit) queueFilter() field {
	f := field{name: "kind", label: v.t("Kind", "Jenis"), kind: list, options: v.orAll(nil)}
	for _, path := range queueKinds {
		if v.can(path) {
			f.options = append(f.options, option{path[1:], v.title(path)})
		}
	}
	return f
}

func (v *visit) orAll(options []option) []option {
	return append([]option{{"", v.t("All", "Semua")}}, options...)
}
