package chart

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// A canvas collects SVG elements.
type canvas struct{ bytes.Buffer }

func (c *canvas) printf(format string, args ...any) { fmt.Fprintf(c, format, args...) }

// escape is the one way in which a caller's text reaches the picture.
func (c *canvas) escape(text string) {
	_ = xml.EscapeText(c, []byte(text)) // a Buffer cannot fail
}

func (c *canvas) text(x, y float64, attributes, text string) {
	c.printf(`<text x="%.1f" y="%.1f"%s>`, x, y, attributes)
	c.escape(text)
	c.WriteString("</text>\n")
}

func (c *canvas) tick(x, y float64, anchor string, t tick) {
	c.printf(`<text x="%.1f" y="%.1f" text-anchor="%s" fill="#4b5563">%s`, x, y, anchor, t.text)
	if t.exponent != "" {
		c.printf(`<tspan dy="-5" font-size="9.5">%s</tspan>`, t.exponent)
	}
	c.WriteString("</text>\n")
}

func (c *canvas) stroke(p *path, color string, width float64, attributes string) {
	if len(p.data) > 0 {
		c.printf(`<path d="%s" fill="none" stroke="%s" stroke-width="%.3g"%s/>`+"\n", p.data, color, width, attributes)
	}
}

func (c *canvas) fill(p *path, color string, opacity float64) {
	if len(p.data) > 0 {
		c.printf(`<path d="%sz" fill="%s" fill-opacity="%g"/>`+"\n", p.data, color, opacity)
	}
}

// A path is the outline of an SVG element, in tenths of a pixel.
type path struct {
	data []byte
	x, y float64
}

func (p *path) move(x, y float64) *path {
	p.x, p.y = math.Round(10*x), math.Round(10*y)
	return p.append('M', p.x, p.y)
}

// line goes on to a point, unless that is too near to see.
func (p *path) line(x, y float64) *path {
	dx, dy := math.Round(10*x)-p.x, math.Round(10*y)-p.y
	if math.Abs(dx)+math.Abs(dy) < 4 {
		return p
	}
	p.x, p.y = p.x+dx, p.y+dy
	return p.append('l', dx, dy)
}

// dot adds a line of no length, which its round caps make a disc.
func (p *path) dot(x, y float64) *path { return p.move(x, y).append('l', 0, 0) }

func (p *path) box(left, top, right, bottom float64) *path {
	return p.move(left, top).line(right, top).line(right, bottom).line(left, bottom)
}

func (p *path) append(command byte, x, y float64) *path {
	p.data = strconv.AppendFloat(append(p.data, command), x/10+0, 'f', -1, 64)
	p.data = strconv.AppendFloat(append(p.data, ' '), y/10+0, 'f', -1, 64)
	return p
}

// textWidth estimates the length of a text in the chart's font.
func textWidth(text string) float64 {
	ems := 0.0
	for _, r := range text {
		switch {
		case strings.ContainsRune(" .,:;'()[]fijlrt", r):
			ems += 0.31
		case r >= '\u2e80': // ideographs and pictures
			ems++
		case unicode.IsUpper(r) || r == 'm' || r == 'w':
			ems += 0.78
		default:
			ems += 0.57
		}
	}
	return ems * fontSize
}

// fit cuts the middle out of a text that is too wide, since names often differ only
// at their ends.
func fit(text string, width float64) string {
	if textWidth(text) <= width {
		return text
	}
	runes := []rune(text)
	for keep := min(len(runes)/2, 64); keep > 0; keep-- {
		if short := string(runes[:keep]) + "…" + string(runes[len(runes)-keep:]); textWidth(short) <= width {
			return short
		}
	}
	return "…"
}
