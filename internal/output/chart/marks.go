package chart

import (
	"cmp"
	"math"
	"slices"
)

const (
	dashes      = ` stroke-dasharray="4 4"`
	lineWidth   = 1.6
	dotRadius   = 3
	bandOpacity = 0.18
	areaOpacity = 0.8
)

func (d *drawing) mark(s *Series) {
	switch s.Mark {
	case Line:
		d.band(s)
		d.stroke(d.trace(s), s.Color, cmp.Or(s.Width, lineWidth), "")
		if len(s.X) == 1 {
			d.dots(s)
		}
	case Dashed:
		d.stroke(d.trace(s), s.Color, cmp.Or(s.Width, 1.2), dashes)
	case Joined:
		d.stroke(d.trace(s), s.Color, lineWidth, "")
		d.dots(s)
	case Dots:
		d.dots(s)
	case Bars:
		d.bars(s)
	case Shape:
		outline := d.trace(s)
		d.fill(outline, s.Color, bandOpacity)
		d.stroke(outline, s.Color, 1.2, "")
	case Stack:
		d.stack(s)
	}
}

// swatch draws a series' sample for the legend.
func (d *drawing) swatch(s *Series, x, y float64) {
	const length = 14
	line, box := new(path).move(x, y).line(x+length, y), new(path).box(x, y-5, x+length, y+5)
	switch s.Mark {
	case Line, Joined:
		d.stroke(line, s.Color, 2.4, "")
	case Dashed:
		d.stroke(line, s.Color, 1.2, dashes)
	case Dots:
		d.stroke(new(path).dot(x+length/2, y), s.Color, 7, "")
	case Shape:
		d.fill(box, s.Color, 2*bandOpacity)
	case Bars, Stack:
		d.fill(box, s.Color, areaOpacity)
	}
}

// trace joins a series' points, with a break at each that is missing.
func (d *drawing) trace(s *Series) *path {
	var p path
	for i := range s.Points() {
		if x, y := d.x.at(s.X[i]), d.y.at(s.Y[i]); i > 0 && s.has(i-1) {
			p.line(x, y)
		} else {
			p.move(x, y)
		}
	}
	return &p
}

func (d *drawing) band(s *Series) {
	ranged := slices.DeleteFunc(slices.Collect(s.Points()), func(i int) bool { return !s.HasRange(i) })
	if len(ranged) == 0 {
		return
	}
	p := new(path).move(d.x.at(s.X[ranged[0]]), d.y.at(s.Low[ranged[0]]))
	for _, i := range ranged {
		p.line(d.x.at(s.X[i]), d.y.at(s.High[i]))
	}
	for _, i := range slices.Backward(ranged) {
		p.line(d.x.at(s.X[i]), d.y.at(s.Low[i]))
	}
	d.fill(p, s.Color, bandOpacity)
}

func (d *drawing) dots(s *Series) {
	var dots, whiskers path
	for i := range s.Points() {
		x := d.x.at(s.X[i])
		dots.dot(x, d.y.at(s.Y[i]))
		if s.HasRange(i) {
			whiskers.move(x, d.y.at(s.Low[i])).line(x, d.y.at(s.High[i]))
		}
	}
	radius := cmp.Or(s.Width, dotRadius)
	d.stroke(&whiskers, s.Color, min(radius/2, lineWidth), "")
	d.stroke(&dots, s.Color, 2*radius, "")
	for i := range s.Points() {
		if s.Labels != nil {
			d.text(d.x.at(s.X[i]), d.y.at(s.Y[i])+3.5, middle+` font-size="10" fill="#fff"`, s.Labels[i])
		}
	}
}

func (d *drawing) bars(s *Series) {
	half := 24.0
	if n := len(s.X); n > 1 && s.has(0) && s.has(n-1) {
		half = min(half, 0.44*math.Abs(d.x.at(s.X[n-1])-d.x.at(s.X[0]))/float64(n-1))
	}
	var p path
	for i := range s.Points() {
		if x, base := d.x.at(s.X[i]), d.y.at(0); s.Y[i] > 0 {
			p.box(x-half, min(d.y.at(s.Y[i]), base-1), x+half, base) // a rare value still shows
		}
	}
	d.fill(&p, s.Color, areaOpacity)
}

// stack takes every stacked series of a chart to have the same X.
func (d *drawing) stack(s *Series) {
	if d.stacked == nil {
		d.stacked = make([]float64, len(s.X))
	}
	var p path
	for i := 0; i < len(s.X); {
		first, base := i, d.stacked[i]
		for ; i < len(s.X) && (i == first || d.stacked[i] == base && s.Y[i] == s.Y[first]); i++ {
			d.stacked[i] += s.Y[i]
		}
		right := d.x.to
		if i < len(s.X) && s.has(i) {
			right = d.x.at(s.X[i])
		}
		if s.has(first) && s.Y[first] > 0 && finite(base+s.Y[first]) {
			p.box(d.x.at(s.X[first]), d.y.at(base+s.Y[first]), right, d.y.at(base))
		}
	}
	d.fill(&p, s.Color, areaOpacity)
}
