package console

import (
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
	"github.com/sekali-dev/sekali/internal/idempotency"
)

const (
	saidOnce    = "This form has been carried out once."
	saidTwice   = "This form was sent more than once, and was carried out only once."
	saidChanged = "your new entries were not carried out"
)

// errand is a keyed form on a record of its own.
type errand struct {
	path  string
	typed entries
	// effects counts how often it has been carried out.
	effects func() int64
}

func (o *office) timesNoted(e sekali.Enrollment, what string) func() int64 {
	return func() int64 {
		return int64(len(slices.DeleteFunc(o.History(e), func(event string) bool { return !strings.HasPrefix(event, what+" by") })))
	}
}

func (o *office) refundErrand(typed entries, cents int64) errand {
	e := o.sale()
	return errand{purchaseURL(e) + "/refund", typed, func() int64 {
		moved, refunded := o.Simulator.Moved(testkit.Reference(e)), o.Read(e).RefundedCents
		if typed["manual"] != "" {
			assert.Len(o.T, moved, 1, "a refund by hand reached the provider")
		} else {
			assert.Equal(o.T, slices.Repeat([]int64{-cents}, int(refunded/cents)), moved[1:])
		}
		return refunded / cents
	}}
}

// settlingErrand has finance record how a refund ended, which the provider would not say.
func (o *office) settlingErrand(status string, refunded int64) errand {
	e := o.unresolvedRefund(sim.Fault{LoseReply: refunded > 0, DropRequest: refunded == 0})
	typed := entries{"refund_status": status, "reason": "Seen in the dashboard"}
	// The webhook that never arrives has the id that the dashboard would show.
	for _, lost := range o.Simulator.Webhooks() {
		typed["provider_refund_id"] = regexp.MustCompile(`rfd-[\w-]+`).FindString(string(lost.Body))
	}
	noted := o.timesNoted(e, "refund_unresolved_resolved")
	return errand{purchaseURL(e) + "/resolve/refund_unresolved", typed, func() int64 {
		times := noted()
		assert.Equal(o.T, times*refunded, o.Read(e).RefundedCents)
		assert.Equal(o.T, times*refunded == 0, o.hasAccess(e.LearnerID))
		return times
	}}
}

func (o *office) postingErrand(verb string, sign int64) errand {
	account := o.walletOf(o.newLearner(), shop.Price)
	return errand{"/console/wallets/" + account + "/" + verb, entries{"amount": "50.000", "reason": "Prize"}, func() int64 {
		return sign * (o.balance(account) - shop.Price) / shop.Part
	}}
}

func (o *office) enrollErrand(path string, typed entries) errand {
	learner := o.newLearner()
	typed["learner_id"], typed["course_id"] = learner, testkit.CourseID
	return errand{path, typed, func() int64 { return int64(len(o.purchasesOf(learner))) }}
}

// growth counts the lots of that size by which something has grown.
func growth(size func() int64, lot int64) func() int64 {
	before := size()
	return func() int64 { return (size() - before + lot - 1) / lot }
}

func (o *office) vouchers() int64 { return o.count("vouchers") }

func (o *office) billed() int64 {
	o.API.Work()
	return int64(len(o.whatsApp.Billed()))
}

func withReason() entries { return entries{"reason": "Ticket 42"} }

var keyedForms = []struct {
	name, provider, role, headline string
	// changed, if set, replaces another reason as the entries that differ.
	changed entries
	start   func(*office) errand
}{
	{"refund in whole", shop.Stripe, "finance", "Rp250.000 has been refunded.", nil, func(o *office) errand {
		return o.refundErrand(withReason(), shop.Price)
	}},
	{"refund in part", shop.Stripe, "finance", "Rp50.000 has been refunded.", entries{"amount": "60.000"}, func(o *office) errand {
		return o.refundErrand(entries{"amount": "50.000", "reason": "Late start"}, shop.Part)
	}},
	{"refund by hand", shop.Stripe, "finance", "Rp50.000 has been refunded.", entries{"manual": ""}, func(o *office) errand {
		return o.refundErrand(entries{"amount": "50.000", "reason": "Late start", "manual": "yes"}, shop.Part)
	}},
	{"credit", shop.Stripe, "finance", "Rp50.000 has been added", entries{"amount": "60.000"}, func(o *office) errand { return o.postingErrand("credit", 1) }},
	{"debit", shop.Stripe, "finance", "Rp50.000 has been taken", entries{"amount": "60.000"}, func(o *office) errand { return o.postingErrand("debit", -1) }},
	{"offline payment", shop.Stripe, "finance", "The payment is recorded", entries{"reference": "BCA-2"}, func(o *office) errand {
		return o.enrollErrand("/console/new/offline-payment", entries{"amount": "250.000", "reference": "BCA-1"})
	}},
	{"grant", shop.Stripe, "support", "The learner has access.", nil, func(o *office) errand { return o.enrollErrand("/console/new/grant", withReason()) }},
	{"one voucher", shop.Stripe, "admin", "is issued.", entries{"percent_off": "90"}, func(o *office) errand {
		return errand{"/console/new/vouchers", entries{"percent_off": "10"}, growth(o.vouchers, 1)}
	}},
	{"1,001 vouchers", shop.Stripe, "admin", "1,001 vouchers are issued.", entries{"count": "2.500"}, func(o *office) errand {
		return errand{"/console/new/vouchers", entries{"count": "1.001", "amount_off": "50.000"}, growth(o.vouchers, 1001)}
	}},
	{"message", shop.Stripe, "support", "Sent", entries{"template": "other"}, func(o *office) errand {
		return errand{"/console/new/message", entries{"phone": samplePhone, "template": "class_reminder"}, growth(o.billed, 1)}
	}},
	{"redelivery", shop.Stripe, "support", "queued to be sent again", nil, func(o *office) errand {
		return errand{"/console/messages/" + o.lostMessage().ID + "/redeliver", withReason(), growth(o.billed, 1)}
	}},
	{"dismissal", shop.Stripe, "support", "marked as resolved", nil, func(o *office) errand {
		id := o.lostMessage().ID
		return errand{"/console/messages/" + id + "/resolve", withReason(), growth(func() int64 {
			if m := fetch[sekali.Notification](o, "/api/notifications/"+id); m.History != nil {
				return int64(len(*m.History))
			}
			return 0
		}, 1)}
	}},
	{"redelivery of all", shop.Stripe, "support", "The events are queued", nil, func(o *office) errand {
		return errand{"/console/new/redelivery", withReason(), growth(func() int64 { return o.count("redeliveries") }, 1)}
	}},
	{"end of access", shop.Stripe, "support", "The access has ended.", nil, func(o *office) errand {
		e := o.sale()
		return errand{purchaseURL(e) + "/end-access", withReason(), o.timesNoted(e, "access_ended")}
	}},
	{"erasure", shop.Stripe, "admin", "personal data is erased", entries{"phones": samplePhone}, func(o *office) errand {
		path := "/console/learner/erase?id=" + o.sale().LearnerID
		return errand{path, entries{"reason": "Asked", "sure": "yes"}, growth(func() int64 { return o.count("erasures") }, 1)}
	}},
	{"move of access", shop.Stripe, "support", "has been moved", entries{"access_until": "2099-01-01"}, func(o *office) errand {
		o.call(http.MethodPatch, "/api/courses/"+testkit.CourseID, `{"access_days":30}`)
		e := o.sale()
		typed := entries{"access_until": dayOf(o.Clock.Now().Add(60 * oneDay)), "reason": "Ill"}
		return errand{purchaseURL(e) + "/move-access", typed, o.timesNoted(e, "access_moved")}
	}},
	{"resolution", shop.Midtrans, "finance", "marked as resolved", nil, func(o *office) errand {
		e := o.mismatch()
		return errand{purchaseURL(e) + "/resolve/amount_mismatch", withReason(), o.timesNoted(e, "amount_mismatch_resolved")}
	}},
	{"refund found to have succeeded", shop.Xendit, "finance", "marked as resolved", nil, func(o *office) errand {
		return o.settlingErrand("succeeded", shop.Price)
	}},
	{"refund found to have failed", shop.Xendit, "finance", "marked as resolved", nil, func(o *office) errand {
		return o.settlingErrand("failed", 0)
	}},
	{"link", shop.Midtrans, "finance", "no longer open", nil, func(o *office) errand {
		e := o.hiddenPayment()
		o.reconcile()
		return errand{"/console/differences/" + o.differenceOf(e).ID + "/link", withReason(), o.timesNoted(e, "link_confirmed")}
	}},
	{"closing", shop.Midtrans, "finance", "The difference is closed.", nil, func(o *office) errand {
		e := o.unlistedSale()
		o.reconcile()
		return errand{"/console/differences/" + o.differenceOf(e).ID + "/close", withReason(), growth(func() int64 { return int64(len(o.differenceOf(e).History)) }, 1)}
	}},
}

func TestEachKeyedFormHasOneEffect(t *testing.T) {
	t.Parallel()
	for _, provider := range []string{shop.Stripe, shop.Midtrans, shop.Xendit} {
		t.Run(provider, func(t *testing.T) {
			t.Parallel()
			o := newOffice(t, provider, platformDown(t)...)
			instances := []*testkit.Instance{o.API, o.another()}
			for _, c := range keyedForms {
				if c.provider != provider {
					continue
				}
				changed := entries{"reason": "Another reason"}
				if c.changed != nil {
					changed = maps.Clone(c.changed)
				}
				o.within(c.name+" in sequence", func(*testing.T) { o.repeat(c.start(o), c.role, c.headline, changed) })
				o.within(c.name+" racing", func(*testing.T) { o.race(c.start(o), c.role, c.headline, instances) })
			}
			o.RequireCleanAudit()
		})
	}
}

// repeat does all that a worried person does with a form that they have sent.
func (o *office) repeat(job errand, role, headline string, changed entries) {
	t, keys := o.T, o.count(idempotency.IntentsCollection)
	start := o.as(role).open(job.path)
	last, press := start.prepare(job.typed)
	require.NotEmpty(t, start.key())
	require.Equal(t, start.key(), last.reload().key())
	require.Zero(t, job.effects(), "looking had an effect")
	require.Equal(t, keys, o.count(idempotency.IntentsCollection))

	// The reply is lost, so the browser never follows it, and the person goes back.
	press.in(press.b.staying()).submit().expect(http.StatusSeeOther)
	require.EqualValues(t, 1, job.effects())
	assert.Empty(t, last.reload().says(headline, saidOnce).texts("form"))
	start.reload().says(headline, saidOnce)

	press.submit().says(headline, saidTwice).reload().says(headline)
	press.fill(changed).submit().says(headline, saidChanged)
	o.loseCache()
	refused := press.fill(changed).submit().says(headline, saidChanged)
	press.submit().says(headline, saidTwice)

	require.EqualValues(t, 1, job.effects())
	assert.NotEqual(t, start.key(), refused.click("Start a new form").key())
}

func (o *office) race(job errand, role, headline string, instances []*testkit.Instance) {
	_, press := o.as(role).open(job.path).prepare(job.typed)

	results := testkit.Race(4, func(i int) page { return press.in(press.b.via(instances[i%2])).submit() })

	told := 0
	for _, result := range results {
		// A twin that has waited its time on a slow machine is rightly told to try again.
		if result.Status == http.StatusConflict && strings.Contains(result.text(), "still") {
			result = press.submit()
		}
		if strings.Contains(result.expect(http.StatusOK).says(headline).text(), saidTwice) {
			told++
		}
	}
	assert.EqualValues(o.T, 1, job.effects())
	assert.Equal(o.T, len(results)-1, told, "all but one must be told that they were repeats")
}
