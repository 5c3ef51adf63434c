package figure

import (
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/output/chart"
)

// marker returns a series of one dot.
func marker(name, color string, radius, x, y float64) chart.Series {
	return chart.Series{Name: name, X: []float64{x}, Y: []float64{y}, Mark: chart.Dots, Color: color, Width: radius}
}

// addSegment adds a line that is not joined to the next.
func addSegment(s *chart.Series, x0, y0, x1, y1 float64) {
	s.X, s.Y = append(s.X, x0, x1, math.NaN()), append(s.Y, y0, y1, math.NaN())
}

// histogram counts values in equal bins, and names each by its centre.
// Whole numbers get bins of whole numbers.
func histogram(values []float64, whole bool) chart.Series {
	const bins = 40
	s := chart.Series{Mark: chart.Bars}
	values = slices.DeleteFunc(slices.Clone(values), func(x float64) bool { return !(math.Abs(x) < 1e300) })
	if len(values) == 0 {
		return s
	}
	least, most := slices.Min(values), slices.Max(values)
	width, shift := (most-least)/bins, 0.0
	if whole {
		width, shift = math.Ceil((most-least+1)/bins), 0.5
	}
	if width <= 1e-9*math.Abs(most) || width < 1e-300 {
		s.Add(least, float64(len(values)))
		return s
	}
	for k := range min(int((most-least)/width)+1, bins) {
		s.Add(least+(float64(k)+0.5)*width-shift, 0)
	}
	for _, x := range values {
		s.Y[min(int((x-least)/width), len(s.Y)-1)]++
	}
	return s
}

// amounts draws a named bar for each value or, if they are many, their histogram.
func amounts(name, title, label, things string, values []float64, names func(i int) string) Figure {
	const mostBars = 12
	f := Figure{Name: name, Chart: chart.Chart{Title: title, Y: chart.Axis{Label: label}, Layout: chart.Rows}}
	if len(values) > mostBars {
		f.Caption = "How many " + things + " have each " + label + "."
		f.X, f.Y, f.Layout = f.Y, chart.Axis{Label: things, Whole: true}, chart.Free
		f.Series = []chart.Series{histogram(values, false)}
		return f
	}
	for i, value := range values {
		f.Series = append(f.Series, chart.Series{Name: names(i), X: []float64{float64(i)}, Y: []float64{value}, Mark: chart.Bars, Color: chart.Blue})
	}
	return f
}
