package sheet_test

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/money"
	"github.com/sekali-dev/sekali/internal/sheet"
)

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func anyCents(random *rand.Rand) int64 {
	cents := random.Int64N(oneOf[int64](random, 1000, 100_000_000, money.MaxCents))
	return (cents - cents%oneOf[int64](random, 1, 100)) * oneOf[int64](random, 1, 1, -1)
}

func spellCents(random *rand.Rand, cents int64) string {
	marks := oneOf(random, [2]string{".", ","}, [2]string{",", "."}, [2]string{" ", ","}, [2]string{"", "."}, [2]string{"", ","})
	size := max(cents, -cents)
	text := strconv.FormatInt(size/100, 10)
	for i := len(text) - 3; i > 0; i -= 3 {
		text = text[:i] + marks[0] + text[i:]
	}
	if size%100 != 0 || random.IntN(2) == 0 {
		text += fmt.Sprintf("%s%02d", marks[1], size%100)
	}
	text = oneOf(random, "", "Rp", "Rp ", "IDR ") + text
	if cents < 0 {
		return oneOf(random, "-"+text, "("+text+")")
	}
	return text
}

func anyTime(random *rand.Rand) time.Time {
	return time.Date(2000, 1, 1, 0, 0, random.IntN(60*365*24*3600), 0, wib)
}

func TestTheTrueTimeIsAmongTheReadings(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 1000 {
		want := anyTime(random)
		layout := oneOf(random, "02/01/2006 15.04.05", "2-1-06 15:04:05", "1/2/2006 3:04:05 PM", "01.02.06 15:04:05")
		times, err := timesOf(want.Format(layout))
		require.NoError(t, err)
		require.Contains(t, times, want, layout)
		require.Equal(t, want.Day() <= 12 && want.Day() != int(want.Month()), len(times) == 2, want.Format(layout))
	}
}

// anyTable returns rows under a title, in any order of columns, and what reading them must give.
func anyTable(random *rand.Rand, workbook bool) (rows [][]string, want []string) {
	for range random.IntN(3) {
		rows = append(rows, oneOf(random, []string{""}, []string{"Laporan; \"April\", 2025"}, []string{"Amount", "1,5"}))
	}
	places := random.Perm(4)
	add := func(cells ...string) {
		row := make([]string, len(cells))
		for i, cell := range cells {
			row[places[i]] = cell
		}
		rows = append(rows, row)
	}
	add(oneOf(random, "Order ID", "order_id", " ORDER-ID "), oneOf(random, "amount", "AMOUNT"), "Time", "Note")
	for range 1 + random.IntN(8) {
		if random.IntN(4) == 0 {
			rows = append(rows, make([]string, oneOf(random, 1, 4)))
		}
		id, cents, at := fmt.Sprintf("%08d", random.IntN(1e6)), anyCents(random), anyTime(random)
		centsCell := spellCents(random, cents)
		timeCell := at.Format(oneOf(random, time.DateTime, time.RFC3339, "2 January 2006 15.04.05 MST", "Jan 2, 2006 3:04:05 PM"))
		if workbook && random.IntN(2) == 0 {
			centsCell = fmt.Sprintf("<c><v>%.17g</v></c>", float64(cents)/100)
			timeCell = fmt.Sprintf("<c><v>%.17g</v></c>", at.Sub(time.Date(1899, 12, 30, 0, 0, 0, 0, wib)).Hours()/24)
		}
		add(id, centsCell, timeCell, oneOf(random, "", "a,b;c\td", `5" é`, "two\nlines"))
		want = append(want, fmt.Sprintf("%d %s %d %s", len(rows), id, cents, at.Format(time.DateTime)))
	}
	return rows, want
}

func TestAnyCSVReadsBack(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 2))
		rows, want := anyTable(random, false)
		var text strings.Builder
		out := csv.NewWriter(&text)
		out.Comma = oneOf(random, ',', ';', '\t')
		require.NoError(t, out.WriteAll(rows))
		encoding := oneOf(random, unicode.UTF8, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM))
		file, err := encoding.NewEncoder().String(strings.ReplaceAll(text.String(), "\n", oneOf(random, "\n", "\r\n", "\r")))
		require.NoError(t, err)

		got, err := read(file)
		require.NoError(t, err, "seed %d", seed)
		require.Equal(t, want, got, "seed %d", seed)
		require.NoError(t, sheet.Read(iotest.OneByteReader(strings.NewReader(file)), columns, ignoreRow), "seed %d", seed)
	}
}

func TestAnyWorkbookReadsBack(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 3))
		rows, want := anyTable(random, true)
		var content, items string
		for _, row := range rows {
			for i, cell := range row {
				if !strings.HasPrefix(cell, "<") {
					row[i] = oneOf(random, "'"+cell, sharedXML(strings.Count(items, "<si>")))
					items += "<si><t>" + cell + "</t></si>"
				}
			}
			content += rowXML(row...)
		}
		got, err := read(partsOf(content).withStrings(items).zip(zip.Store))
		require.NoError(t, err, "seed %d", seed)
		require.Equal(t, want, got, "seed %d", seed)
	}
}

func TestStrayQuotesNeverLoseARowInSilence(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 4))
	for range 1000 {
		rows := strings.Repeat("A,1,,n\n", 4)
		for range 1 + random.IntN(2) {
			at := random.IntN(len(rows))
			rows = rows[:at] + `"` + rows[at:]
		}
		visits := 0
		err := sheet.Read(strings.NewReader("Order ID,Amount,Time,Note\n"+rows), columns, func(row sheet.Row) error {
			visits++
			_, err := row.Cents(amount)
			return err
		})
		require.True(t, err != nil || visits == 4, rows)
	}
}

// FuzzRead takes its input as a file, and as a sheet's XML, which a zip's checksum would shield.
func FuzzRead(f *testing.F) {
	f.Add([]byte("sep=;\r\nTitle\r\nOrder ID;Amount;Time\r\n\"0\n7\";-Rp1.250,50;3/4/25 2.30 PM WIB\r\n"))
	f.Add([]byte("Order ID,Amount,Time\nA,(250 000),2025-04-30T14:30:00.5+07:00\n"))
	f.Add([]byte(`<row r="3"><c r="A3" t="s"><v>0</v></c><c><v>1.5</v></c><c><v>45777.5</v></c></row>`))
	f.Add(bookOf(headerXML + rowXML("1", "1")))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, file := range [][]byte{data, partsOf(headerXML + string(data)).withStrings("<si><t>A</t></si>").zip(zip.Store)} {
			previous := 0
			err := sheet.Read(bytes.NewReader(file), columns, func(row sheet.Row) error {
				require.Greater(t, row.Number, previous)
				previous = row.Number
				for column := range columns {
					cents, _ := row.Cents(column)
					require.LessOrEqual(t, max(cents, -cents), int64(money.MaxCents))
					times, err := row.Times(column, wib)
					require.LessOrEqual(t, len(times), 2)
					require.Equal(t, row.Text(column) == "", err == nil && len(times) == 0)
				}
				return nil
			})
			if err != nil {
				require.Contains(t, []fault.Code{fault.ValidationFailed, fault.BodyTooLarge}, fault.CodeOf(err), err)
			}
		}
	})
}
