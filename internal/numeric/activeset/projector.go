package activeset

import (
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/numeric/sparse"
)

// A Projector finds the nearest point of a polyhedron with sparse rows, by the dual
// active-set method of Goldfarb and Idnani. It needs no feasible point, and starts
// from the rows that were tight last time, so a learner's small steps cost little.
// Its zero value has no rows, and it serves one goroutine.
type Projector struct {
	rows           sparse.Matrix // scaled to length 1
	upper, lengths []float64
	unit           float64 // the distance from the origin of the nearest row that misses it, up to 1

	tight       []int32 // independent rows
	multipliers []float64
	factor      []float64 // Cholesky's, of the tight rows' Gram matrix, in rows of stride
	stride      int

	target, normal []float64 // of the size of a point
	shift          []float64 // of the multipliers
}

const (
	slack  = 1e-13 // of the point's size: a smaller excess is rounding
	inSpan = 1e-14 // the squared sine below which a row lies in the span of others
)

// Reset removes all rows, and gives points so many coordinates.
func (p *Projector) Reset(size int) {
	p.rows = sparse.Matrix{Columns: size, Start: p.rows.Start[:0], Index: p.rows.Index[:0], Values: p.rows.Values[:0]}
	p.upper, p.lengths, p.tight, p.multipliers = p.upper[:0], p.lengths[:0], p.tight[:0], p.multipliers[:0]
	if p.unit = 1; len(p.target) != size {
		p.target, p.normal = make([]float64, size), make([]float64, size)
	}
}

// Add adds the row ⟨slopes, x⟩ ≤ upper.
func (p *Projector) Add(slopes sparse.Vector, upper float64) {
	length := dense.Norm(slopes.Values)
	if length == 0 {
		length = 1
	}
	for e, a := range slopes.Values {
		if a != 0 {
			p.rows.Index, p.rows.Values = append(p.rows.Index, slopes.Index[e]), append(p.rows.Values, a/length)
		}
	}
	p.rows.Append(nil, nil)
	p.upper, p.lengths = append(p.upper, upper/length), append(p.lengths, length)
	if upper != 0 {
		p.unit = min(p.unit, math.Abs(upper/length))
	}
}

// Project writes to x, which may be y, the point nearest to y. If there is none it
// returns a row that cannot hold with the others, and otherwise −1.
func (p *Projector) Project(x, y []float64) (conflict int) {
	const far, passes = 1e3, 32
	copy(p.target, y)
	for range passes {
		if conflict = p.solve(x); largest(p.target) <= far*max(largest(x), p.unit) {
			break
		}
		copy(p.target, x) // only the leading digits of so long a step are right
	}
	return conflict
}

// Multipliers writes one for each of the first rows, such that y less its projection is
// the sum of all rows times theirs. It overwrites y.
func (p *Projector) Multipliers(dst, y []float64) {
	copy(p.target, y)
	p.solve(y)
	clear(dst)
	for n, k := range p.tight {
		if int(k) < len(dst) {
			dst[k] = p.multipliers[n] / p.lengths[k]
		}
	}
}

// solve projects the target, with a new factor if the old one has drifted.
func (p *Projector) solve(x []float64) (conflict int) {
	p.resume(x)
	drifted, conflict := p.tighten(x)
	if drifted || conflict >= 0 {
		p.tight = p.tight[:0]
		p.resume(x)
		_, conflict = p.tighten(x)
	}
	return conflict
}

func largest(x []float64) (size float64) {
	for _, a := range x {
		if a = math.Abs(a); a > size {
			size = a
		}
	}
	return size
}

// dot is faster than the matrix's own on rows of a few entries.
func (p *Projector) dot(k int32, x []float64) (sum float64) {
	for e := p.rows.Start[k]; e < p.rows.Start[k+1]; e++ {
		sum += p.rows.Values[e] * x[p.rows.Index[e]]
	}
	return sum
}

func (p *Projector) addRow(x []float64, scale float64, k int32) {
	for e := p.rows.Start[k]; e < p.rows.Start[k+1]; e++ {
		x[p.rows.Index[e]] += scale * p.rows.Values[e]
	}
}

// resume projects on the face of the tight rows, less those that would pull outward.
func (p *Projector) resume(x []float64) {
	for released := true; released; {
		p.multipliers, released = p.multipliers[:0], false
		for _, k := range p.tight {
			p.multipliers = append(p.multipliers, p.dot(k, p.target)-p.upper[k])
		}
		dense.Forward(p.multipliers, p.factor, p.stride)
		dense.Backward(p.multipliers, p.factor, p.stride)
		for n, multiplier := range slices.Backward(p.multipliers) {
			if multiplier < 0 {
				p.release(n)
				released = true
			}
		}
	}
	copy(x, p.target)
	for n, k := range p.tight {
		p.addRow(x, -p.multipliers[n], k)
	}
}

// tighten takes on broken rows until there are none. It reports whether rounding in
// the factor keeps a tight row broken, and returns a row that conflicts, or else −1.
func (p *Projector) tighten(x []float64) (drifted bool, conflict int) {
	tolerance := slack * max(largest(p.target), largest(x), p.unit)
	for range 10 * (len(p.upper) + len(x)) {
		worst, most := int32(-1), tolerance
		for k, upper := range p.upper {
			if excess := p.dot(int32(k), x) - upper; excess > most {
				worst, most = int32(k), excess
			}
		}
		switch {
		case worst < 0:
			return false, -1
		case slices.Contains(p.tight, worst):
			if p.refine(x); math.Abs(p.dot(worst, x)-p.upper[worst]) > most/2 {
				return true, -1
			}
		case !p.take(x, worst, most):
			if most > 1e3*tolerance {
				return false, int(worst)
			}
			tolerance = 2 * most // a row that the others imply, but for rounding
		}
		tolerance = max(tolerance, slack*largest(x))
	}
	return true, -1
}

// refine moves x back onto the face.
func (p *Projector) refine(x []float64) {
	p.shift = p.shift[:0]
	for _, k := range p.tight {
		p.shift = append(p.shift, p.dot(k, x)-p.upper[k])
	}
	dense.Forward(p.shift, p.factor, p.stride)
	dense.Backward(p.shift, p.factor, p.stride)
	for n, k := range p.tight {
		p.addRow(x, -p.shift[n], k)
		p.multipliers[n] = max(p.multipliers[n]+p.shift[n], 0)
	}
}

// take makes row k tight, and releases those whose multipliers reach 0 on the way.
// It reports false if no move reduces the row's excess.
func (p *Projector) take(x []float64, k int32, excess float64) bool {
	p.grow()
	multiplier := 0.0
	for {
		m := len(p.tight)
		clear(p.normal)
		p.addRow(p.normal, 1, k)
		last := p.factor[m*p.stride:][:m+1]
		for n, other := range p.tight {
			last[n] = p.dot(other, p.normal)
		}
		dense.Forward(last[:m], p.factor, p.stride)
		p.shift = append(p.shift[:0], last[:m]...)
		dense.Backward(p.shift, p.factor, p.stride)
		step, blocking := math.Inf(1), -1
		for n, rate := range p.shift {
			p.addRow(p.normal, -rate, p.tight[n]) // leaves the part of the row along the face
			if rate > 1e-9 && p.multipliers[n] < step*rate {
				step, blocking = p.multipliers[n]/rate, n
			}
		}
		along := kernel.Dot(p.normal, p.normal)
		if along > inSpan && m < len(x) && excess <= step*along {
			step, blocking = excess/along, -1
		} else if blocking < 0 {
			return false
		}
		kernel.Axpy(x, -step, p.normal)
		for n, rate := range p.shift {
			p.multipliers[n] = max(p.multipliers[n]-step*rate, 0)
		}
		multiplier, excess = multiplier+step, excess-step*along
		if blocking < 0 {
			last[m], p.tight, p.multipliers = math.Sqrt(along), append(p.tight, k), append(p.multipliers, multiplier)
			return true
		}
		p.release(blocking)
	}
}

// grow makes room in the factor for one more row.
func (p *Projector) grow() {
	m := len(p.tight)
	if m < p.stride {
		return
	}
	stride := max(min(2*m+8, len(p.target)+1), m+1)
	factor := make([]float64, stride*stride)
	for n := range m {
		copy(factor[n*stride:], p.factor[n*p.stride:][:n+1])
	}
	p.factor, p.stride = factor, stride
}

// release drops the n-th tight row, and makes the factor triangular again by rotations.
func (p *Projector) release(n int) {
	p.tight, p.multipliers = slices.Delete(p.tight, n, n+1), slices.Delete(p.multipliers, n, n+1)
	m, l, stride := len(p.tight), p.factor, p.stride
	copy(l[n*stride:], l[(n+1)*stride:(m+1)*stride])
	for j := n; j < m; j++ {
		a, b := l[j*stride+j], l[j*stride+j+1]
		length := math.Sqrt(a*a + b*b)
		cos, sin := a/length, b/length
		for e := j*stride + j; e < m*stride; e += stride {
			l[e], l[e+1] = cos*l[e]+sin*l[e+1], cos*l[e+1]-sin*l[e]
		}
	}
}
