package minimize

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/activeset"
	"github.com/tatonne/tatonne/internal/numeric/cone"
	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/set"
)

// A Domain is a polyhedron, perhaps cut by a ball, in coordinates u that are free
// of units: x = origin + unit·u, entry by entry.
type Domain struct {
	origin, unit []float64
	known        set.Set

	rows, upper     []float64 // in u; each row has length 1
	center          []float64 // of the ball, less the origin; nil if there is none
	radius          float64
	least, greatest []float64 // bounds on each coordinate of u
}

// Up to fewCoordinates, it is cheap to bound each one exactly.
const fewCoordinates = 40

// NewDomain returns the points of known, which may be nil, with
// matrix·(x − origin) ≤ slack. If they are unbounded, it keeps those within radius
// of the origin. The function f only helps to choose the units.
func NewDomain(f Func, matrix [][]float64, slack []float64, known set.Set, origin []float64, radius float64) (*Domain, error) {
	local, err := cone.Localize(known, origin)
	if err != nil {
		return nil, err
	}
	n := len(origin)
	d := &Domain{
		origin: slices.Clone(origin), known: known, center: local.Center, radius: local.Radius,
		rows: append(slices.Concat(matrix...), local.Rows...), upper: slices.Concat(slack, local.Upper),
		unit: make([]float64, n), least: make([]float64, n), greatest: make([]float64, n),
	}
	for k := range n {
		d.unit[k] = d.narrow(f, k, d.span(k, radius))
	}
	for k := range d.upper {
		row := d.row(k)
		kernel.Mul(row, row, d.unit)
		if norm := dense.Norm(row); norm > 0 {
			dense.Scale(row, 1/norm)
			d.upper[k] /= norm
		}
	}
	if n <= fewCoordinates || !d.enclose() {
		d.program().Extent(d.least, d.greatest)
	}
	if d.center == nil && !d.Bounded() && radius > 0 {
		d.center, d.radius = make([]float64, n), radius
	}
	for k, c := range d.center {
		d.least[k] = max(d.least[k], (c-d.radius)/d.unit[k])
		d.greatest[k] = min(d.greatest[k], (c+d.radius)/d.unit[k])
	}
	return d, nil
}

// enclose bounds the coordinates loosely, by one linear program in place of two
// for each, and reports whether the rows were independent enough for that. The
// slacks σ = upper − Au are not negative and have a largest sum, and
// u = A⁺(upper − σ).
func (d *Domain) enclose() bool {
	n := len(d.origin)
	gram, objective, program := make([]float64, n*n), activeset.NewFarthest(n), d.program()
	for k := range d.upper {
		kernel.AddOuter(gram, 1, d.row(k), d.row(k))
		kernel.Axpy(objective.Direction, -1, d.row(k))
	}
	if len(d.upper) <= n || program.Run(objective) == activeset.Unbounded {
		kernel.Fill(d.least, math.Inf(-1))
		kernel.Fill(d.greatest, math.Inf(1))
		return true
	}
	if !dense.Cholesky(gram, n) {
		return false
	}
	for k := range n {
		if gram[k*n+k] < 1e-5 {
			return false
		}
	}
	total := kernel.Sum(d.upper) + kernel.Dot(objective.Direction, program.X)
	fit, column := make([]float64, n), make([]float64, n)
	for i, upper := range d.upper {
		copy(column, d.row(i))
		dense.Solve(column, gram)
		kernel.Axpy(fit, upper, column)
		for k, weight := range column {
			d.least[k], d.greatest[k] = min(d.least[k], -total*weight), max(d.greatest[k], -total*weight)
		}
	}
	kernel.Add(d.least, d.least, fit)
	kernel.Add(d.greatest, d.greatest, fit)
	return true
}

func (d *Domain) row(k int) []float64 { return d.rows[k*len(d.origin):][:len(d.origin)] }

// program returns a new active-set solver over the polyhedron, at the origin.
func (d *Domain) program() *activeset.Solver {
	return activeset.Over(d.rows, d.upper, make([]float64, len(d.origin)))
}

// Bounded reports whether the domain is bounded. A [Solver] needs that.
func (d *Domain) Bounded() bool { return kernel.Finite(d.least) && kernel.Finite(d.greatest) }

// place writes the point at u.
func (d *Domain) place(x, u []float64) {
	kernel.Mul(x, d.unit, u)
	kernel.Add(x, x, d.origin)
	// A loss may be undefined a rounding error outside the known set.
	if d.known != nil {
		d.known.Project(x, x)
	}
}

// radial writes the vector from the ball's centre to the point at u, and returns its length.
func (d *Domain) radial(v, u []float64) float64 {
	kernel.Mul(v, d.unit, u)
	kernel.Sub(v, v, d.center)
	return dense.Norm(v)
}

// Samples returns up to count points u that are spread over the domain: always
// the same ones, the origin first.
func (d *Domain) Samples(count int) [][]float64 {
	n := len(d.origin)
	random := rand.New(rand.NewPCG(1, 2))
	program, objective, radial := d.program(), activeset.NewNearest(n), make([]float64, n)
	points := [][]float64{make([]float64, n)}
	for len(points) < count {
		// Every third point stays near the origin, in case the bounds are very loose.
		reach := math.Inf(1)
		if len(points)%3 == 0 {
			reach = 2
		}
		for k := range objective.Target {
			least, greatest := max(d.least[k], -reach), min(d.greatest[k], reach)
			objective.Target[k] = least + (greatest-least)*random.Float64()
		}
		program.Run(objective)
		u := slices.Clone(program.X)
		dense.Scale(u, 0.999) // a loss may have no gradient on the edge
		for tries := 0; d.center != nil && d.radial(radial, u) > d.radius; tries++ {
			if dense.Scale(u, 0.8); tries > 50 {
				clear(u)
				break
			}
		}
		points = append(points, u)
	}
	return points
}
