package kernel

import "testing"

// sometimes returns positive numbers, of which about one in so many is 0.
func (c *trial) sometimes(n, zeros int) []float64 {
	x := c.positive(n)
	for k := range x {
		x[k] *= indicator(c.IntN(zeros) > 0)
	}
	return x
}

func (c *trial) anchored() *Anchored {
	s := &Anchored{
		X: c.any(), Scores: c.any(), Fast: c.any(), Mean: c.any(), Slow: c.any(),
		Gain: c.sometimes(c.n, 5), Horizon: c.positive(c.n), Lag: c.positive(c.n),
		Gap: c.positive(c.n), Noise: c.positive(c.n), Peak: c.sometimes(c.n, 5), Span: c.positive(c.n),
		Reach: c.positive(c.n), Undefined: c.sometimes(c.n, 1), Offset: c.sometimes(c.n, 1),
	}
	for i := range c.n {
		s.Horizon[i], s.Peak[i] = Period+9*s.Horizon[i], 3*s.Peak[i]
		s.Undefined[i], s.Offset[i] = indicator(c.IntN(8) == 0), indicator(c.IntN(8) == 0)
		if c.IntN(4) > 0 {
			s.Scores[i] = s.X[i]
		}
		if near := 10 * Resolution * s.X[i]; c.IntN(3) == 0 { // at rest, to about rounding
			s.Fast[i], s.Mean[i], s.Slow[i] = s.X[i]+near*c.Float64(), s.X[i]+near*c.Float64(), s.X[i]
		}
	}
	return s
}

func TestReviewFormsAgree(t *testing.T) {
	agree(t, "Blend", func(c *trial) { Blend(c.any(), c.any(), c.any()) })
	agree(t, "Cut", func(c *trial) {
		s, lo := c.anchored(), min(c.n, 3)
		s.Limit = c.positive(c.n)
		for i := range c.n {
			s.Gap[i], s.Span[i] = 3*s.Gap[i], 30*s.Span[i]
		}
		Cut(s, 0.8, c.normal(c.n-lo), lo)
	})
	agree(t, "a review", func(c *trial) {
		s, m := c.anchored(), new(Motions)
		r := &Tuning{Anchor: 1.1, Fade: 0.3, Travel: 2, Balance: 0.7, Tether: 0.2, Stretch: 0.4, Alarm: 3}
		for lo := min(c.n, 3); lo < c.n; lo += Batch {
			n := min(Batch, c.n-lo)
			c.note(Listen(s, m, lo, c.sometimes(n, 4), c.positive(n), c.normal(n), c.positive(n), c.sometimes(n, 3)))
			c.note(Follow(s, m, lo, n))
			Tune(s, r, m, lo, n)
			Derive(s, r, lo, c.normal(n), c.normal(n), c.normal(n), c.normal(n))
			for j := range n {
				c.note(m.Telling[j] + 2*m.Still[j])
			}
		}
	})
}
