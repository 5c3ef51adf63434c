package transport

import (
	"math"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// drawNoise fills dst with noise of standard deviation 1.
func drawNoise(n feedback.Noise, stream *kernel.Stream, dst []float64) {
	switch n.Type {
	case "uniform":
		stream.Uniforms(dst)
		kernel.Affine(dst, 2*math.Sqrt(3), dst, -math.Sqrt(3))
	case "student":
		// Past this cap no run could tell the difference, and e^x − 1 would cancel.
		students(dst, min(n.Freedom, 1e7), stream)
	default:
		stream.Normals(dst)
	}
}

// students uses Bailey's polar method, which rejects nothing: for a normal pair
// (a, b) of squared length q, a·√(ν(e^(q/ν) − 1)/q) has Student's distribution.
func students(dst []float64, freedom float64, stream *kernel.Stream) {
	var first, second [256]float64
	stream.Normals(dst)
	for len(dst) > 0 {
		n := min(len(dst), len(first))
		a, q, stretch := dst[:n], first[:n], second[:n]
		stream.Normals(stretch)
		kernel.Mul(stretch, stretch, stretch)
		kernel.Mul(q, a, a)
		kernel.Add(q, q, stretch)
		kernel.Affine(q, 1/freedom, q, 0x1p-1000)
		kernel.Exp(stretch, q)
		kernel.Affine(stretch, 1-2/freedom, stretch, 2/freedom-1)
		kernel.Div(stretch, stretch, q)
		kernel.Sqrt(stretch, stretch)
		kernel.Mul(a, a, stretch)
		dst = dst[n:]
	}
}

// A Noiser adds a model's noise to the messages of a block.
type Noiser struct {
	noise feedback.Noise
	draws supply
}

// NewNoiser returns the source of noise for a line.
func NewNoiser(n feedback.Noise, line Line) *Noiser {
	return &Noiser{n, line.supply(kernel.Noise, func(stream *kernel.Stream, dst []float64) { drawNoise(n, stream, dst) })}
}

// Add adds noise to every value.
func (n *Noiser) Add(values []float64, s *Scratch) {
	if n.noise.Sigma == 0 {
		return
	}
	draws := n.draws.take(len(values), &s.noise)
	if n.noise.Relative {
		kernel.Mul(draws, draws, values) // the noise is symmetric, so the sign is no matter
	}
	kernel.Axpy(values, n.noise.Sigma, draws)
}
