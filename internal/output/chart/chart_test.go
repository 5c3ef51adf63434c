package chart

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tatonne/tatonne/internal/system/testenv"
)

// parse returns the texts of a picture, and fails unless it is well formed, has only
// the elements that charts draw, and keeps every path inside itself.
func parse(t rapid.TB, svg []byte) (texts []string) {
	t.Helper()
	decoder, tall := xml.NewDecoder(bytes.NewReader(svg)), 0.0
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return texts
		} else if err != nil {
			t.Fatalf("%v in\n%s", err, svg)
		}
		switch token := token.(type) {
		case xml.CharData:
			texts = append(texts, string(token))
		case xml.StartElement:
			if !slices.Contains([]string{"svg", "title", "rect", "path", "text", "tspan"}, token.Name.Local) {
				t.Fatalf("element %s in\n%s", token.Name.Local, svg)
			}
			for _, a := range token.Attr {
				switch {
				case strings.Contains(a.Value, "NaN") || strings.Contains(a.Value, "Inf"):
					t.Fatalf("%s=%q", a.Name.Local, a.Value)
				case a.Name.Local == "height":
					tall, _ = strconv.ParseFloat(a.Value, 64)
				case a.Name.Local == "d":
					checkInside(t, a.Value, tall)
				}
			}
		}
	}
}

func checkInside(t rapid.TB, d string, tall float64) {
	t.Helper()
	var x, y float64
	words := strings.Fields(strings.NewReplacer("M", " M ", "l", " l ", "z", "").Replace(d))
	for step := range slices.Chunk(words, 3) {
		if step[0] == "M" {
			x, y = 0, 0
		}
		dx, _ := strconv.ParseFloat(step[1], 64)
		dy, _ := strconv.ParseFloat(step[2], 64)
		if x, y = x+dx, y+dy; x < -25 || x > width+25 || y < 0 || y > tall {
			t.Fatalf("the path %s reaches (%v, %v)", d, x, y)
		}
	}
}

func TestAnyNumbersAndTextsCanBeDrawn(t *testing.T) {
	number := rapid.OneOf(rapid.Float64(), rapid.Float64Range(-3, 3), rapid.SampledFrom([]float64{
		0, 1, 1 + 1e-15, math.NaN(), math.Inf(1), math.Inf(-1), math.MaxFloat64, -math.MaxFloat64, math.SmallestNonzeroFloat64, 1e-299,
	}))
	text := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"<script>", "]]>&\x00\xff", strings.Repeat("wide ", 99)}))
	axis := rapid.Custom(func(t *rapid.T) Axis {
		return Axis{text.Draw(t, "label"), rapid.Bool().Draw(t, "log"), rapid.Bool().Draw(t, "whole")}
	})
	testenv.Property(t, func(t *rapid.T) {
		c := Chart{
			Title: text.Draw(t, "title"), Heading: text.Draw(t, "heading"), X: axis.Draw(t, "x"), Y: axis.Draw(t, "y"),
			Layout: Layout(rapid.IntRange(0, int(Rows)).Draw(t, "layout")),
		}
		points := rapid.IntRange(0, 4).Draw(t, "points")
		numbers := rapid.SliceOfN(number, points, points)
		for range rapid.IntRange(0, 3).Draw(t, "series") {
			c.Series = append(c.Series, Series{
				Name: text.Draw(t, "name"), Mark: Mark(rapid.IntRange(0, int(Stack)).Draw(t, "mark")),
				X: numbers.Draw(t, "x"), Y: numbers.Draw(t, "y"), Low: numbers.Draw(t, "low"), High: numbers.Draw(t, "high"),
			})
		}
		parse(t, c.SVG())
	})
}

func TestMarkupStaysText(t *testing.T) {
	const name = `<script>"&`
	c := Chart{Title: name, Heading: name, X: Axis{Label: name}, Y: Axis{Label: name}, Series: []Series{
		{Name: name, X: []float64{1}, Y: []float64{1}, Labels: []string{name}, Mark: Dots},
	}}
	if got := strings.Count(strings.Join(parse(t, c.SVG()), "|"), name); got != 6 {
		t.Errorf("the name is there as text %d times, want 6", got)
	}
}

func TestTicks(t *testing.T) {
	for _, c := range []struct {
		axis   Axis
		values []float64
		want   string
	}{
		{Axis{}, []float64{0, 0.6}, "0 0.1 0.2 0.3 0.4 0.5 0.6"},
		{Axis{}, []float64{-1e6, 2e6}, "−1×10^6 −5×10^5 0 5×10^5 10^6 1.5×10^6 2×10^6"},
		{Axis{Whole: true}, []float64{0, 2}, "0 1 2"},
		{Axis{}, []float64{0, 0}, "0 0.2 0.4 0.6 0.8 1"},
		{Axis{Log: true}, []float64{1, 20}, "1 2 5 10 20"},
		{Axis{Log: true}, []float64{0, 1, 1000}, "0 1 10 100 1000"},
		{Axis{Log: true}, []float64{1e-15, 1}, "10^−15 10^−12 10^−9 10^−6 10^−3 1"},
		{Axis{Log: true}, []float64{-10, 1e-3, 20}, "−10 −5 0 5 10 15 20"}, // a negative value must show
	} {
		e := newExtent()
		for _, x := range c.values {
			e.add(x)
		}
		var got []string
		for _, tick := range newScale(c.axis, e, 0).ticks() {
			got = append(got, strings.TrimSuffix(tick.text+"^"+tick.exponent, "^"))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%+v over %v: %q, want %q", c.axis, c.values, got, c.want)
		}
	}
}

func TestALogScalePutsZeroBelowAllElse(t *testing.T) {
	s := newScale(Axis{Log: true}, extent{0, 100, 1}, 0)
	s.from, s.to = 0, 1
	if zero, one, ten := s.at(0), s.at(1), s.at(10); zero != 0 || one <= 0 || math.Abs(ten-(one+1)/2) > 1e-12 {
		t.Errorf("0, 1 and 10 are at %v, %v and %v", zero, one, ten)
	}
}
