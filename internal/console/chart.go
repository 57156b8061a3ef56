package console

import (
	"math"
	"time"

	"github.com/sekali-dev/sekali/internal/report"
)

// A chart's own units: each day is dayWidth wide, and the whole is chartHeight high.
const (
	dayWidth    = 10
	chartHeight = 100
)

// chart is the net sales of each day of a period, in one currency.
type chart struct {
	currency string
	bars     []bar
	// top and bottom are the ends of the scale, and zero is the height of its baseline.
	top, bottom int64
	zero        float64
}

type bar struct {
	day       time.Time
	cents     int64
	y, height float64
}

// chartOf has a bar for each day from first's, up to until, with or without sales.
func (v *visit) chartOf(totals report.Currency, first, until time.Time) chart {
	c, net := chart{currency: totals.Code}, map[string]int64{}
	for _, line := range totals.ByDay {
		net[line.Name] = line.NetCents()
		c.top, c.bottom = max(c.top, line.NetCents()), min(c.bottom, line.NetCents())
	}
	c.top = roundedUp(c.top)
	scale := chartHeight / float64(max(c.top-c.bottom, 1))
	c.zero = chartHeight + float64(c.bottom)*scale
	for day := first.In(v.Zone); day.Before(until); day = day.AddDate(0, 0, 1) {
		cents := net[v.isoDate(day)]
		c.bars = append(c.bars, bar{day, cents, c.zero - float64(max(cents, 0))*scale, math.Abs(float64(cents)) * scale})
	}
	return c
}

// roundedUp has one significant digit.
func roundedUp(cents int64) int64 {
	step := int64(1)
	for step*10 <= cents {
		step *= 10
	}
	return (cents + step - 1) / step * step
}
