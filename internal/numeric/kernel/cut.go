package kernel

import "math"

// Cut is [Rows.Cut] for units of one coordinate, from lo on. A move that it cuts ends between
// its old ends, even as rounded.
func Cut(s *Anchored, shrink float64, next []float64, lo int) {
	_, _ = s.Gain[lo:lo+len(next)], s.X[lo:lo+len(next)]
	cut(s, shrink, next, lo)
}

func cutGo(s *Anchored, shrink float64, next []float64, lo int) {
	for j := range next {
		Rows{Width: 1}.Cut(s, shrink, next[j:j+1], lo+j)
	}
}

// Cut shortens unit i's move to next if it leaves the trust region, and reports whether it
// did. It then shrinks the gain that made the move. No move may exceed the reach. One that
// turns back may not exceed the recent peak either, which stops a step that has grown too
// long before play is thrown far.
func (r Rows) Cut(s *Anchored, shrink float64, next []float64, i int) bool {
	first := r.start(i)
	x, fast, slow := s.X[first:][:len(next)], s.Fast[first:][:len(next)], s.Slow[first:][:len(next)]
	var length, size, onward, along float64
	for k := range x {
		move := next[k] - x[k]
		length, size = max(length, math.Abs(move)), max(size, math.Abs(x[k]))
		onward, along = onward+move*(x[k]-fast[k]), along+move*(x[k]-slow[k])
	}
	brisk := 1 / Shortest(s.Lag[i], s.Gap[i])
	allowed, reach := s.Limit[first], s.Reach[i]*s.Span[i]*brisk
	if onward >= 0 || s.Gap[i] > Sparse { // a lone push after a calm is no turn
		allowed = reach
	}
	if length <= max(allowed, s.Limit[first]+Resolution*size) {
		return false
	}
	for k := range x {
		next[k] = x[k] + allowed/length*(next[k]-x[k])
	}
	copy(s.Scores[first:], next)
	if length <= reach || along < 0 || s.Reach[i] > 0.25 { // else it is the reach that is short
		s.Gain[i] = max(s.Gain[i]*shrink, math.SmallestNonzeroFloat64)
	}
	if onward < 0 { // lest a peak that was low by chance take all the gain
		s.Peak[i] /= shrink
	}
	if length > reach { // so that play closes in on what it keeps leaping over
		s.Reach[i] = min(s.Reach[i]*(1+math.Copysign(brisk, along)), 1)
	}
	return true
}
