package bench

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"
)

// printComparisons writes a Markdown table, ready for the docs.
func (r *run) printComparisons(results []comparison) {
	var out strings.Builder
	fmt.Fprintf(&out, "%d cores, %s, %s/%s; medians of %d turns of %s.\n\n", runtime.NumCPU(), runtime.Version(), runtime.GOOS, runtime.GOARCH, r.Rounds, r.Turn)
	out.WriteString("| Work | Side | Requests/s | Range | p50 | p99 | Peak memory | CPU µs a request: mongod | Server | Clients | Ratio | Bar |\n|---|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|---|\n")
	for _, c := range results {
		title, ratio, bar := c.title, fmt.Sprintf("**%.2f**", c.ratio()), c.judge()
		for _, m := range c.sides {
			fmt.Fprintf(&out, "| %s | %s | %.0f | %.0f–%.0f | %s | %s | %s | %s | %s | %s |\n",
				title, m.label, quantile(m.rates, 0.5), slices.Min(m.rates), slices.Max(m.rates),
				milliseconds(quantile(m.latencies, 0.5)), milliseconds(quantile(m.latencies, 0.99)), megabytes(m.peakBytes), m.cpuColumns(), ratio, bar)
			title, ratio, bar = "", "", ""
		}
	}
	_, _ = fmt.Fprint(r.Out, out.String())
}

func (m measured) cpuColumns() string {
	columns := make([]string, len(m.cpu))
	for i, spent := range m.cpu {
		if columns[i] = "unknown"; spent > 0 {
			columns[i] = fmt.Sprint(spent.Microseconds() / int64(len(m.latencies)))
		}
	}
	return strings.Join(columns, " | ")
}

func (c comparison) judge() string {
	if c.bar == 0 {
		return "none"
	}
	return fmt.Sprintf("at least %g: %s", c.bar, verdict(c.ratio() >= c.bar))
}

func verdict(met bool) string {
	if met {
		return "met"
	}
	return "MISSED"
}

func milliseconds(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }

func megabytes(bytes int64) string {
	if bytes == 0 {
		return "unknown"
	}
	return fmt.Sprint(bytes>>20, " MB")
}

// writeChart draws the median rates of the comparisons with the naive design.
func writeChart(path string, results []comparison) error {
	const top, rowHeight, left, longest = 44, 52, 240, 380
	results = slices.DeleteFunc(slices.Clone(results), func(c comparison) bool { return !c.baseline.naive })
	var fastest float64
	for _, c := range results {
		fastest = max(fastest, quantile(c.sides[0].rates, 0.5), quantile(c.sides[1].rates, 0.5))
	}
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="740" height="%d" font-family="sans-serif" font-size="13">
<rect width="100%%" height="100%%" fill="white"/>
<text x="12" y="26" font-weight="bold">Requests per second</text>
`, top+rowHeight*len(results))
	for row, c := range results {
		y := top + row*rowHeight
		fmt.Fprintf(&svg, "<text x=\"12\" y=\"%d\">%s</text>\n", y+23, c.title)
		for i, colour := range []string{"#0f766e", "#a8a29e"} {
			rate := quantile(c.sides[i].rates, 0.5)
			width := longest * rate / fastest
			fmt.Fprintf(&svg, "<rect x=\"%d\" y=\"%d\" width=\"%.0f\" height=\"17\" fill=\"%s\"/><text x=\"%.0f\" y=\"%d\">%s %.0f</text>\n",
				left, y+i*19, width, colour, left+width+6, y+i*19+13, c.sides[i].label, rate)
		}
	}
	return os.WriteFile(path, []byte(svg.String()+"</svg>\n"), 0o644)
}
