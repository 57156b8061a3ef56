package console

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/money"
)

// sparePrices is how many empty rows for prices by date a form has.
const sparePrices = 2

func (v *visit) newCourseForm() (*form, error) {
	f, err := v.courseForm(course.Course{Terms: course.Terms{Price: money.Rupiah(0), OnSale: true, Repurchase: course.RepurchaseOnce}})
	f.back = at(coursesPath)
	f.fields = slices.Insert(f.fields, 1, field{
		name: "id", label: v.t("Id", "ID"), required: true,
		hint: v.t("As your platform knows the course, such as go-basics. It cannot be changed.", "Sesuai ID kursus di platform Anda, misalnya go-basics. Tidak dapat diubah."),
	})
	save := f.send
	f.send = func(c call) (reply, error) {
		// The route would replace a course that has the id.
		c.id = c.body.take("id")
		if _, err := v.Courses.Get(v.ctx, c.id); err == nil {
			return reply{}, v.invalid("id", v.t("A course has this id already. If you have just sent this form, it is saved.", "Sudah ada kursus dengan ID ini. Jika Anda baru saja mengirim formulir ini, kursusnya sudah tersimpan."))
		} else if unlessMissing(err) != nil {
			return reply{}, err
		}
		return save(c)
	}
	return f, err
}

func (v *visit) editCourseForm() (*form, error) {
	stored, err := v.Courses.Get(v.ctx, v.id())
	if err != nil {
		return nil, err
	}
	f, err := v.courseForm(stored)
	f.back = at(coursePath, stored.ID)
	f.intro = v.t("What learners have bought keeps the terms that it was sold on.", "Pembelian yang sudah ada tetap memakai ketentuan saat dibeli.")
	// The version keeps this form from undoing what somebody else has saved since.
	f.fields = append(f.fields, field{name: "version", kind: hidden, required: true, values: []string{stored.Version()}})
	return f, err
}

func (v *visit) courseForm(c course.Course) (*form, error) {
	parts, err := v.courseOptions(c.Includes...)
	parts = slices.DeleteFunc(parts, func(o option) bool { return o.value == c.ID })
	// A browser sends ticks in the order shown, and a bundle's parts must keep theirs.
	slices.SortStableFunc(parts, func(a, b option) int { return placeIn(c.Includes, a.value) - placeIn(c.Includes, b.value) })
	yes := func(on bool) []string { return only(on, []string{"yes"}) }
	seats := field{name: "seats", label: v.t("Seats", "Kursi"), kind: count, half: true, hint: v.t("Empty for no limit.", "Kosongkan jika tanpa batas.")}
	if c.Seats != nil {
		seats.values = []string{strconv.FormatInt(*c.Seats, 10)}
	}
	f := &form{button: v.t("Save", "Simpan"), fields: []field{
		{name: "title", label: v.t("Title", "Judul"), required: true, values: []string{c.Title}},
		{name: "price", label: v.t("Price", "Harga"), kind: amount, required: true, half: true, values: only(c.ID != "", typedAmount(c.Price)), hint: v.t("Such as 250.000, or 0 for a free course.", "Misalnya 250.000, atau 0 untuk kursus gratis.")},
		{name: "currency", label: v.t("Currency", "Mata uang"), required: true, half: true, values: []string{c.Price.Currency}},
		seats,
		{name: "access_days", label: v.t("Days of access", "Lama akses, dalam hari"), kind: count, half: true, values: only(c.AccessDays > 0, []string{strconv.FormatInt(c.AccessDays, 10)}), hint: v.t("Empty for ever.", "Kosongkan untuk selamanya.")},
		{name: "repurchase", label: v.t("A learner can buy it", "Peserta dapat membelinya"), kind: radios, required: true, options: v.options(repurchases), values: []string{string(c.Repurchase)}},
		{name: "on_sale", label: v.t("It is on sale", "Sedang dijual"), kind: tick, values: yes(c.OnSale)},
		{name: "listed", label: v.t("It is listed in the catalogue", "Tampil di katalog"), kind: tick, values: yes(!c.Unlisted)},
	}}
	window := v.t("Sell it only between two dates", "Jual hanya di antara dua tanggal")
	f.fields = append(f.fields,
		field{name: "sale_from", label: v.t("Sales begin", "Penjualan dimulai"), kind: moment, folded: window, values: v.momentOf(c.SaleFrom, startOfDay)},
		field{name: "sale_until", label: v.t("Sales end", "Penjualan berakhir"), kind: moment, folded: window, values: v.momentOf(c.SaleUntil, endOfDay)},
	)
	rows := len(c.Prices) + sparePrices
	f.fields = append(f.fields, v.priceFields(c.Terms, rows)...)
	if len(parts) > 0 {
		f.fields = append(f.fields, field{name: "includes", label: v.t("Courses in the bundle", "Kursus dalam paket"), kind: ticks, options: parts, values: c.Includes, folded: v.t("Make it a bundle", "Jadikan paket")})
	}
	f.send = func(c call) (reply, error) { return v.saveCourse(c, rows) }
	f.next = func(saved reply) error { return v.reporting("save", coursePath, saved.ID)(saved) }
	return f, err
}

// placeIn puts what a list lacks after all that it has.
func placeIn(list []string, item string) int {
	if i := slices.Index(list, item); i >= 0 {
		return i
	}
	return len(list)
}

func priceField(row int, name string) string { return fmt.Sprintf("prices[%d].%s", row, name) }

func (v *visit) priceFields(t course.Terms, rows int) (fields []field) {
	group := v.t("Give it early-bird prices", "Beri harga early bird")
	for row := range rows {
		price := field{name: priceField(row, "price"), label: v.t("Price %d", "Harga %d", row+1), kind: amount, half: true, folded: group}
		until := field{name: priceField(row, "until"), label: v.t("Price %d lasts until", "Harga %d berlaku sampai", row+1), kind: moment, half: true, folded: group}
		if row < len(t.Prices) {
			price.values, until.values = typedAmount(money.Money{Cents: t.Prices[row].Cents, Currency: t.Price.Currency}), v.momentOf(t.Prices[row].Until, endOfDay)
		}
		fields = append(fields, price, until)
	}
	return fields
}

// saveCourse sends every term, so that one which was emptied is cleared.
func (v *visit) saveCourse(c call, rows int) (reply, error) {
	c.ifMatch = c.body.take("version")
	for _, name := range []string{"seats", "access_days", "sale_from", "sale_until", "includes"} {
		if _, given := c.body[name]; !given {
			c.body[name] = nil
		}
	}
	prices, rowOf := []body{}, []int{}
	for row := range rows {
		price := body{"price_cents": c.body[priceField(row, "price_cents")], "until": c.body.take(priceField(row, "until"))}
		if delete(c.body, priceField(row, "price_cents")); price["price_cents"] != nil || price["until"] != "" {
			prices, rowOf = append(prices, price), append(rowOf, row)
		}
	}
	c.body["prices"] = prices
	saved, err := v.send(c)
	if err == nil {
		return saved, nil
	}
	// The API counts only the rows that were filled in.
	refused := v.refusalOf(err)
	for sent, row := range slices.Backward(rowOf) {
		for _, name := range []string{"price_cents", "until"} {
			if wrong, found := refused.fields[priceField(sent, name)]; found {
				delete(refused.fields, priceField(sent, name))
				refused.fields[priceField(row, name)] = wrong
			}
		}
	}
	return saved, refused
}
