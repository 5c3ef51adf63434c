package kernel

import "math"

// These are the stages of the default learner's review, which docs/learners.md
// describes. Each runs over n units from lo on, where n is at most Batch. Their forms
// agree to rounding.

// Anchored is the memory of a block of learners. A unit is a row of coordinates that
// share a step. The slices of each group have one length.
type Anchored = struct {
	// For each coordinate.
	X, Scores                 []float64 // the action, and what it is the projection of
	Fast, Mean, Slow          []float64 // its running means over the shortest horizon, the horizon, and twice that
	Step, Pull, Anchor, Limit []float64 // what a round needs, as in Bounds.Pull

	// For each unit.
	Gain      []float64 // the step times the horizon; 0 until a gradient has given the scale
	Horizon   []float64 // in rounds
	Lag       []float64 // the mean delay of recent feedback
	Gap       []float64 // the mean rounds from one gradient other than 0 to the next
	Noise     []float64 // the recent variance of a round's move
	Peak      []float64 // the fading peak of its motion, as a distance
	Span      []float64 // the width, for each coordinate, of the set or, if that has no bound, of play
	Reach     []float64 // the share of that which it may cover in the shortest horizon
	Undefined []float64 // 1 if a gradient since the last review was not finite
	Offset    []float64 // of the search's present try, or 0 outside a search
}

// Tuning holds the constants of a review. None has units. Rates are for each horizon.
type Tuning = struct {
	Anchor float64 // the fast mean pulls play by this share of the way in its horizon
	Fade   float64 // the rate at which the peak fades

	Travel  float64 // the rate at which the gain grows in steady travel
	Balance float64 // the rate at which it follows the motion that noise does not explain
	Tether  float64 // the share of a random walk that a gain of the right size lets through

	Stretch float64 // the rate at which the horizon follows motion that does not keep its way
	Alarm   float64 // it halves when play drifts by so many variances
}

// Motions say how a batch of units has moved of late.
type Motions = struct {
	Quick  [Batch]float64 // |action − fast|²
	Recent [Batch]float64 // |action − mean|²
	Older  [Batch]float64 // |mean − slow|²/4, which equals Recent in steady travel
	Trend  [Batch]float64 // ⟨action − mean, mean − slow⟩/2
	Size   [Batch]float64 // |action|²

	Brisk, Steady [Batch]float64 // 1 over the shortest horizon, and over the horizon

	Telling [Batch]float64 // 1 if the motion says something of the step
	Still   [Batch]float64 // 1 if the unit has heard something that does not move it
}

// The generator repeats these.
const (
	// Batch is the most units in a call.
	Batch = 64
	// Period is the mean of the rounds between reviews.
	Period = 13
	// Sparse feedback pushes less often than once in so many rounds.
	Sparse = 3
	// Resolution is the share of an action below which moves may be rounding.
	Resolution = 1e-13
	// Tiny keeps what fades toward 0 from becoming subnormal, and slow.
	Tiny = 1e-100

	memory = 4 // the samples over which a delay is averaged
)

// Shortest is the least horizon: long enough for a unit to see its own effect, and to
// hold a few pushes.
func Shortest(lag, gap float64) float64 { return Period + lag + Sparse*positive(gap-Sparse) }

// Listen updates each unit's delays from a round's arrivals, which are so many and of such
// summed age, and from the action, step and push of one of its coordinates. These slices
// begin at unit lo. It returns how many units are still.
func Listen(s *Anchored, m *Motions, lo int, heard, age, x, step, push []float64) float64 {
	n := len(heard)
	_, _ = s.Gain[lo:lo+n], m.Size[:n]
	return listen(s, m, lo, heard, age[:n], x[:n], step[:n], push[:n])
}

func listenGo(s *Anchored, m *Motions, lo int, heard, age, x, step, push []float64) (still float64) {
	for j := range heard {
		i := lo + j
		s.Lag[i] += (age[j] - heard[j]*s.Lag[i]) / max(heard[j], memory)
		if s.Offset[i] == 0 { // the gap is 1 over the share of rounds that bring a push
			s.Gap[i] += (1 - indicator(push[j] != 0)*s.Gap[i]) / memory
		}
		m.Brisk[j], m.Steady[j] = 1/Shortest(s.Lag[i], s.Gap[i]), 1/s.Horizon[i]
		active := s.Gain[i] > 0 && s.Offset[i] == 0
		moving := active && x[j]+step[j]*push[j] != x[j]
		m.Telling[j], m.Still[j] = indicator(active), max(indicator(!moving && heard[j] > 0), s.Undefined[i])
		still += m.Still[j]
	}
	return still
}

// Follow measures the motion of units of one coordinate, and draws their means after it. It
// returns how many motions are telling.
func Follow(s *Anchored, m *Motions, lo, n int) float64 {
	_, _, _ = s.Gain[lo:lo+n], s.X[lo:lo+n], m.Size[:n]
	return follow(s, m, lo, n)
}

func followGo(s *Anchored, m *Motions, lo, n int) float64 { return Rows{Width: 1}.Follow(s, m, lo, n) }

// Follow is [Follow] for units that are rows.
func (r Rows) Follow(s *Anchored, m *Motions, lo, n int) (telling float64) {
	xs := s.X
	fast, mean, slow, scores := s.Fast[:len(xs)], s.Mean[:len(xs)], s.Slow[:len(xs)], s.Scores[:len(xs)]
	for j := range n {
		if m.Telling[j] == 0 {
			continue
		}
		first, end, span := r.start(lo+j), r.start(lo+j+1), s.Span[lo+j]
		brisk, steady := Period*m.Brisk[j], Period*m.Steady[j]
		var quick, recent, older, trend, size, excess float64
		for k := first; k < end; k++ {
			x := xs[k]
			v, a, b, beyond := x-fast[k], x-mean[k], (mean[k]-slow[k])/2, scores[k]-x
			quick, recent, older, trend = quick+v*v, recent+a*a, older+b*b, trend+a*b
			size, excess = size+x*x, excess+beyond*beyond
			fast[k] += brisk*v + Tiny
			mean[k] += steady*a + Tiny
			slow[k] += steady * b
			// Scores beyond the set keep noise from lifting play off a bound. They fade
			// with the horizon, so that play wakes when the game changes.
			scores[k] = x + (1-steady)*beyond
		}
		if left := (1 - steady) * (1 - steady) * excess; left > span*span*float64(end-first) {
			for k := first; k < end; k++ {
				scores[k] = xs[k] + (scores[k]-xs[k])*(span/math.Sqrt(left))
			}
		}
		// That the set holds a unit where it is says nothing of its step.
		m.Telling[j] = indicator(excess == 0 || quick > Resolution*Resolution*(size+excess))
		m.Quick[j], m.Recent[j], m.Older[j], m.Trend[j], m.Size[j] = quick, recent, older, trend, size
		telling += m.Telling[j]
	}
	return telling
}

// Tune sets the gains and the horizons. Motion counts by its share of the peak, so a unit
// that is settling fast keeps its step, and is not thrown off again. The horizon, which
// must also calm a swing that dies slowly, takes the root of that share.
func Tune(s *Anchored, r *Tuning, m *Motions, lo, n int) {
	_, _ = s.Gain[lo:lo+n], m.Size[:n]
	tune(s, r, m, lo, n)
}

func tuneGo(s *Anchored, r *Tuning, m *Motions, lo, n int) {
	for j := range n {
		if m.Telling[j] == 0 {
			continue
		}
		i, quick, recent, trend := lo+j, m.Quick[j], m.Recent[j], m.Trend[j]
		horizon, shortest, share := s.Horizon[i], Shortest(s.Lag[i], s.Gap[i]), Period*m.Steady[j]
		// The quick moves, as a random walk, would go so far in a horizon.
		noise := quick * m.Brisk[j]
		walk := r.Tether * noise * horizon
		s.Noise[i] += share * (noise - s.Noise[i])

		energy := recent + m.Older[j] + walk/2
		motion := math.Sqrt(energy + Tiny)
		last := min(s.Peak[i], 10*motion) // lest a leap long ago hide a crawl
		s.Peak[i] = max(motion, last*(1-share*r.Fade))
		sharp := 1 / (s.Peak[i] * motion)
		unit := sharp * motion
		weight := unit * unit

		steadiness := 2 * positive(trend) * weight // 1 in steady travel
		growth := factor(share * (r.Travel*steadiness*steadiness*steadiness + r.Balance*(recent-quick-walk)*weight))
		if trend < 0 && last > 0 && s.Gap[i] <= Sparse { // a swing wider than the last
			growth *= 1 - min(shortest*m.Steady[j], 0.5)*positive(1-last*unit)
		}
		if energy < 100*Resolution*Resolution*m.Size[j]+Tiny {
			growth = max(growth, 1) // a shorter step could never move it again
		}
		s.Gain[i] = min(s.Gain[i]*growth, math.MaxFloat64)

		horizon *= factor(share * r.Stretch * (recent - 2.5*trend - walk/4) * sharp)
		if recent > r.Alarm*s.Noise[i]*s.Horizon[i] {
			horizon /= 2
		}
		s.Horizon[i] = max(horizon, shortest)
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
		shortest := Shortest(s.Lag[i], s.Gap[i])
		brisk, steady := 1/shortest, 1/s.Horizon[i]
		long := 2 * steady * positive(1-shortest*steady) // none while the two means are one
		step[j], pull[j], share[j] = s.Gain[i]*steady, r.Anchor*(brisk+long), long/(brisk+long)
		if limit[j] = s.Reach[i] * s.Span[i] * brisk; s.Gain[i] == 0 {
			limit[j] = math.Inf(1)
		} else if s.Peak[i] > 0 {
			limit[j] = min(limit[j], s.Peak[i])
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

// factor is near exp(x), and cheaper.
func factor(x float64) float64 { return (1 + positive(x)) / (1 + positive(-x)) }

// positive is max(x, 0).
func positive(x float64) float64 { return (x + math.Abs(x)) / 2 }

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
