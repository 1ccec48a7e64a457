package reports_test

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"
	"slices"
	"testing"

	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/test/harness"
)

func TestChartsDrawTheirFigures(t *testing.T) {
	c := harness.Gym(t)
	for _, want := range []struct {
		args     args
		by, bars string
	}{
		{args{"by": "hour"}, "hour", "24"},
		{args{"by": "weekday"}, "weekday", "7"},
		{args{"by": "month", "startDate": "2027-01-15"}, "month", "3"},
		{args{"startDate": "2024-03-18"}, "week", "157"},
		{args{"startDate": "2020-01-01", "endDate": "2020-01-01"}, "day", "1"},
	} {
		r := c.Call("tilopay_sales_chart", want.args.With("currency", "CRC"))
		r.Is("by", want.by, "currencies.CRC.bars.#", want.bars, "left_out", "")
		var amounts []money.Amount
		var total money.Amount
		for _, bar := range r.Each("currencies.CRC.bars") {
			if bar.Get("count") == "0" {
				continue
			}
			amount, err := money.Parse(bar.Get("amount"))
			c.Check(err)
			amounts = append(amounts, amount)
			total += amount
		}
		r.Is("currencies.CRC.grossAmount", total.String())

		picture, err := png.Decode(bytes.NewReader(r.Image))
		c.Check(err)
		heights := barHeights(picture)
		harness.Equal(t, "the bars drawn by "+want.by, len(heights), len(amounts))
		for i, amount := range amounts {
			share := float64(amount) / float64(slices.Max(amounts))
			exact := share * float64(slices.Max(heights))
			if math.Abs(float64(heights[i])-exact) > 2 {
				t.Errorf("by %s, the bar of %s is %d pixels high, want %.0f", want.by, amount, heights[i], exact)
			}
		}
	}
}

// barHeights measures, from the left, each run of columns that hold a bar's colour.
func barHeights(picture image.Image) (heights []int) {
	fills := []color.Color{color.RGBA{0x6a, 0xa3, 0xd8, 0xff}, color.RGBA{0x17, 0x55, 0x94, 0xff}}
	previous := 0
	for x := range picture.Bounds().Dx() {
		height := 0
		for y := range picture.Bounds().Dy() {
			if slices.Contains(fills, color.RGBAModel.Convert(picture.At(x, y))) {
				height++
			}
		}
		if height > 0 && previous == 0 {
			heights = append(heights, height)
		}
		previous = height
	}
	return heights
}
