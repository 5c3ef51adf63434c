package kernel

import "math"

// These are the stages of the default learner's review, which docs/learners.md
// describes. Each runs over n units from lo on, where n is at most Batch. Their forms
// agree exactly.

// Anchored is the memory of a block of learners. A unit is a row of coordinates that
// share a step. The slices of each group have one length.
type Anchored = struct {
	// For each coordinate.
	X, Scores                 []float64 // the action, and what it is the projection of
	Fast, Mean, Slow          []float64 // its running means over the shortest horizon, the horizon, and twice that
	Step, Pull, Anchor, Limit []float64 // what a round needs, as in PullWithin

	// For each unit.
	Gain      []float64 // the step times the horizon; 0 until a gradient has given the scale
	Horizon   []float64 // in rounds
	Shortest  []float64 // the least horizon
	Lag       []float64 // the mean delay of recent feedback
	Gap       []float64 // the mean rounds from one gradient other than 0 to the next
	Noise     []float64 // the recent variance of a round's move
	Energy    []float64 // the fading peak of the squared distances between the means
	Span      []float64 // the width of the set or, if that has no bound, of play
	Bounded   []float64 // 1 if the set has bounds
	Reach     []float64 // the most that it may move in the shortest horizon
	Undefined []float64 // 1 if a gradient since the last review was not finite
	Offset    []float64 // of the search's present try, or 0 outside a search
}

// Tuning holds the constants of a review. None has units.
type Tuning = struct {
	Anchor float64 // an average over n rounds pulls play by Anchor/n of the way in each
	Delays float64 // the shortest horizon is a period and so many mean delays

	Noise     float64 // the weight of quick moves in the scatter
	GainRate  float64 // the gain grows by GainRate·(trend − Threshold·scatter) in a horizon
	Threshold float64

	HorizonRate float64 // the horizon grows by HorizonRate·(recent − Trend·trend − Toss·quick) in a horizon
	Trend, Toss float64
	Swing       float64 // and by Swing times the squared share of the set that play covers
	Alarm       float64 // it halves when play drifts by so many variances

	Trust float64 // the most of the set that any gradient covers in a horizon; 0 for no trust region
}

// Motions say how a batch of units has moved of late.
type Motions = struct {
	Quick  [Batch]float64 // |action − fast|²
	Recent [Batch]float64 // |action − mean|²
	Older  [Batch]float64 // |mean − slow|²/4, which equals Recent in steady travel
	Trend  [Batch]float64 // ⟨action − mean, mean − slow⟩/2
	Size   [Batch]float64 // |action|²

	Telling [Batch]float64 // 1 if that says something of the step
	Still   [Batch]float64 // 1 if the unit has heard, and what it last heard does not move it
}

// The generator repeats these.
const (
	// Batch is the most units in a call.
	Batch = 32
	// Period is the rounds between reviews. It is odd, so that they see a step that is
	// too long, which turns back in every round.
	Period = 7
	// Sparse feedback pushes less often than once in so many rounds.
	Sparse = 3
	// Resolution is the share of an action below which moves may be rounding.
	Resolution = 1e-13
	// Tiny keeps what fades toward 0 from becoming subnormal, and slow.
	Tiny = 1e-100

	lagMemory = 6 // the arrivals in the sample over which the delay is averaged
)

// Shortest is the least horizon: long enough for a unit to see its own effect, and to
// hold a few pushes.
func Shortest(r *Tuning, lag, gap float64) float64 {
	return Period + r.Delays*lag + Sparse*positive(gap-Sparse)
}

// Listen updates each unit's delays from a sample of its arrivals, which are so many and
// of such summed age, and from the action, step and latest push of one of its coordinates.
// These slices begin at unit lo. It returns how many units are still.
func Listen(s *Anchored, r *Tuning, m *Motions, lo int, heard, age, x, step, push []float64) float64 {
	n := len(heard)
	_, _ = s.Gain[lo:lo+n], m.Size[:n]
	return listen(s, r, m, lo, heard, age[:n], x[:n], step[:n], push[:n])
}

func listenGo(s *Anchored, r *Tuning, m *Motions, lo int, heard, age, x, step, push []float64) (still float64) {
	for j := range heard {
		i := lo + j
		s.Lag[i] += (age[j] - heard[j]*s.Lag[i]) / max(heard[j], lagMemory)
		if s.Offset[i] == 0 { // the gap is 1 over the share of rounds that bring a push
			s.Gap[i] += (1 - indicator(push[j] != 0)*s.Gap[i]) / 4
		}
		s.Shortest[i] = Shortest(r, s.Lag[i], s.Gap[i])
		active := s.Gain[i] > 0 && s.Offset[i] == 0
		moving := active && s.Undefined[i] == 0 && x[j]+step[j]*push[j] != x[j]
		m.Telling[j], m.Still[j] = indicator(active), indicator(!moving && heard[j] > 0)
		still += m.Still[j]
	}
	return still
}

// Follow measures the motion of units of one coordinate, and draws their means after it.
func Follow(s *Anchored, m *Motions, lo, n int) {
	_, _, _ = s.Gain[lo:lo+n], s.X[lo:lo+n], m.Size[:n]
	follow(s, m, lo, n)
}

// A coordinate that a box stops has not moved.
func followGo(s *Anchored, m *Motions, lo, n int) { Rows{Width: 1}.Follow(s, m, lo, n, s.X) }

// Follow is [Follow] for units that are rows, and whose actions were last a round ago.
func (r Rows) Follow(s *Anchored, m *Motions, lo, n int, last []float64) {
	xs := s.X
	fast, mean, slow, scores, last := s.Fast[:len(xs)], s.Mean[:len(xs)], s.Slow[:len(xs)], s.Scores[:len(xs)], last[:len(xs)]
	for j := range n {
		if m.Telling[j] == 0 {
			continue
		}
		first, end, span := r.start(lo+j), r.start(lo+j+1), s.Span[lo+j]
		quick, steady := Period*(1/s.Shortest[lo+j]), Period/s.Horizon[lo+j]
		var near, recent, older, trend, size, moved, excess float64
		for k := first; k < end; k++ {
			x := xs[k]
			v, a, b, beyond := x-fast[k], x-mean[k], (mean[k]-slow[k])/2, scores[k]-x
			near, recent, older, trend = near+v*v, recent+a*a, older+b*b, trend+a*b
			size, moved, excess = size+x*x, moved+math.Abs(x-last[k]), excess+beyond*beyond
			fast[k] += quick*v + Tiny
			mean[k] += steady*a + Tiny
			slow[k] += steady * b
			// Scores beyond the set keep noise from lifting play off a bound. They fade
			// with the horizon, so that play wakes when the game changes.
			scores[k] -= steady * beyond
		}
		if excess > span*span*float64(end-first) {
			for k := first; k < end; k++ {
				scores[k] = xs[k] + (scores[k]-xs[k])*(span/math.Sqrt(excess))
			}
		}
		// That the set holds a unit where it is says nothing of its step.
		m.Telling[j] = indicator(moved > 0 || excess == 0)
		m.Quick[j], m.Recent[j], m.Older[j], m.Trend[j], m.Size[j] = near, recent, older, trend, size
	}
}

// Tune sets the gains and the horizons. The trend is the part of the motion that has
// kept its way. It equals the scatter in steady travel, is a small share of it in a
// random walk, and vanishes where steps are so long that they toss play about a point.
func Tune(s *Anchored, r *Tuning, m *Motions, lo, n int) {
	_, _ = s.Gain[lo:lo+n], m.Size[:n]
	tune(s, r, m, lo, n)
}

func tuneGo(s *Anchored, r *Tuning, m *Motions, lo, n int) {
	for j := range n {
		if m.Telling[j] == 0 {
			continue
		}
		i, recent, trend := lo+j, m.Recent[j], m.Trend[j]
		horizon, shortest, span := s.Horizon[i], s.Shortest[i], s.Span[i]
		share, quick := Period/horizon, 1/shortest
		noise := m.Quick[j] * quick
		scatter := recent + r.Noise*noise*horizon
		energy := scatter + m.Older[j]
		peak := min(s.Energy[i], 1e6*energy) // lest a leap long ago hide a crawl
		s.Noise[i] += share / 2 * (noise - s.Noise[i])
		s.Energy[i] = peak + share/2*(energy-peak) + (1-share/2)*positive(energy-peak)

		growth := factor(r.GainRate*share*(trend-r.Threshold*scatter), s.Energy[i])
		if positive(energy-peak)*positive(-trend) > 0 && peak > 0 && s.Gap[i] <= Sparse { // a swing wider than the last
			growth *= 1 - min(2/(horizon*quick), 1)*min(1-math.Sqrt(peak/energy), 0.5)
		}
		if energy < 100*Resolution*Resolution*(m.Size[j]+Resolution*Resolution*span*span) {
			growth = max(growth, 1) // a shorter step could never move it again
		}
		s.Gain[i] = min(s.Gain[i]*growth, math.MaxFloat64)
		if reach := s.Reach[i]; 100*m.Quick[j] > reach*reach { // only speed earns a longer reach
			s.Reach[i] = min(reach*(1+positive(growth-1)), r.Trust*span)
		}

		// Wander fades slowly. Unless the present scatter bounds it, it goes on lengthening
		// the step of a unit that has come to rest, until that is thrown off again.
		wander := s.Noise[i] * horizon
		scale := recent + m.Older[j] + r.Noise*wander
		change := r.HorizonRate * (recent - r.Trend*trend - r.Toss*min(wander, 20*scatter))
		if s.Bounded[i] > 0 {
			change += r.Swing * recent / (span * span) * scale
		}
		if horizon *= factor(share*change, scale); recent > r.Alarm*wander {
			horizon /= 2
		}
		s.Horizon[i] = shortest + positive(horizon-shortest)
	}
}

// Derive works out what the rounds until the next review need of each unit: its step and
// pull, the share of the pull that is toward Mean, and the longest move that needs no
// second look. The slices begin at unit lo.
func Derive(s *Anchored, r *Tuning, lo int, step, pull, share, limit []float64) {
	n := len(step)
	_ = s.Gain[lo : lo+n]
	derive(s, r, lo, step, pull[:n], share[:n], limit[:n])
}

func deriveGo(s *Anchored, r *Tuning, lo int, step, pull, share, limit []float64) {
	for j := range step {
		i := lo + j
		quick, steady := 1/s.Shortest[i], 1/s.Horizon[i]
		step[j], pull[j], share[j] = s.Gain[i]*steady, r.Anchor*(quick+steady), 1/(1+quick*s.Horizon[i])
		if limit[j] = s.Reach[i] * quick; s.Gain[i] == 0 || r.Trust == 0 {
			limit[j] = math.Inf(1)
		} else if s.Energy[i] != 0 {
			limit[j] = min(limit[j], math.Sqrt(s.Energy[i]))
		}
	}
}

// Blend replaces each share with the point that far along the way from x to y.
func Blend(share, x, y []float64) { blend(share, x[:len(share)], y[:len(share)]) }

func blendGo(share, x, y []float64) {
	for k := range share {
		share[k] = x[k] + share[k]*(y[k]-x[k])
	}
}

// factor is near exp(x/scale), and cheaper.
func factor(x, scale float64) float64 {
	return (scale + Tiny + positive(x)) / (scale + Tiny + positive(-x))
}

// positive is max(x, 0).
func positive(x float64) float64 { return (x + math.Abs(x)) / 2 }

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
