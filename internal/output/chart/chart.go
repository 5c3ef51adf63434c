// Package chart draws small SVG charts whose text stays text. Any numbers can be
// drawn: those that are not finite leave a gap, and a log axis has a place for 0.
package chart

import (
	"iter"
	"math"
)

// A Chart is some series on one pair of axes.
type Chart struct {
	Title   string // for screen readers; a figure's caption belongs to its page
	Heading string // drawn above the chart; it may break after a semicolon
	X, Y    Axis
	Series  []Series
	Layout  Layout
}

// A Layout says how the axes relate.
type Layout int

// The layouts.
const (
	Free  Layout = iota // each axis fits its own numbers
	Plane               // a unit has the same length on both axes
	Map                 // a plane with no axes, as tall as it needs
	Rows                // each series is one named row, with its Y across the page
)

// An Axis describes a direction.
type Axis struct {
	Label string
	// Log asks for a log scale. The axis stays linear if a value is negative, or if
	// the values span less than a factor of ten.
	Log   bool
	Whole bool // ticks fall on whole numbers
}

// A Series is a run of points, drawn in one way.
type Series struct {
	Name      string // in the legend, unless empty
	X, Y      []float64
	Low, High []float64 // optional: a band round a Line, or else whiskers
	Labels    []string  // optional: text on each of the Dots
	Mark      Mark
	Color     string  // by default, the next of the palette
	Width     float64 // of a line, or the radius of dots; 0 for the usual
}

// A Mark is a way to draw a series.
type Mark int

// The marks.
const (
	Line   Mark = iota
	Dashed      // a line for reference
	Dots
	Joined // dots on a line
	Bars   // centred on X, which is evenly spaced on its axis
	Shape  // a filled polygon
	Stack  // the area from 0, on top of the stacks before it; Y holds until the next X
)

// Colors that readers with any common kind of color blindness can tell apart.
const (
	Blue   = "#0072b2"
	Red    = "#d55e00"
	Green  = "#009e73"
	Pink   = "#cc79a7"
	Orange = "#e69f00"
	Sky    = "#56b4e9"
	Violet = "#5f4690"
	Gray   = "#6b7280"
	Ink    = "#1f2937"
)

var palette = [...]string{Blue, Red, Green, Pink, Orange, Sky, Violet, Gray}

// Colors is the number of series that a chart can tell apart.
const Colors = len(palette)

// Add appends a point.
func (s *Series) Add(x, y float64) { s.X, s.Y = append(s.X, x), append(s.Y, y) }

// AddRange appends a point with its band.
func (s *Series) AddRange(x, y, low, high float64) {
	s.Add(x, y)
	s.Low, s.High = append(s.Low, low), append(s.High, high)
}

// Points yields the index of each point that can be drawn.
func (s *Series) Points() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range s.X {
			if s.has(i) && !yield(i) {
				return
			}
		}
	}
}

func (s *Series) has(i int) bool { return finite(s.X[i]) && finite(s.Y[i]) }

// HasRange reports whether point i has a band.
func (s *Series) HasRange(i int) bool { return s.Low != nil && finite(s.Low[i]) && finite(s.High[i]) }

// standing reports whether the series is drawn up from 0.
func (s *Series) standing() bool { return s.Mark == Bars || s.Mark == Stack }

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// Empty reports whether the chart has no point to draw.
func (c *Chart) Empty() bool {
	for _, s := range c.Series {
		for range s.Points() {
			return false
		}
	}
	return true
}

// extents returns what the two axes must cover.
func (c *Chart) extents() (x, y extent) {
	x, y = newExtent(), newExtent()
	var stacked []float64
	for _, s := range c.Series {
		if s.Mark == Stack && stacked == nil {
			stacked = make([]float64, len(s.X))
		}
		if s.standing() {
			y.add(0)
		}
		for i := range s.Points() {
			x.add(s.X[i])
			y.add(s.Y[i])
			if s.Mark == Stack {
				stacked[i] += s.Y[i]
				y.add(stacked[i])
			}
			if !s.HasRange(i) {
				continue
			}
			y.add(s.High[i])
			// An interval may reach down to 0 and beyond, and then runs off a log axis.
			if !c.Y.Log || s.Y[i] < 0 || s.Low[i] > s.Y[i]/10 {
				y.add(s.Low[i])
			}
		}
	}
	return x, y
}
