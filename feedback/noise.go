package feedback

import (
	"math"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/param"
)

// Noise describes what is added to each number of a message. The zero Noise adds
// nothing.
type Noise struct {
	Type     string  `json:"type" enum:"gaussian,uniform,student"`
	Sigma    float64 `json:"sigma" doc:"the standard deviation"`
	Freedom  float64 `json:"freedom,omitempty" types:"student" doc:"the degrees of freedom, above 2"`
	Relative bool    `json:"relative,omitempty" doc:"multiply the noise by the size of the value"`
}

func (n Noise) check() error {
	if n == (Noise{}) {
		return nil
	}
	if err := param.OneOf("type", n.Type, "gaussian", "uniform", "student"); err != nil {
		return err
	}
	if n.Type == "student" && !(n.Freedom > 2) {
		return param.Errorf("freedom", "must be above 2 for the noise to have a standard deviation, not %v", n.Freedom)
	}
	return param.NonNegative.Check("sigma", n.Sigma)
}

// draw fills dst with noise of standard deviation 1.
func (n Noise) draw(stream *kernel.Stream, dst []float64) {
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
	noise Noise
	draws supply
}

// Noiser returns the source of noise for a line.
func (n Noise) Noiser(line Line) *Noiser { return &Noiser{n, line.supply(kernel.Noise, n.draw)} }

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
