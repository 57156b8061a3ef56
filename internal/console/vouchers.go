package console

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"
	"github.com/labstack/echo/v4"

	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/money"
	"github.com/sekali-dev/sekali/internal/sheet"
	"github.com/sekali-dev/sekali/internal/voucher"
)

// maxIssues is how many of the API's largest issues one form makes.
const maxIssues = 10

func (v *visit) vouchers() error {
	page, err := v.Vouchers.List(v.ctx, v.page())
	if err != nil {
		return err
	}
	return v.show(v.vouchersPage(page))
}

func (v *visit) voucher() error {
	found, err := v.Vouchers.Get(v.ctx, v.id())
	if err != nil {
		return err
	}
	uses, err := v.Enrollments.WithVoucher(v.ctx, found.Code, v.page())
	if err != nil {
		return err
	}
	return v.show(v.voucherPage(found, uses))
}

func (v *visit) discount(found voucher.Voucher) string {
	if found.PercentOff > 0 {
		return strconv.FormatInt(found.PercentOff, 10) + "%"
	}
	return found.AmountOff.String()
}

func (v *visit) uses(found voucher.Voucher) string {
	if found.MaxUses == nil {
		return v.t("Used: %s", "Terpakai: %s", v.number(found.Uses))
	}
	return v.t("Used: %s of %s", "Terpakai: %s dari %s", v.number(found.Uses), v.number(*found.MaxUses))
}

func (v *visit) usability(found voucher.Voucher) string {
	switch {
	case !found.WithdrawnAt.IsZero():
		return "withdrawn"
	case found.CheckAvailable(v.Now()) != nil:
		return "unusable"
	}
	return "usable"
}

func (v *visit) voucherFacts(found voucher.Voucher) []fact {
	all := []fact{
		{label: v.t("Discount", "Diskon"), value: v.discount(found)},
		{label: v.title(coursesPath), value: cmp.Or(strings.Join(found.CourseIDs, ", "), v.t("All", "Semua"))},
		{label: v.t("Valid from", "Berlaku mulai"), value: only(!found.ValidFrom.IsZero(), v.when(found.ValidFrom))},
		{label: v.t("Valid until", "Berlaku sampai"), value: only(!found.ValidUntil.IsZero(), v.when(found.ValidUntil))},
		{label: v.t("Use", "Pemakaian"), value: v.uses(found)},
	}
	if limit := found.MaxUsesPerLearner; limit != nil {
		all = append(all, fact{label: v.t("Uses for one learner", "Batas pakai per peserta"), value: v.number(*limit)})
	}
	return all
}

func (v *visit) withdrawForm() (*form, error) {
	found, err := v.Vouchers.Get(v.ctx, v.id())
	return &form{
		about: append([]fact{{label: v.t("Code", "Kode"), value: found.Code}}, v.voucherFacts(found)...), back: at(voucherPath, found.Code), danger: true,
		intro: v.t("Nobody can use it afterwards. Orders that have it keep their discount.", "Setelah ini tidak ada yang bisa memakainya. Pesanan yang sudah memakainya tetap mendapat diskon."),
		next:  v.reporting("withdraw", voucherPath, found.Code),
	}, err
}

func (v *visit) issueForm() (*form, error) {
	courses, err := v.courseOptions()
	window := v.t("Make it valid only between two dates", "Berlakukan hanya di antara dua tanggal")
	f := &form{back: at(vouchersPath), send: v.issue, result: v.issued, fields: []field{
		{name: "count", label: v.t("How many", "Banyaknya"), kind: count, required: true, half: true, values: []string{"1"}, hint: v.t("Up to %s.", "Paling banyak %s.", v.number(maxIssues*voucher.MaxCount))},
		{name: "code", label: v.t("Code", "Kode"), half: true, hint: v.t("For a single voucher. Empty for made-up codes.", "Untuk satu voucher. Kosongkan agar kode dibuatkan.")},
		{name: "percent_off", label: v.t("Per cent off", "Diskon dalam persen"), kind: count, half: true},
		{name: "amount_off", label: v.t("Or an amount off", "Atau potongan harga"), kind: amount, half: true, hint: v.t("Such as 50.000.", "Misalnya 50.000.")},
		{name: "max_uses", label: v.t("Uses of each code", "Batas pakai tiap kode"), kind: count, half: true, hint: v.t("Empty for no limit.", "Kosongkan jika tanpa batas.")},
		{name: "max_uses_per_learner", label: v.t("Uses for one learner", "Batas pakai per peserta"), kind: count, half: true, hint: v.t("Empty for no limit.", "Kosongkan jika tanpa batas.")},
		{name: "valid_from", label: v.t("Valid from", "Berlaku mulai"), kind: moment, folded: window},
		{name: "valid_until", label: v.t("Valid until", "Berlaku sampai"), kind: moment, folded: window},
		{name: "course_ids", label: v.title(coursesPath), kind: ticks, options: courses, folded: v.t("Limit it to some courses", "Batasi untuk kursus tertentu")},
		{name: "currency", label: v.t("Currency", "Mata uang"), folded: v.t("Give the amount in another currency", "Pakai mata uang lain untuk potongan")},
	}}
	f.review = v.reviewIssue
	return f, err
}

// reviewIssue shows the terms as they would be stored.
func (v *visit) reviewIssue(b body) ([]fact, error) {
	if (b["percent_off"] == nil) == (b["amount_off_cents"] == nil) {
		return nil, v.invalid("percent_off", v.t("Give either a percentage or an amount.", "Isi salah satu: persen atau potongan harga."))
	}
	draft := voucher.Voucher{
		PercentOff: b.number("percent_off"), AmountOff: money.Money{Cents: b.number("amount_off_cents"), Currency: strings.ToUpper(cmp.Or(b.text("currency"), money.IDR))},
		MaxUses: only(b["max_uses"] != nil, new(b.number("max_uses"))), MaxUsesPerLearner: only(b["max_uses_per_learner"] != nil, new(b.number("max_uses_per_learner"))),
	}
	draft.CourseIDs, _ = b["course_ids"].([]string)
	draft.ValidFrom, _, _ = v.span(b.text("valid_from"))
	_, draft.ValidUntil, _ = v.span(b.text("valid_until"))
	return slices.Concat([]fact{
		{label: v.t("How many", "Banyaknya"), value: v.number(b.number("count"))},
		{label: v.t("Code", "Kode"), value: voucher.NormalizeCode(b.text("code"))},
		{label: v.t("Who can use it", "Yang dapat memakainya"), value: only(draft.MaxUses == nil, v.t("Anyone who has a code, with no limit on their number", "Siapa pun yang punya kodenya, tanpa batas jumlah"))},
	}, v.voucherFacts(draft)), nil
}

// keyOfPart is the key of one of a form's issues. Part 0 has the form's own.
func keyOfPart(key idempotency.Key, part int64) idempotency.Key {
	if part == 0 {
		return key
	}
	return idempotency.Key(uuid.NewSHA1(uuid.MustParse(string(key)), strconv.AppendInt(nil, part, 10)).String())
}

// issue cuts a large count into even parts. The form's own key goes last, so it is spent
// only once all are, and a form that is sent again replays the parts that were done.
// Part 1 always goes first, so that its key refuses other terms before more is issued.
func (v *visit) issue(c call) (got reply, err error) {
	total := c.body.number("count")
	if total < 1 || total > maxIssues*voucher.MaxCount {
		return got, v.invalid("count", v.t("Give a number from 1 to %s.", "Isi angka dari 1 sampai %s.", v.number(maxIssues*voucher.MaxCount)))
	}
	parts := (total + voucher.MaxCount - 1) / voucher.MaxCount
	_, spent, err := v.recordOf(c.key)
	if err != nil {
		return got, err
	}
	// Another count can have parts of the same size, and then only their number tells.
	further, err := v.furtherParts(c.key)
	if done := int64(len(further)); done > parts-1 || spent && done < parts-1 {
		return got, cmp.Or[error](err, idempotency.Reused())
	}
	for i := int64(1); i <= parts && err == nil; i++ {
		part := i % parts
		next := call{route: c.route + only(total > 1, "/bulk"), key: keyOfPart(c.key, part), body: maps.Clone(c.body)}
		next.body["count"] = total/parts + only(part < total%parts, int64(1))
		got, err = v.send(next)
	}
	return got, err
}

// furtherParts returns the issues that a form has made besides that of its own key.
func (v *visit) furtherParts(key idempotency.Key) (ids []string, err error) {
	for part := int64(1); part < maxIssues; part++ {
		id, spent, err := v.recordOf(keyOfPart(key, part))
		if !spent {
			return ids, err
		}
		ids = append(ids, id)
	}
	return ids, nil
}

func (v *visit) issued(id string) (outcome, error) {
	key, err := v.key()
	if err != nil {
		return outcome{}, err
	}
	ids, err := v.furtherParts(key)
	if err != nil {
		return outcome{}, err
	}
	ids = append(ids, id)
	all, err := v.readIssues(ids)
	if err != nil {
		return outcome{}, err
	}
	o := outcome{tone: good, headline: v.t("The voucher %s is issued.", "Voucher %s sudah terbit.", all[0].Code), facts: v.voucherFacts(all[0])}
	if len(all) > 1 {
		o.headline = v.t("%s vouchers are issued.", "%s voucher sudah terbit.", v.number(int64(len(all))))
		o.links = []link{{v.title(codesPath), at(codesPath, "issues", strings.Join(ids, ","))}}
	}
	return o, nil
}

// readIssues returns at least one voucher, or an error.
func (v *visit) readIssues(ids []string) (all []voucher.Voucher, err error) {
	for _, id := range ids[:min(len(ids), maxIssues)] {
		issued, err := v.Vouchers.OfIssue(v.ctx, id)
		if err != nil {
			return nil, err
		}
		all = append(all, issued...)
	}
	return all, only(len(all) == 0, v.noSuchPage())
}

// codes is a workbook, since a CSV would have to mark a code of digits with an apostrophe.
func (v *visit) codes() error {
	all, err := v.readIssues(strings.Split(v.query("issues"), ","))
	if err != nil {
		return err
	}
	response := v.c.Response()
	response.Header().Set(echo.HeaderContentType, sheet.TypeXLSX)
	attach(response, "vouchers.xlsx")
	response.WriteHeader(http.StatusOK)
	file := sheet.NewXLSX(response)
	for _, header := range []string{v.t("Code", "Kode"), v.t("Discount", "Diskon"), v.t("Status", "Status"), v.t("Uses", "Terpakai")} {
		file.Text(header)
	}
	for _, found := range all {
		if err := file.EndRow(); err != nil {
			return err
		}
		file.Text(found.Code)
		file.Text(v.discount(found))
		file.Text(v.name(voucherStatuses, v.usability(found)))
		file.Number(found.Uses)
	}
	return cmp.Or(file.EndRow(), file.Close())
}
