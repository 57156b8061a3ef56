package sheet_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"strconv"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/sheet"
)

func BenchmarkReadCSV(b *testing.B) {
	var file bytes.Buffer
	file.WriteString("Date & time,Order ID,Channel,Transaction type,Amount,Transaction status,Transaction ID,Time,Customer e-mail,Note\n")
	for i := range sheet.MaxRows {
		fmt.Fprintf(&file, "2025-04-30 14:30:00,order-%[1]d,QRIS,Payment,250000.00,settlement,%018[1]d,2025-04-30 14:30:00,u%[1]d@example.com,\n", i)
	}
	benchmarkRead(b, file.Bytes())
}

// BenchmarkReadXLSX reads a statement as Excel saves it, which fills the unzipped limit.
func BenchmarkReadXLSX(b *testing.B) {
	var rows, items strings.Builder
	rows.WriteString(rowXML("'Order ID", "'Amount", "'Time", "'Date & time", "'Transaction ID", "'E-mail", "'Status", "'Channel", "'Type"))
	for i := 0; rows.Len()+items.Len() < sheet.MaxBytes-1<<20; i++ {
		fmt.Fprintf(&items, "<si><t>%s</t></si><si><t>%s</t></si><si><t>u%d@example.com</t></si>", uuid.New(), uuid.New(), i)
		fmt.Fprintf(&rows, `<row r="%d" spans="1:9">`, i+2)
		for column, value := range []any{3 * i, 250000.0, 45777.604166666664, 45777.604166666664, 3*i + 1, 3*i + 2, 2, 2, 2} {
			kind := ""
			if _, shared := value.(int); shared {
				kind = ` t="s"`
			}
			fmt.Fprintf(&rows, `<c r="%c%d"%s><v>%v</v></c>`, 'A'+column, i+2, kind, value)
		}
		rows.WriteString("</row>")
	}
	benchmarkRead(b, partsOf(rows.String()).withStrings(items.String()).zip(zip.Deflate))
}

// benchmarkRead reads from the disk, so that the sample is no part of the peak
// memory, which it reports on Linux.
func benchmarkRead(b *testing.B, sample []byte) {
	name := filepath.Join(b.TempDir(), "sample")
	require.NoError(b, os.WriteFile(name, sample, 0o600))
	file, err := os.Open(name)
	require.NoError(b, err)
	defer func() { _ = file.Close() }()
	debug.FreeOSMemory()
	noPeak := os.WriteFile("/proc/self/clear_refs", []byte("5"), 0) // 5 resets the peak.

	rows := 0
	for b.Loop() {
		rows = 0
		_, err := file.Seek(0, io.SeekStart)
		require.NoError(b, err)
		require.NoError(b, sheet.Read(file, columns, func(row sheet.Row) error {
			rows++
			_ = row.Text(order)
			if _, err := row.Cents(amount); err != nil {
				return err
			}
			_, err := row.Times(paidAt, wib)
			return err
		}))
	}
	b.ReportMetric(float64(rows), "rows")
	status, _ := os.ReadFile("/proc/self/status")
	if peak := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status); noPeak == nil && peak != nil {
		kilobytes, _ := strconv.Atoi(string(peak[1]))
		b.ReportMetric(float64(kilobytes)/1024, "peak-MB")
	}
}
