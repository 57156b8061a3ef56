package console

import (
	"fmt"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/sekali-dev/sekali/internal/console/wording"
	"github.com/sekali-dev/sekali/internal/history"
)

const (
	languageCookie = "sekali_language"
	languageLife   = 365 * 24 * time.Hour
)

var (
	languages = []wording.Language{wording.English, wording.Indonesian}
	matcher   = language.NewMatcher([]language.Tag{language.English, language.Indonesian})
)

// chooseLanguage goes by the switch, then by its last use, then by the browser.
func (v *visit) chooseLanguage() {
	switched := v.query("lang")
	_, choice := language.MatchStrings(matcher, switched, v.cookie(languageCookie), v.c.Request().Header.Get("Accept-Language"))
	if v.language = languages[choice]; switched == "" {
		return
	}
	v.setCookie(languageCookie, string(v.language), languageLife)
	// Links that are made from this URL must not undo a later switch.
	u := v.c.Request().URL
	query := u.Query()
	query.Del("lang")
	u.RawQuery = query.Encode()
}

// t says something in the visitor's language.
func (v *visit) t(english, indonesian string, args ...any) string {
	return wording.T(english, indonesian).In(v.language, args...)
}

// sentence says what a service has stored. What a person or a provider wrote stays as it is.
func (v *visit) sentence(stored string) string {
	said, _ := wording.Sentence(v.language, stored)
	return said
}

func (v *visit) number(n int64) string {
	return message.NewPrinter(language.Make(string(v.language))).Sprintf("%d", n)
}

var (
	months      = wording.T("January February March April May June July August September October November December", "Januari Februari Maret April Mei Juni Juli Agustus September Oktober November Desember")
	shortMonths = wording.T("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec", "Jan Feb Mar Apr Mei Jun Jul Agu Sep Okt Nov Des")
)

func (v *visit) month(t time.Time) string {
	t = t.In(v.Zone)
	return fmt.Sprintf("%s %d", strings.Fields(months.In(v.language))[t.Month()-1], t.Year())
}

func (v *visit) day(t time.Time) string {
	t = t.In(v.Zone)
	return fmt.Sprintf("%d %s", t.Day(), strings.Fields(shortMonths.In(v.language))[t.Month()-1])
}

func (v *visit) date(t time.Time) string { return fmt.Sprintf("%s %d", v.day(t), t.In(v.Zone).Year()) }

// when is a date and a time of day, in the business's zone.
func (v *visit) when(t time.Time) string {
	return v.date(t) + ", " + t.In(v.Zone).Format(v.t("15:04 MST", "15.04 MST"))
}

// isoDate is a day as a date field and the API take it.
func (v *visit) isoDate(t time.Time) string { return t.In(v.Zone).Format(time.DateOnly) }

// age is how long something has waited.
func (v *visit) age(since time.Time) string {
	switch waited := v.Now().Sub(since); {
	case waited < 2*time.Minute:
		return v.t("just now", "baru saja")
	case waited < 2*time.Hour:
		return v.t("%d minutes ago", "%d menit lalu", int(waited.Minutes()))
	case waited < 48*time.Hour:
		return v.t("%d hours ago", "%d jam lalu", int(waited.Hours()))
	default:
		return v.t("%d days ago", "%d hari lalu", int(waited.Hours()/24))
	}
}

func (v *visit) actor(id string) string {
	switch id {
	case history.System:
		return "Sekali"
	case history.Provider:
		return v.t("the provider", "penyedia")
	}
	return id
}
