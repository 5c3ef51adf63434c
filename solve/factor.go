package solve

import (
	"context"

	"github.com/tatonne/tatonne/internal/model/vi"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// factoring is what an inequality has learned of its need for a sparse factorisation.
type factoring struct {
	standard *vi.Program // made at its first use
	refused  bool        // the game has no factorisation that can be afforded
	factored bool        // Newton's steps use one
	obstacle error       // why there is no equilibrium, once the interior-point method has shown it
}

// program returns the inequality in standard form, or nil if it has none. The field
// must be finite at x.
func (p *inequality) program(x []float64) *vi.Program {
	if p.standard == nil && !p.refused {
		var err error
		p.standard, err = vi.New(p.game, p.system, p.round, p.gradient, x)
		p.refused = err != nil
	}
	return p.standard
}

// leap moves the center very near to an equilibrium by the interior-point method, which
// begins at the given point. If it fails, the center stays.
func (n *newton) leap(ctx context.Context, from []float64) error {
	if n.program(from) == nil {
		return vi.ErrNoDerivative
	}
	z, v := n.trial.z, n.trial.v
	copy(z, from)
	err := n.standard.Interior(ctx, z, !n.impatient)
	if n.refused = n.standard.Refused(); err != nil {
		return err
	}
	if n.sets.Project(z, z); !n.field(v, z) {
		return vi.ErrStalled
	}
	copy(n.center, z)
	n.longest = max(n.longest, typicalSize(from[:n.actions])) // where the path began
	copy(n.slope, v)
	n.factored = true
	return nil
}

// A preconditioner is the slope of Newton's residual at an iterate, and nearly its
// inverse. Both work in units.
type preconditioner struct {
	*krylov
	exact *vi.Face
	at    *iterate
	face  *face
	gain  float64
}

func (k *krylov) precondition(ctx context.Context, at *iterate, f *face, gain float64) (preconditioner, bool) {
	if k.refused || k.program(at.z) == nil {
		return preconditioner{}, false
	}
	exact, err := k.standard.Face(ctx, at.y, at.z, k.unit, k.rate, 1/gain-1)
	k.effort += 300
	k.refused = k.standard.Refused()
	return preconditioner{k, exact, at, f, gain}, err == nil
}

func (p preconditioner) multiply(dst, u []float64) bool {
	if !p.standard.Exact() {
		return p.krylov.multiply(dst, u, p.at, p.face, p.gain)
	}
	kernel.Mul(p.d, u, p.unit)
	p.face.apply(p.moved, p.d)
	p.exact.Slope(dst, p.moved, false)
	p.residualSlope(dst, p.d, p.moved, p.gain)
	p.effort += 100
	return kernel.Finite(dst)
}

// solve finds the move of z along the face from the factors, and then the change in
// the force that holds it there.
func (p preconditioner) solve(dst, u []float64) {
	move, force, along := p.moved, p.d, p.probe
	kernel.Mul(dst, u, p.unit)
	kernel.Div(move, dst, p.rate)
	kernel.Affine(move, 1/p.gain, move, 0)
	p.exact.Solve(move, false)
	p.exact.Slope(force, move, false)
	kernel.MulAdd(force, force, p.rate, move)
	kernel.Axpy(dst, p.gain, force)
	p.face.apply(along, dst)
	kernel.Sub(dst, dst, along)
	kernel.Add(dst, dst, move)
	kernel.Div(dst, dst, p.unit)
}
