// Package filter holds the safety filters, which turn the point that a learner wants
// into a near one that a model of the limits shows to be safe. Points are those of
// package limit.
package filter

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/internal/agent/limit"
	"github.com/tatonne/tatonne/internal/agent/state"
	"github.com/tatonne/tatonne/internal/numeric/cone"
)

// PlaceProbes returns a cube inside both the known set and the safe ball: its centre,
// and how far each coordinate of a corner lies from that. The centre is the baseline,
// unless that is so near the set's edge that one further in gives twice the room.
func PlaceProbes(frame *cone.Frame, ball float64) (center []float64, unit float64) {
	center = make([]float64, frame.Size())
	spread := min(ball, frame.Room(center))
	if inner, room := frame.Inner(); spread < ball {
		if scale := min(1, ball/(floats.Norm(inner, 2)+room)); scale*room > 2*spread {
			floats.ScaleTo(center, scale, inner)
			spread = scale * room
		}
	}
	return center, spread / math.Sqrt(float64(len(center)))
}

// An Explorer draws a member's random numbers. They depend only on the seed and two
// keys, so that a snapshot needs no generator.
type Explorer struct {
	model  *limit.Linear
	center []float64
	unit   float64
	seed   uint64
	id     int

	source rand.PCG
	random *rand.Rand
}

// NewExplorer returns that of member id, whose probes [PlaceProbes] has placed.
func NewExplorer(model *limit.Linear, center []float64, unit float64, seed uint64, id int) *Explorer {
	e := &Explorer{model: model, center: center, unit: unit, seed: seed, id: id}
	e.random = rand.New(&e.source)
	return e
}

// Probe writes a random corner of the cube, which is safe whatever the limits are.
func (e *Explorer) Probe(z []float64, round int) {
	scale, random := e.scale(), e.draws(e.id, round)
	for i, c := range e.center {
		z[i] = scale * (c + e.unit*float64(1-2*random.IntN(2)))
	}
}

// Center writes the centre of the cube.
func (e *Explorer) Center(z []float64) { floats.ScaleTo(z, e.scale(), e.center) }

func (e *Explorer) scale() float64 { return e.model.SafeRadius() / e.model.Ball }

func (e *Explorer) draws(stream, index int) *rand.Rand {
	e.source.Seed(e.seed^uint64(stream)*0x9e3779b97f4a7c15, uint64(index)*0xbf58476d1ce4e5b9)
	return e.random
}

// A projector can be saved with the state from which its next projection starts.
type projector struct {
	*cone.Projector
	saved []byte
}

// state passes that state through c. When reading, aim the projector first.
func (p *projector) state(c *state.Codec, name string) {
	p.saved = p.AppendState(p.saved[:0])
	saved := p.saved
	if c.Bytes(name, &saved); c.Loaded() {
		c.Check(name, p.LoadState(saved) == nil)
	}
}
