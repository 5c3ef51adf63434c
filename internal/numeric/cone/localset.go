package cone

import (
	"fmt"
	"math"

	"github.com/tatonne/tatonne/internal/numeric/constraint"
	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/system/memory"
	"github.com/tatonne/tatonne/set"
)

// A LocalSet is a known set as seen from one of its points: either rows of length
// 1 with Rows·z ≤ Upper, or the ball |z − Center| ≤ Radius.
type LocalSet struct {
	Rows, Upper []float64
	Center      []float64 // nil unless the set is a ball
	Radius      float64
}

// Localize returns the local form of known about origin. A nil set has no rows. It
// fails if origin lies outside the set by more than rounding.
func Localize(known set.Set, origin []float64) (LocalSet, error) {
	n := len(origin)
	if known == nil {
		return LocalSet{}, nil
	}
	if known.Size() != n {
		return LocalSet{}, fmt.Errorf("has %d coordinates, but the set has %d", n, known.Size())
	}
	if err := memory.Check("the known set", 8*16*float64(n)*float64(n)); err != nil {
		return LocalSet{}, err
	}
	nearest := make([]float64, n)
	known.Project(nearest, origin)
	miss := make([]float64, n)
	magnitude := dense.Norm(nearest)
	ball, isBall := known.(set.Ball) // projected onto as a cone, not by rows
	if isBall {
		magnitude += ball.Radius
	}
	if kernel.Sub(miss, nearest, origin); !(dense.Norm(miss) <= 1e-12*magnitude) {
		return LocalSet{}, fmt.Errorf("lies outside the known set, %.3g away from it", dense.Norm(miss))
	}
	var o LocalSet
	if isBall {
		o.Center = make([]float64, n)
		kernel.Sub(o.Center, ball.Center, origin)
		o.Radius = max(ball.Radius, dense.Norm(o.Center))
		return o, nil
	}
	matrix, upper, err := constraint.DenseOf(known)
	for k, row := range matrix {
		if norm := dense.Norm(row); norm > 0 && !math.IsInf(upper[k], 1) {
			o.Upper = append(o.Upper, max(upper[k]-kernel.Dot(row, origin), 0)/norm)
			dense.Scale(row, 1/norm)
			o.Rows = append(o.Rows, row...)
		}
	}
	return o, err
}

// Room returns the distance from z to the edge of the set: negative outside, and
// infinite if there is no edge.
func (o *LocalSet) Room(z []float64) float64 {
	if o.Center != nil {
		return o.Radius - distance(z, o.Center)
	}
	room := math.Inf(1)
	for k, upper := range o.Upper {
		room = min(room, upper-kernel.Dot(z, o.Rows[k*len(z):]))
	}
	return room
}

// reach returns a factor in [0, 1] that brings z into the set, and 1 if no more
// than rounding keeps it out. An origin on the edge needs that allowance.
func (o *LocalSet) reach(z []float64) float64 {
	reach, length := 1.0, dense.Norm(z)
	allowance := 1e-12*length + 32*dense.Epsilon*o.Radius
	if o.Center != nil && o.Room(z) < -allowance {
		along := kernel.Dot(z, o.Center) / length
		aside := kernel.Dot(o.Center, o.Center) - along*along
		return min(max(along+math.Sqrt(max(o.Radius*o.Radius-aside, 0)), 0)/length, 1)
	}
	for k, upper := range o.Upper {
		if value := kernel.Dot(z, o.Rows[k*len(z):]); reach*value > upper+reach*allowance {
			reach = upper / value
		}
	}
	return reach
}

func distance(x, y []float64) float64 {
	square := 0.0
	for k, v := range x {
		square += (v - y[k]) * (v - y[k])
	}
	return math.Sqrt(square)
}
