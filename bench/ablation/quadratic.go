package main

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/set"
)

// A quadratic game has the gradients b − Ax.
type quadratic struct {
	sets set.Product
	a, b []float64
}

func (q *quadratic) Sets() set.Product { return q.sets }

func (q *quadratic) Gradient(v, x []float64, _ int) {
	kernel.MatVec(v, q.a, x)
	kernel.Sub(v, q.b, v)
}

// drawQuadratic draws a strongly monotone game about its equilibrium. A is a symmetric
// part, with eigenvalues from 1/condition to 1, plus a skew part between players.
func drawQuadratic(d dice) trial {
	kinds := pick(d, []string{"scalar"}, []string{"scalar"}, []string{"box"}, []string{"simplex"}, []string{"budget"}, []string{"box", "simplex", "budget"})
	players, active := pick(d, 2, 3, 5, 8), pick(d, 0, 0.25, 0.5)
	condition, skew := pick(d, 1.0, 10, 10, 100, 100, 1e3, 1e4), pick(d, 0, 0, 0.1, 0.3, 1, 3, 10)
	if kinds[0] == "scalar" {
		players *= pick(d, 1, 3)
	}
	sizes := map[string][]int{}
	for range players {
		kind, size := pick(d, kinds...), 1
		if kind != "scalar" {
			size = 2 + d.IntN(3)
		}
		sizes[kind] = append(sizes[kind], size)
	}
	q, star := new(quadratic), []float64{}
	for _, kind := range kinds {
		if sizes[kind] != nil {
			family, point, push := d.place(kind, set.Ragged(sizes[kind]), active)
			q.sets, star, q.b = append(q.sets, family), append(star, point...), append(q.b, push...)
		}
	}
	if floats.Max(star) == 0 {
		return drawQuadratic(d) // a relative distance needs an equilibrium other than 0
	}
	q.a = d.monotone(q.sets, condition, skew)
	for k := range q.b {
		q.b[k] += floats.Dot(q.a[k*len(star):][:len(star)], star)
	}
	return trial{q, d.conditions(1), star}
}

// place draws a family of sets, a point with some coordinates on a bound, and a vector in the normal cone there.
func (d dice) place(kind string, shape set.Layout, active float64) (family set.Family, point, push []float64) {
	point, push = make([]float64, shape.Size()), make([]float64, shape.Size())
	if kind == "scalar" || kind == "box" {
		upper := make([]float64, len(point))
		for k := range upper {
			upper[k] = d.between(1, 4)
			point[k] = upper[k] * d.between(0.1, 0.9)
			if side := pick(d, 0.0, 1); d.Float64() < active {
				point[k], push[k] = side*upper[k], (2*side-1)*d.between(0.05, 1)
			}
		}
		return set.Boxes{Shape: shape, Lower: make([]float64, len(point)), Upper: upper}, point, push
	}
	totals := make([]float64, shape.Players())
	for i := range totals {
		price, room := d.between(-1, 1), 1.0
		if kind == "budget" {
			if price = d.between(0.05, 1); d.Float64() < 0.4 {
				price, room = 0, d.between(1.2, 2)
			}
		}
		x, g := shape.Of(point, i), shape.Of(push, i)
		used := d.IntN(len(x))
		for k := range x {
			if x[k], g[k] = d.between(0.2, 2), price; k != used && d.Float64() < active {
				x[k], g[k] = 0, price-d.between(0.05, 1)
			}
		}
		totals[i] = room * floats.Sum(x)
	}
	if kind == "budget" {
		return set.Budgets{Shape: shape, Total: totals}, point, push
	}
	return set.Simplices{Shape: shape, Total: totals}, point, push
}

func (d dice) monotone(sets set.Product, condition, skew float64) []float64 {
	n := sets.Size()
	var qr mat.QR
	var basis, a mat.Dense
	qr.Factorize(d.gaussian(n, n))
	qr.QTo(&basis)
	a.Product(&basis, mat.NewDiagDense(n, floats.LogSpan(make([]float64, n), 1/condition, 1)), basis.T())
	turn := mat.NewDense(n, n, nil)
	for i := range n {
		for j := range i {
			if k := d.NormFloat64(); sets.Owner(i) != sets.Owner(j) {
				turn.Set(i, j, k)
				turn.Set(j, i, -k)
			}
		}
	}
	var svd mat.SVD
	svd.Factorize(turn, mat.SVDNone)
	turn.Scale(skew/math.Abs(svd.Values(nil)[0]), turn)
	a.Add(&a, turn)
	return a.RawMatrix().Data
}
