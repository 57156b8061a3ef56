package console

import (
	"cmp"
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
)

func (o *office) course(id string) sekali.Course { return fetch[sekali.Course](o, "/api/courses/"+id) }

func TestTheCourseForm(t *testing.T) {
	t.Parallel()
	o := newOffice(t, shop.Stripe)
	edit := func(id string) page { return o.as("admin").open("/console/courses/" + id).click("Edit the course") }
	for id, title := range map[string]string{"a": "Zig", "b": "Ada", "c": "Mojo"} {
		o.call(http.MethodPut, "/api/courses/"+id, `{"price_cents":100000,"title":"`+title+`"}`)
	}
	terms := map[string]string{
		"timed": `"price_cents":25000000,"seats":0,"access_days":1000,"repurchase":"allowed","on_sale":false,"listed":false,
			"sale_from":"2090-01-01T01:30:15Z","sale_until":"2090-06-01T00:00:00+07:00",
			"prices":[{"price_cents":0,"until":"2090-02-01"},{"price_cents":9900000,"until":"2090-03-01T18:00:00+09:00"},{"price_cents":9900100,"until":"2090-04-01T23:59:59+07:00"}]`,
		"dated":   `"price_cents":0,"sale_from":"2090-01-01","sale_until":"2090-06-01","repurchase":"once"`,
		"bundle":  `"price_cents":25000000,"includes":["c","a","b"]`,
		"dollars": `"price_cents":123450,"currency":"USD","prices":[{"price_cents":5,"until":"2090-02-01"}]`,
		"yen":     `"price_cents":12000,"currency":"JPY"`,
	}

	o.within("makes a course that is sold once, and replaces none", func(t *testing.T) {
		press := o.as("admin").open("/console/courses").click("New course").form().fill(entries{"id": "sql-101", "title": "SQL", "price": "Rp250.000"})
		press.submit().says("The course is saved.", "Rp250.000", "Only once")
		made := o.course("sql-101")
		assert.Equal(t, []any{sekali.CourseRepurchaseOnce, true, true}, []any{made.Repurchase, made.OnSale, made.Listed})

		assert.NotEmpty(t, press.fill(entries{"price": "1"}).submit().wrong("id"))
		assert.Equal(t, made, o.course("sql-101"))
		for _, id := range []string{"a b", "a/b", "a/", ".."} {
			assert.NotEmpty(t, press.fill(entries{"id": id}).submit().wrong("id"), id)
		}
	})
	for id, terms := range terms {
		o.within("keeps every term of "+id, func(t *testing.T) {
			o.call(http.MethodPut, "/api/courses/"+id, `{"title":"Course",`+terms+`}`)
			before := o.course(id)
			edit(id).submit(nil).says("The course is saved.")
			assert.Equal(t, before, o.course(id))
		})
	}
	o.within("clears what is emptied", func(t *testing.T) {
		emptied := entries{"seats": "", "access_days": "", "sale_from": "\n", "sale_until": "\n", "on_sale": "yes", "listed": "yes"}
		for row := range 3 {
			emptied[fmt.Sprintf("prices[%d].price", row)], emptied[fmt.Sprintf("prices[%d].until", row)] = "", "\n"
		}
		edit("timed").submit(emptied).says("The course is saved.")
		unticked := edit("bundle").form()
		unticked.values.Del("includes")
		unticked.submit().says("The course is saved.")

		plain := o.course(testkit.CourseID)
		for _, id := range []string{"timed", "bundle"} {
			got := o.course(id)
			got.ID, got.Title, got.History = plain.ID, plain.Title, plain.History
			assert.Equal(t, plain, got)
		}
	})
	o.within("takes and shows times in the business's zone", func(t *testing.T) {
		saved := edit("a").submit(entries{"sale_from": "2090-01-01\n00:30", "sale_until": "2090-06-01\n"})
		assert.Equal(t, []string{"1 Jan 2090, 00:30 WIB", "1 Jun 2090, 23:59 WIB"}, []string{saved.fact("Sales begin"), saved.fact("Sales end")})
		assert.Equal(t, "2089-12-31 17:30", o.course("a").SaleFrom.UTC().Format("2006-01-02 15:04"))
		east := o.as("admin").via(o.another(testkit.Setting("SEKALI_TIME_ZONE", "Asia/Jayapura")))
		assert.Equal(t, "1 Jan 2090, 02:30 WIT", east.open("/console/courses/a").fact("Sales begin"))
	})
	o.within("refuses a price beside its own row", func(t *testing.T) {
		for blamed, typed := range map[string]entries{
			"prices[1].until": {"prices[1].price": "500"},
			"prices[1].price": {"prices[1].until": "2090-01-01\n"},
			"sale_from":       {"sale_from": "\n18:00"},
		} {
			refused := edit("b").submit(typed).expect(http.StatusUnprocessableEntity)
			assert.NotEmpty(t, refused.wrong(blamed), refused.text())
			assert.Empty(t, cmp.Or(refused.wrong("prices[0].price"), refused.wrong("prices[0].until")))
		}
	})
	o.within("does not undo what a colleague has saved", func(t *testing.T) {
		stale := edit("c")
		o.call(http.MethodPatch, "/api/courses/c", `{"seats":30}`)
		theirs := o.course("c")

		refused := stale.submit(entries{"title": "Mine"}).expect(http.StatusPreconditionFailed)
		require.Equal(t, "Mine", refused.form().values.Get("title"))
		refused.submit(nil).expect(http.StatusPreconditionFailed)

		assert.Equal(t, theirs, o.course("c"))
	})
}
