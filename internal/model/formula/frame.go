package formula

import (
	"math"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// tile is the most lanes that one vector instruction computes.
const tile = 512

// A frame is the workspace in which one goroutine runs stages.
type frame struct {
	*Machine
	scalars    []float64
	vectors    [][]float64 // each lies in a buffer, a table or the result
	buffers    []float64
	width      int       // of a buffer
	rows       [2]int    // the iterations of the first loop that are wanted
	block      []float64 // the actions of an output's players
	blockStart int       // the index of the first within their family
}

type frameSize struct{ scalars, vectors, buffers, width int }

func (z frameSize) fit(s *stage) frameSize {
	if len(s.vector) > 0 {
		z.width = max(z.width, min(s.loops[s.lane].extent, tile))
	}
	return frameSize{max(z.scalars, len(s.initial)), max(z.vectors, len(s.vector)), max(z.buffers, s.buffers), z.width}
}

func (m *Machine) newFrame() *frame {
	z := m.program.frame
	return &frame{
		Machine: m, width: z.width,
		scalars: make([]float64, z.scalars), vectors: make([][]float64, z.vectors), buffers: make([]float64, z.buffers*z.width),
	}
}

// run fills dst with a stage's results, from the given iteration of its first loop on.
func (f *frame) run(s *stage, dst []float64, first int) {
	copy(f.scalars, s.initial)
	switch {
	case len(s.vector) == 0:
		f.runScalar(s)
		dst[0] = f.scalars[s.result]
	case s.cumulative != 0:
		f.runningTotals(s, dst)
	default:
		if s.reduction != 0 {
			clear(dst)
		}
		f.rows = [2]int{first, first + s.loops[0].extent*len(dst)/s.size}
		f.nest(s, 0, dst)
	}
}

// iterations returns the range of the k-th loop.
func (f *frame) iterations(s *stage, k int) (lo, hi int) {
	if k == 0 {
		return f.rows[0], f.rows[1]
	}
	return 0, s.loops[k].extent
}

// nest runs the loops from the k-th inwards, and the lane last.
func (f *frame) nest(s *stage, k int, dst []float64) {
	if k == s.lane {
		k++
	}
	if k == len(s.loops) {
		f.runScalar(s)
		f.runLane(s, dst)
		return
	}
	lo, hi := f.iterations(s, k)
	for iteration := lo; iteration < hi; iteration++ {
		f.scalars[k] = float64(iteration)
		f.nest(s, k+1, dst[(iteration-lo)*s.loops[k].stride:])
	}
}

func (f *frame) runLane(s *stage, dst []float64) {
	stride := s.loops[s.lane].stride
	if stride == 0 { // the lane is the reduction's axis
		if lo, hi := f.bounds(s); s.reduction == opSum {
			dst[0] = f.sum(s, lo, hi)
		} else {
			dst[0] = f.argmax(s, lo, hi)
		}
		return
	}
	first, end := f.iterations(s, s.lane)
	for lo := first; lo < end; lo += tile {
		n, out := min(tile, end-lo), dst[(lo-first)*stride:]
		switch {
		case stride == 1 && s.reduction == 0:
			if body := f.runVector(s, lo, n, out[:n]); &body[0] != &out[0] {
				copy(out, body)
			}
		case stride == 1:
			kernel.Add(out[:n], out, f.runVector(s, lo, n, nil))
		default:
			for k, x := range f.runVector(s, lo, n, nil) {
				out[k*stride] = x + when(s.reduction != 0, out[k*stride])
			}
		}
	}
}

func (f *frame) runScalar(s *stage) {
	x := f.scalars
	for k := range s.scalar {
		switch in := &s.scalar[k]; in.op {
		case opRound:
			x[in.dst] = f.round
		case opAgent:
			x[in.dst] = f.agent
		case opLoad:
			values, index := f.locate(in.source)
			x[in.dst] = values[clamp(index, len(values))]
		default:
			x[in.dst] = in.op.apply(x[in.a], x[in.b])
		}
	}
}

// locate returns a source's table, and its index for lane 0.
func (f *frame) locate(s *source) (values []float64, index int) {
	index = s.offset
	for _, step := range s.steps {
		index += int(f.scalars[step.scalar]) * step.stride
	}
	if s.table == ownBlock {
		return f.block, index - f.blockStart
	}
	return f.tables[s.table], index
}

// runVector returns the body for n lanes from lo on. It uses result, if that is
// not nil, as the buffer of the last instruction.
func (f *frame) runVector(s *stage, lo, n int, result []float64) []float64 {
	var dst []float64
	for k := range s.vector {
		in := &s.vector[k]
		if dst = f.buffers[in.dst*f.width:][:n]; result != nil && k == len(s.vector)-1 {
			dst = result
		}
		switch {
		case in.op == opLoad:
			dst = f.load(dst, in.source, lo)
		case in.op == opAffine:
			kernel.Affine(dst, f.scalars[in.b], f.vectors[in.a], f.scalars[in.c])
		case in.op == opBroadcast:
			kernel.Fill(dst, f.scalars[in.a])
		case in.op == opAxis:
			for lane := range dst {
				dst[lane] = float64(lo + lane)
			}
		case in.exact:
			in.op.applyEach(dst, f.vectors[in.a], f.vectors[in.b])
		default:
			in.op.applyAll(dst, f.vectors[in.a], f.vectors[in.b])
		}
		f.vectors[k] = dst
	}
	return dst
}

// load returns a source's values from lane lo on: in place if it can, else in dst.
func (f *frame) load(dst []float64, s *source, lo int) []float64 {
	values, index := f.locate(s)
	index += lo * s.stride
	switch {
	case s.gather != none:
		for k, shift := range f.vectors[s.gather] {
			dst[k] = values[clamp(index+k*s.stride+int(shift), len(values))]
		}
	case s.stride == 1 && index >= 0 && index <= len(values)-len(dst):
		return values[index:][:len(dst)]
	default:
		for k := range dst {
			dst[k] = values[clamp(index+k*s.stride, len(values))]
		}
	}
	return dst
}

// bounds returns the lanes lo to hi − 1 that a reduction covers at present.
func (f *frame) bounds(s *stage) (lo, hi int) {
	ends := s.loops[s.lane].extent + 1
	return clamp(int(f.scalars[s.first]), ends), clamp(int(f.scalars[s.last])+1, ends)
}

func (f *frame) sum(s *stage, lo, hi int) float64 {
	sum := 0.0
	for ; lo < hi; lo += tile {
		sum += kernel.Sum(f.runVector(s, lo, min(tile, hi-lo), nil))
	}
	return sum
}

// subtotal returns the terms lo to hi − 1 of a stage that is a single sum.
func (f *frame) subtotal(s *stage, lo, hi int) float64 {
	copy(f.scalars, s.initial)
	f.runScalar(s)
	first, end := f.bounds(s)
	return f.sum(s, max(lo, first), min(hi, end))
}

// argmax prefers a lane that is NaN, so that an undefined entry is not hidden.
func (f *frame) argmax(s *stage, lo, hi int) float64 {
	place, most := lo, math.Inf(-1)
	for ; lo < hi; lo += tile {
		for k, x := range f.runVector(s, lo, min(tile, hi-lo), nil) {
			if x > most || math.IsNaN(x) {
				place, most = lo+k, x
			}
		}
	}
	return float64(place)
}

// runningTotals extends each entry's sum to get the next, wherever its range
// contains the last one's.
func (f *frame) runningTotals(s *stage, dst []float64) {
	sum, from, to := 0.0, 0, 0
	for k := range dst {
		if s.cumulative < 0 {
			k = len(dst) - 1 - k
		}
		f.scalars[0] = float64(k)
		f.runScalar(s)
		lo, hi := f.bounds(s)
		if from < to && lo <= from && to <= hi {
			sum += f.sum(s, lo, from) + f.sum(s, to, hi)
		} else {
			sum = f.sum(s, lo, hi)
		}
		dst[k], from, to = sum, lo, hi
	}
}
