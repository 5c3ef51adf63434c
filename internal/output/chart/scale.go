package chart

import (
	"math"
	"strconv"
	"strings"
)

// huge bounds what a scale holds, so that its arithmetic cannot overflow.
const huge = 1e300

// An extent is the range of some numbers.
type extent struct{ least, most, leastPositive float64 }

func newExtent() extent { return extent{huge, -huge, huge} }

func (e *extent) add(x float64) {
	x = min(max(x, -huge), huge)
	e.least, e.most = min(e.least, x), max(e.most, x)
	if x > 0 {
		e.leastPositive = min(e.leastPositive, x)
	}
}

// A scale maps numbers to positions along an axis.
type scale struct {
	log, whole bool
	lo, hi     float64 // the numbers at the ends, or their logarithms
	zero       float64 // on a log scale, what stands in for the logarithm of 0
	hasZero    bool
	from, to   float64 // the positions of the ends
}

// newScale covers e, with a share of its length to spare at each end.
func newScale(a Axis, e extent, spare float64) *scale {
	s := &scale{whole: a.Whole, lo: e.least, hi: e.most}
	switch size := max(math.Abs(s.lo), math.Abs(s.hi)); {
	case a.Log && e.least >= 0 && e.most >= 10*e.leastPositive:
		s.log, s.hasZero = true, e.least == 0
		s.lo, s.hi = math.Log10(max(e.leastPositive, 1/huge)), math.Log10(max(e.most, 10/huge))
		s.zero = math.Inf(-1)
		if s.hasZero {
			s.lo -= max(math.Log10(2), (s.hi-s.lo)/14)
			s.zero = s.lo
		}
	case s.lo > s.hi || size < 1/huge:
		s.lo, s.hi = 0, 1
	case s.hi-s.lo <= 1e-7*size:
		s.lo, s.hi = s.lo-size/2, s.hi+size/2
	}
	s.widen(1 + 2*spare)
	return s
}

// widen multiplies the range that the scale covers.
func (s *scale) widen(factor float64) {
	more := min((s.hi-s.lo)*(factor-1)/2, huge)
	s.lo, s.hi = s.lo-more, s.hi+more
}

// density returns the length of a unit.
func (s *scale) density() float64 { return math.Abs(s.to-s.from) / (s.hi - s.lo) }

// at returns the position of x, or that of the end beyond which it lies.
func (s *scale) at(x float64) float64 {
	if s.log {
		x = max(math.Log10(max(x, 0)), s.zero)
	}
	return s.from + (s.to-s.from)*min(max((x-s.lo)/(s.hi-s.lo), 0), 1)
}

// A tick is a number on an axis, written as its text with a raised exponent.
type tick struct {
	value          float64
	text, exponent string
}

func (t tick) width() float64 { return textWidth(t.text) + 0.75*textWidth(t.exponent) }

// ticks returns round numbers, at most about six.
func (s *scale) ticks() []tick {
	if s.log {
		return s.logTicks()
	}
	rough := (s.hi - s.lo) / 6
	if s.whole {
		rough = max(rough, 1)
	}
	unit := math.Pow(10, math.Floor(math.Log10(rough)))
	step := 10 * unit
	for _, multiple := range [...]float64{5, 2, 1} {
		if multiple*unit >= rough*(1-1e-9) {
			step = multiple * unit
		}
	}
	var ticks []tick
	for k := math.Ceil(s.lo / step); k <= s.hi/step+1e-9; k++ {
		ticks = append(ticks, written(k*step, max(-s.lo, s.hi)))
	}
	return ticks
}

func (s *scale) logTicks() []tick {
	var ticks []tick
	lo := s.lo
	if s.hasZero {
		ticks = append(ticks, tick{text: "0"})
		lo = s.zero + (s.hi-s.lo)/18
	}
	stride, multiples := math.Ceil((s.hi-lo)/7), []float64{1}
	if s.hi-lo < 2 {
		multiples = []float64{1, 2, 5}
	}
	for power := math.Floor(lo/stride) * stride; power <= s.hi; power += stride {
		for _, multiple := range multiples {
			if at := power + math.Log10(multiple); at < lo-1e-9 || at > s.hi+1e-9 {
				continue
			}
			value := multiple * math.Pow(10, power)
			if value == 1 || value == 10 || lo > -3 && s.hi < 3.5 {
				ticks = append(ticks, written(value, 1))
			} else {
				ticks = append(ticks, scientific(value))
			}
		}
	}
	return ticks
}

// written returns the tick for x on an axis whose numbers are of some size.
func written(x, size float64) tick {
	if x != 0 && (size < 1e-3 || size >= 1e6) {
		return scientific(x)
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', 10, 64), 64)
	return tick{value: x, text: minus(strconv.FormatFloat(rounded+0, 'f', -1, 64))}
}

func scientific(x float64) tick {
	digits, power, _ := strings.Cut(strconv.FormatFloat(x, 'e', 10, 64), "e")
	exponent, _ := strconv.Atoi(power)
	text := strings.TrimSuffix(strings.TrimRight(digits, "0"), ".") + "×10"
	return tick{x, minus(strings.TrimPrefix(text, "1×")), minus(strconv.Itoa(exponent))}
}

func minus(number string) string { return strings.Replace(number, "-", "−", 1) }
