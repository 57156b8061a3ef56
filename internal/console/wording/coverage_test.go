package wording

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/fault"
)

const (
	onlyBuyers    = "only a learner's own purchase or transfer meets it"
	onlyWebhooks  = "only the sender of a webhook meets it"
	onlyOperators = "it is for whoever runs the service, and stays English"
	inParts       = "each sentence that it makes has a row of its own"
)

// unmetFiles need no rows. A name that ends in / covers a package.
var unmetFiles = map[string]string{
	"enrollment/admit.go":         onlyBuyers,
	"enrollment/enroll.go":        onlyBuyers,
	"enrollment/open.go":          onlyBuyers,
	"enrollment/replace.go":       onlyBuyers,
	"gateway/midtrans/methods.go": onlyBuyers,
	"gateway/stripe/amount.go":    onlyBuyers,
	"gateway/stripe/stripe.go":    onlyBuyers,
	"gateway/xendit/check.go":     onlyBuyers,

	"gateway/midtrans/webhook.go":  onlyWebhooks,
	"gateway/stripe/webhook.go":    onlyWebhooks,
	"gateway/xendit/webhook.go":    onlyWebhooks,
	"outbox/whatsapp/webhook.go":   onlyWebhooks,
	"payment/processor/webhook.go": onlyWebhooks,

	"metrics/":                   onlyOperators,
	"gateway/midtrans/setup.go":  onlyOperators,
	"gateway/stripe/account.go":  onlyOperators,
	"gateway/stripe/examine.go":  onlyOperators,
	"gateway/xendit/charge.go":   onlyOperators,
	"gateway/xendit/errors.go":   onlyOperators,
	"outbox/whatsapp/examine.go": onlyOperators,
	"outbox/whatsapp/refusal.go": onlyOperators,
}

// unmetFormats need no rows, though others in their files do.
var unmetFormats = map[string]string{
	"A wallet pays only by balance.":                                         onlyBuyers,
	"A balance is in IDR and cannot pay a price in %s.":                      onlyBuyers,
	"This is not an account number. Check each of its %d digits.":            onlyBuyers,
	"Transfers between wallets are turned off. Nothing was sent.":            onlyBuyers,
	"This is your own account number.":                                       onlyBuyers,
	"The request holds two different keys: %s and the %s header must agree.": onlyBuyers,
	"%s is required, in the body or as the %s header.":                       onlyBuyers,
	"The idempotency key %v.":                                                onlyBuyers,

	"%s %s.":        inParts,
	"The token %s.": inParts,
	"The file lacks the %s %s. Row %d has the headers %s.%s": inParts,

	"There is no course %q. Create it first.":                                             "it makes the same sentence as the course's own refusal, whose row says it",
	"INCOMPLETE: the export failed here and rows are missing. Download the report again.": "it is a row of a downloaded file",
}

// composed are the rows whose format no one expression has, with the strings that it is made of.
var composed = map[string][]string{
	"%s must be at least %d characters.": {"%s must be at least %s.", " characters"},
	"%s must be at most %d characters.":  {"%s must be at most %s.", " characters"},
	"%s_cents must be at least 0.":       {"%s must be at least %s.", "amount_cents"},
	"%s_cents must be at least 1.":       {"%s must be at least %s.", "amount_cents"},
	"%s_cents must be at least %d.":      {"%s must be at least %s.", "amount_cents"},
	"%s_cents must be at most %d.":       {"%s must be at most %s.", "amount_cents"},

	"The file lacks the %s %s. Row %d has the headers %s.": {"The file lacks the %s %s. Row %d has the headers %s.%s"},
	"The file lacks the %s %s. Row %d has the headers %s. If Excel has put every cell in one column, send the file as it was downloaded.": {
		"The file lacks the %s %s. Row %d has the headers %s.%s", " If Excel has put every cell in one column, send the file as it was downloaded."},

	"%q → %q":       {"%s → %s", "title"},
	"title: %q; %s": {"title", "%s: %s", "; "},

	"a payment":                 {"a payment "},
	"a payment %s":              {"a payment "},
	"a refund or a reversal":    {"a refund or a reversal "},
	"a refund or a reversal %s": {"a refund or a reversal "},
	"a return of money":         {"a return of money "},
	"a return of money %s":      {"a return of money "},
}

// followed are the computed formats and names whose values the reader finds where they are written.
var followed = []found{
	{"fault/fault.go", "format"},
	{"sheet/refusal.go", "format"},
	{"voucher/voucher.go", "format"},
	{"course/history.go", "t.name"},
	{"history/history.go", "what"},
	{"outbox/attention.go", "what"},
	{"payment/flag.go", "string(reason)"},
	{"payment/resolve.go", "resolution(r.Flag)"},
	{"payment/state.go", "string(status)"},
	{"reconcile/difference.go", "what"},
	{"reconcile/resolve.go", "what"},
}

func covers(name, file string) bool {
	return name == file || strings.HasSuffix(name, "/") && strings.HasPrefix(file, name)
}

func unworded(said []found, worded []row) (problems []string) {
	unmet := slices.Collect(maps.Keys(unmetFiles))
	for _, f := range said {
		excused := unmetFormats[f.text] != "" || slices.ContainsFunc(unmet, func(name string) bool { return covers(name, f.file) })
		if !excused && !slices.ContainsFunc(worded, func(r row) bool { return r.format == f.text }) {
			problems = append(problems, f.file+": "+f.text)
		}
	}
	slices.Sort(problems)
	return slices.Compact(problems)
}

func unfollowed(s *source) []found {
	return slices.DeleteFunc(slices.Clone(s.computed), func(f found) bool { return slices.Contains(followed, f) })
}

func stale(s *source, worded []row) (problems []string) {
	for _, r := range worded {
		parts, ok := composed[r.format]
		if !ok {
			parts = []string{r.format}
		}
		if slices.ContainsFunc(parts, func(part string) bool { return !s.strings[part] }) {
			problems = append(problems, r.format)
		}
	}
	return problems
}

// sample is a message of the format, whose arguments all differ.
func sample(format string) (message string, args []string) {
	return verb.ReplaceAllStringFunc(format, func(v string) string {
		var arg any = fmt.Sprint("word", len(args))
		switch v[len(v)-1] {
		case 'd':
			arg = 70 + len(args)
		case 'f':
			arg = float64(70 + len(args))
		}
		args = append(args, fmt.Sprintf(v, arg))
		return args[len(args)-1]
	}), args
}

var (
	letter = regexp.MustCompile(`\pL`)
	jargon = regexp.MustCompile(`(?i)[a-z]_[a-z]|/api|\b(cents|json|api|header|idempotency|enrollments?|webhook)\b|[{}%]`)
	// plain are a spreadsheet's column and a language's code, which staff do type.
	plain = strings.NewReplacer("order_id", "", "en_US", "")
	// sameInBoth are words that Indonesian has borrowed.
	sameInBoth = []string{"admin"}
)

func flawsOfText(t Text) (flaws []string) {
	en, id := placeholder.ReplaceAllString(t.EN, ""), placeholder.ReplaceAllString(t.ID, "")
	switch {
	case strings.TrimSpace(t.EN) == "" || strings.TrimSpace(t.ID) == "":
		flaws = append(flaws, "lacks a language")
	case t.EN == t.ID && letter.MatchString(en) && !slices.Contains(sameInBoth, t.EN):
		flaws = append(flaws, "is not translated")
	}
	if jargon.MatchString(plain.Replace(en + " " + id)) {
		flaws = append(flaws, "is not in plain words")
	}
	return flaws
}

func flawed(worded []row) (problems []string) {
	for i, r := range worded {
		flaws := flawsOfText(r.wording)
		message, args := sample(r.format)
		for _, place := range placeholder.FindAllStringSubmatch(r.wording.EN+r.wording.ID, -1) {
			if int(place[1][0]-'0') > len(args) {
				flaws = append(flaws, "has no argument "+place[1])
			}
			if _, ok := tables[place[2]]; !ok && place[2] != "" {
				flaws = append(flaws, "has no table "+place[2])
			}
		}
		if _, hidden := find(worded[:i], message); hidden != nil {
			flaws = append(flaws, "is taken for another row")
		} else if _, got := find(worded[i:i+1], message); got == nil || !slices.Equal(got[1:], args) {
			flaws = append(flaws, "does not match its own message")
		}
		for _, flaw := range flaws {
			problems = append(problems, r.format+" "+flaw)
		}
	}
	return problems
}

func uncoded(s *source) (problems []string) {
	for _, code := range s.codes {
		if flawsOfText(codes[fault.Code(code.text)]) != nil {
			problems = append(problems, code.text)
		}
	}
	return problems
}

func TestEveryMessageThatStaffCanMeetHasARow(t *testing.T) {
	s := service(t)
	require.NotEmpty(t, s.messages)
	require.NotEmpty(t, s.phrases)
	assert.Empty(t, strings.Join(unworded(s.messages, compiled()["sentence"]), "\n"), "add a row, or say why staff cannot meet it")
	assert.Empty(t, unworded(s.phrases, compiled()["phrase"]))
	assert.Empty(t, unfollowed(s), "teach the reader where these get their values")
}

func TestEveryRowIsStillSaidByTheService(t *testing.T) {
	for name, worded := range compiled() {
		assert.Empty(t, strings.Join(stale(service(t), worded), "\n"), "the service no longer has these of the table %q", name)
	}
}

func TestEveryExceptionIsStillNeeded(t *testing.T) {
	s := service(t)
	for name := range unmetFiles {
		assert.True(t, slices.ContainsFunc(s.messages, func(f found) bool { return covers(name, f.file) }), "%s has no messages", name)
	}
	for format := range unmetFormats {
		assert.True(t, slices.ContainsFunc(s.messages, func(f found) bool { return f.text == format }), "nothing says %q", format)
	}
	assert.Subset(t, s.computed, followed)
}

func TestEveryRowIsWholeAndRecognised(t *testing.T) {
	for name, worded := range compiled() {
		assert.Empty(t, strings.Join(flawed(worded), "\n"), "in the table %q", name)
	}
}

func TestEveryCodeAndEventHasBothLanguages(t *testing.T) {
	s := service(t)
	assert.Empty(t, uncoded(s))
	assert.Len(t, s.codes, len(codes))
	assert.Empty(t, unworded(s.whats, compiled()["event"]))
	for what := range events {
		assert.True(t, slices.ContainsFunc(s.whats, func(f found) bool { return f.text == what }), "no history line is named %s", what)
	}
}

func planted(t *testing.T, pkg, declarations string) *source {
	t.Helper()
	s, err := read(fstest.MapFS{"internal/" + pkg + "/new.go": {Data: []byte("package " + pkg + "\n" + declarations)}})
	require.NoError(t, err)
	return s
}

func TestANewMessageWithoutARowIsCaught(t *testing.T) {
	for _, c := range []struct{ pkg, code, want string }{
		{"course", `var _ = fault.New(fault.NotFound, "no %d", 1)`, "no %d"},
		{"course", `const more = " more"; var _ = fault.Invalid("id", "no" + more)`, "no more"},
		{"course", `var _ = fault.Busy(pause, "wait")`, "wait"},
		{"payment", `var _ = "A sum of " + sum + " went astray."`, "A sum of %s went astray."},
		{"importer", `var _ = cells.Refuse(column, "odd cell")`, "odd cell"},
		{"importer", `func f() { w.refuse(row, column, "odd row") }`, "odd row"},
		{"auth", `var _ = refuse("is odd")`, "The token is odd."},
		{"httpapi", `func brokenRule() string { return "must be near " + param }`, "%s must be near %s."},
		{"wallet", `var _ = gateway.RefundReport{Reason: "frozen"}`, "frozen"},
	} {
		assert.Equal(t, []string{c.pkg + "/new.go: " + c.want}, unworded(planted(t, c.pkg, c.code).messages, compiled()["sentence"]))
	}
	assert.Len(t, unfollowed(planted(t, "course", `var _ = fault.New(fault.NotFound, pick())`)), 1)
}

func TestARewordedMessageIsCaught(t *testing.T) {
	worded := table{rows: []rows{{"No key has this name.": {}, "Kept.": {}}}}.compile()
	s := planted(t, "staffkey", `var _, _ = "No key has that name.", "Kept."`)
	assert.Equal(t, []string{"No key has this name."}, stale(s, worded))
}

func TestAFlawedRowIsCaught(t *testing.T) {
	for want, wrong := range map[string]rows{
		"No %s. lacks a language":                {"No %s.": {"None.", ""}},
		"No %s. is not translated":               {"No %s.": {"None.", "None."}},
		"No %s. has no argument 2":               {"No %s.": {"None.", "Tidak ada {2}."}},
		"No %s. has no table rol":                {"No %s.": {"No {1:rol}.", "Tidak ada."}},
		"No %s. is not in plain words":           {"No %s.": {"No learner_id.", "Tidak ada."}},
		"No %v. is taken for another row":        {"No %s.": {"None.", "Tidak ada."}, "No %v.": {"None.", "Tidak ada."}},
		"No %s%s does not match its own message": {"No %s%s": {"None.", "Tidak ada."}},
	} {
		assert.Equal(t, []string{want}, flawed(table{rows: []rows{wrong}}.compile()))
	}
}

func TestANewCodeOrEventWithoutWordsIsCaught(t *testing.T) {
	assert.Equal(t, []string{"frozen"}, uncoded(planted(t, "fault", `const Frozen Code = "frozen"`)))
	s := planted(t, "payment", `const Held history.Reason = "held"; func f() { p.History.Note(at, "frozen", ""); p.History.Note(at, pick(), "") }`)
	assert.Equal(t, []string{"payment/new.go: frozen", "payment/new.go: held", "payment/new.go: held_resolved"}, unworded(s.whats, compiled()["event"]))
	assert.Len(t, unfollowed(s), 1)
}
