package chart

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// Sizes in pixels. The type is legible at the width of a phone, or of a journal's column.
const (
	width      = 440.0
	height     = 320.0
	margin     = 8.0
	fontSize   = 12.5
	lineHeight = 18.0
	rowHeight  = 36.0
	axisHeight = 42.0 // of the ticks and the label below the plot
)

const middle = ` text-anchor="middle"`

// A drawing is a chart on its way to a canvas.
type drawing struct {
	Chart
	canvas
	x, y        *scale
	top, bottom float64   // of the plot
	stacked     []float64 // the height of the stacks so far
}

// SVG returns the chart as an svg element, which can be a file or part of a page.
func (c *Chart) SVG() []byte {
	d := &drawing{Chart: *c, top: margin}
	d.assignColors()
	d.heading()
	if d.Layout == Rows {
		d.rows()
	} else {
		d.legend()
		d.frame()
		for k := range d.Series {
			d.mark(&d.Series[k])
		}
	}

	total := math.Ceil(d.bottom + axisHeight)
	if d.Layout == Map {
		total = math.Ceil(d.bottom + margin)
	}
	var out canvas
	out.printf(`<svg xmlns="http://www.w3.org/2000/svg" width="%g" height="%g" viewBox="0 0 %[1]g %[2]g" role="img"`, width, total)
	out.printf(` font-family="Helvetica, Arial, sans-serif" font-size="%g" fill="%s" stroke-linejoin="round" stroke-linecap="round">`, fontSize, Ink)
	out.WriteString("\n<title>")
	out.escape(d.Title)
	out.printf("</title>\n<rect width=\"%g\" height=\"%g\" fill=\"#fff\"/>\n%s</svg>\n", width, total, d.Bytes())
	return out.Bytes()
}

func (d *drawing) assignColors() {
	d.Series = slices.Clone(d.Series)
	next := 0
	for k := range d.Series {
		if s := &d.Series[k]; s.Color == "" {
			s.Color = palette[next%Colors]
			next++
		}
	}
}

func (d *drawing) heading() {
	const room = 0.9 * width // since bold type is wider
	for parts := strings.SplitAfter(d.Heading, "; "); len(parts) > 0 && parts[0] != ""; {
		line := parts[0]
		for parts = parts[1:]; len(parts) > 0 && textWidth(line+parts[0]) <= room; parts = parts[1:] {
			line += parts[0]
		}
		d.text(margin, d.top+fontSize, ` font-weight="bold"`, fit(line, room))
		d.top += lineHeight
	}
}

// legend sets the series' names above the plot, where they hide nothing.
func (d *drawing) legend() {
	const swatch, gap = 21.0, 13.0
	x := width
	for _, s := range d.Series {
		if s.Name == "" {
			continue
		}
		name := fit(s.Name, width-2*margin-swatch)
		if x+swatch+textWidth(name) > width-margin {
			x, d.top = margin, d.top+lineHeight
		}
		d.swatch(&s, x+2, d.top-lineHeight/2)
		d.text(x+swatch, d.top-lineHeight/2+4, "", name)
		x += swatch + textWidth(name) + gap
	}
	d.top += 6
}

// frame chooses the scales and draws the axes.
func (d *drawing) frame() {
	xs, ys := d.extents()
	d.x, d.y = newScale(d.X, xs, d.spareAcross()), newScale(d.Y, ys, 0.04)
	if !d.y.log && ys.least == 0 && slices.ContainsFunc(d.Series, func(s Series) bool { return s.standing() }) {
		d.y.lo = 0
	}
	d.bottom = max(height-axisHeight, d.top+190)
	left, right := margin, width-margin
	if d.Layout == Map {
		d.bottom = d.top + min(max((right-left)*((d.y.hi-d.y.lo)/(d.x.hi-d.x.lo)), 200), 520)
	} else {
		widest := 28.0
		for _, t := range d.y.ticks() {
			widest = max(widest, t.width())
		}
		left, right = margin+lineHeight+widest+4, right-10
	}
	d.x.from, d.x.to, d.y.from, d.y.to = left, right, d.bottom, d.top
	if d.Layout != Free {
		ratio := min(max(d.x.density()/d.y.density(), 1/huge), huge)
		d.x.widen(max(ratio, 1))
		d.y.widen(max(1/ratio, 1))
	}
	if d.Layout != Map {
		d.axisUp()
		d.axisAcross(d.X.Label)
	}
}

// spareAcross returns the share of the horizontal axis to leave free at each end.
func (d *drawing) spareAcross() float64 {
	spare := 0.0
	for _, s := range d.Series {
		switch s.Mark {
		case Bars:
			spare = max(spare, 0.7/float64(max(len(s.X)-1, 1)))
		case Dots, Joined, Shape:
			spare = max(spare, 0.04)
		}
	}
	return spare
}

const gridColor, axisColor = "#e8eaee", "#8b929e"

func (d *drawing) axisUp() {
	var grid path
	for _, t := range d.y.ticks() {
		y := d.y.at(t.value)
		grid.move(d.x.from, y).line(d.x.to, y)
		d.tick(d.x.from-6, y+4, "end", t)
	}
	d.stroke(&grid, gridColor, 1, "")
	d.stroke(new(path).move(d.x.from, d.top).line(d.x.from, d.bottom), axisColor, 1, "")
	d.text(-(d.top+d.bottom)/2, margin+9, middle+` transform="rotate(-90)"`, fit(d.Y.Label, d.bottom-d.top+40))
}

func (d *drawing) axisAcross(label string) {
	var grid, axis path
	axis.move(d.x.from, d.bottom).line(d.x.to, d.bottom)
	free := 0.0 // where the last label ended
	for _, t := range d.x.ticks() {
		x, half := d.x.at(t.value), t.width()/2
		grid.move(x, d.top).line(x, d.bottom)
		axis.move(x, d.bottom).line(x, d.bottom+4)
		if x-half >= free && x+half <= width {
			d.tick(x, d.bottom+18, "middle", t)
			free = x + half + 5
		}
	}
	d.stroke(&grid, gridColor, 1, "")
	d.stroke(&axis, axisColor, 1, "")
	d.text((d.x.from+d.x.to)/2, d.bottom+axisHeight-6, middle, fit(label, d.x.to-d.x.from))
}

// rows draws each series in a row of its own, under its name and value.
func (d *drawing) rows() {
	_, values := d.extents()
	d.x = newScale(d.Y, values, 0.05)
	d.x.from, d.x.to = margin, width-margin
	d.bottom = d.top + rowHeight*float64(len(d.Series)) + 4
	size := max(-values.least, values.most) // by which all values take one notation
	if values.leastPositive < 1e-3 {
		size = values.leastPositive
	}
	var stripes path
	for k := 0; k < len(d.Series); k += 2 {
		stripes.box(0, d.top+rowHeight*float64(k), width, d.top+rowHeight*float64(k+1))
	}
	d.fill(&stripes, gridColor, 0.45)
	d.axisAcross(d.Y.Label)
	for k, s := range d.Series {
		y := d.top + rowHeight*float64(k) + 26
		d.text(margin, y-11, "", fit(s.Name, width-2*margin-80))
		for i := range s.Points() {
			x := d.x.at(s.Y[i])
			value, _ := strconv.ParseFloat(strconv.FormatFloat(min(max(s.Y[i], -huge), huge), 'g', 3, 64), 64)
			d.tick(width-margin, y-11, "end", written(value, size))
			if s.Mark == Bars {
				d.fill(new(path).box(d.x.at(0), y-6, x, y+6), s.Color, 0.85)
				continue
			}
			if s.HasRange(i) {
				d.stroke(new(path).move(d.x.at(s.Low[i]), y).line(d.x.at(s.High[i]), y), s.Color, 2, "")
			}
			d.stroke(new(path).dot(x, y), s.Color, 7, "")
		}
	}
}
