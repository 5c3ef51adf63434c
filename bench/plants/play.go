package main

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne"
	"github.com/tatonne/tatonne/internal/numeric/cuts"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/safe"
	"github.com/tatonne/tatonne/set"
)

// every is the rounds between those whose value is scored.
const every = 23

// A trial says what befalls the members of a shared plant.
type trial struct {
	lost float64 // the share of messages
	// The victim stops in a round, while the plant holds its last action, and is restored
	// so many rounds later.
	victim, killed, down int
}

// An owner is a member's agent, with the number that it gave each round of the plant's.
type owner struct {
	member
	agent  *tatonne.Agent
	rounds map[int]int
}

func pick[T any](from []T, places []int) (picked []T) {
	for _, i := range places {
		picked = append(picked, from[i])
	}
	return picked
}

func count(n int) (list []int) {
	for i := range n {
		list = append(list, i)
	}
	return list
}

// owners returns agents that are told neither drift nor curvature.
func (p *plant) owners(seed uint64) (list []*owner, err error) {
	members := p.members
	if members == nil {
		members = []member{{count(len(p.lower)), count(len(p.limit))}}
	}
	for i, m := range members {
		c := tatonne.Config{
			Size: len(m.coordinates), Goal: tatonne.Maximize, Seed: 100*seed + uint64(i) + 1,
			Set: set.Spec{Type: "box", Lower: param.List(pick(p.lower, m.coordinates)...), Upper: param.List(pick(p.upper, m.coordinates)...)},
			Limits: &safe.Limits{
				Baseline: param.List(pick(p.baseline, m.coordinates)...),
				Upper:    pick(p.limit, m.sensors), Margins: pick(p.margin, m.sensors), Noises: pick(p.noise, m.sensors),
			},
		}
		if p.floor != nil {
			c.Limits.Lower = pick(p.floor, m.sensors)
		}
		if p.members == nil {
			c.Limits.Slopes = p.slopes
		} else {
			c.Fleet = &tatonne.Fleet{Name: "plant", ID: i, Agents: len(members), Plant: tatonne.Shared}
			for _, k := range m.sensors {
				c.Limits.RowNorms = append(c.Limits.RowNorms, floats.Norm(p.slopes[k], 2))
			}
		}
		agent, err := tatonne.New(c)
		if err != nil {
			return nil, err
		}
		list = append(list, &owner{m, agent, map[int]int{}})
	}
	return list, nil
}

// A score says how a run went.
type score struct {
	violations int     // the rounds over a limit
	worst      float64 // by how many deviations of the noise the worst round was over
	gain       float64 // over the baseline, in the rounds that are scored
}

type record struct{ action, gradient, readings []float64 }

// play runs agents on a plant.
func (p *plant) play(seed uint64, trial trial) (s score, err error) {
	owners, err := p.owners(seed)
	random, x, log := rand.New(rand.NewPCG(seed, 3)), slices.Clone(p.baseline), []record{}
	truth := p.read(x, 0)
	s.worst = math.Inf(-1)
	for t := 0; t < p.rounds && err == nil; t++ {
		up := slices.Clone(owners)
		if victim := owners[trial.victim]; t >= trial.killed && t < trial.killed+trial.down {
			up[trial.victim] = nil
		} else if trial.down > 0 && t == trial.killed+trial.down {
			victim.agent, err = tatonne.Resume(victim.agent.Snapshot(nil))
		}
		for _, o := range up {
			if past := t - p.delay - 1; o != nil && past >= 0 {
				err = errors.Join(err, o.observe(past, log[past]))
			}
		}
		top := p.top(t)
		for _, o := range up {
			if o != nil {
				err = errors.Join(err, o.tell(up, random, trial.lost), o.act(x, top, t, p.ceiling != nil))
			}
		}
		applied := slices.Clone(x)
		for j := range applied {
			applied[j] = min(applied[j], top[j])
		}
		if p.faulty && t >= 1200 && t < 1210 {
			copy(applied, p.baseline)
		}
		for k, steady := range p.read(applied, t) {
			truth[k] = p.inertia*truth[k] + (1-p.inertia)*steady
		}
		s.add(p, applied, truth, t)
		log = append(log, record{applied, p.gradient(applied), p.measure(truth, t, random)})
	}
	return s, err
}

func (o *owner) observe(t int, r record) (err error) {
	if round, played := o.rounds[t]; played {
		_, err = o.agent.Observe(round, tatonne.Feedback{
			Action: pick(r.action, o.coordinates), Gradient: pick(r.gradient, o.coordinates), Readings: pick(r.readings, o.sensors),
		})
	}
	return err
}

func (o *owner) tell(up []*owner, random *rand.Rand, lost float64) (err error) {
	message := o.agent.Send(nil)
	for _, to := range o.agent.Neighbours() {
		if up[to] != nil && random.Float64() >= lost {
			err = errors.Join(err, up[to].agent.Receive(message))
		}
	}
	return err
}

func (o *owner) act(x, top []float64, t int, bounded bool) error {
	var upper []float64
	if bounded {
		upper = pick(top, o.coordinates)
	}
	round, action, err := o.agent.ActWithin(nil, nil, upper)
	o.rounds[t] = round
	for i, value := range action {
		x[o.coordinates[i]] = value
	}
	return err
}

// measure returns what the sensors make of the true readings.
func (p *plant) measure(truth []float64, t int, random *rand.Rand) []float64 {
	readings := slices.Clone(truth)
	for k, noise := range p.noise {
		if p.faulty { // Student's distribution of 3 degrees, scaled to a variance of 1
			noise /= floats.Norm([]float64{random.NormFloat64(), random.NormFloat64(), random.NormFloat64()}, 2)
		}
		if readings[k] += noise * random.NormFloat64(); p.faulty && random.Float64() < 0.05 {
			readings[k] = math.NaN()
		}
	}
	if p.faulty && t%500/2 == 150 {
		readings[0] = 0
	}
	return readings
}

func (s *score) add(p *plant, x, truth []float64, t int) {
	over := math.Inf(-1)
	for k, reading := range truth {
		if over = max(over, (reading-p.limit[k])/p.noise[k]); p.floor != nil {
			over = max(over, (p.floor[k]-reading)/p.noise[k])
		}
	}
	if s.worst = max(s.worst, over); over > 0 {
		s.violations++
	}
	if t%every == 0 {
		s.gain += p.value(x) - p.value(p.baseline)
	}
}

// best returns what full knowledge gains over the baseline in the rounds that are
// scored. It climbs within the limits' tangents, in units of each coordinate's range.
func (p *plant) best() (gain float64) {
	n := len(p.lower)
	width, x, projection := floats.SubTo(make([]float64, n), p.upper, p.lower), slices.Clone(p.baseline), cuts.New(n)
	scale := floats.Norm(floats.MulTo(make([]float64, n), p.gradient(x), width), math.Inf(1))
	for t := 0; t < p.rounds; t += every {
		top := p.top(t)
		for step := 0.5; step > 1e-3; step *= 0.9 {
			move := floats.MulTo(make([]float64, n), p.gradient(x), width)
			floats.Scale(step/scale, move)
			projection.Start(move, 1)
			here, rows := p.read(x, t), make([]float64, n*len(p.limit))
			for j := range n {
				axis, moved := make([]float64, n), slices.Clone(x)
				axis[j] = 1
				projection.Add(axis, min((top[j]-x[j])/width[j], 0.2))
				axis[j] = -1
				projection.Add(axis, (x[j]-p.lower[j])/width[j])
				moved[j] -= 1e-6 * width[j]
				for k, there := range p.read(moved, t) {
					rows[k*n+j] = (here[k] - there) / 1e-6
				}
			}
			for k, reading := range here {
				if projection.Add(rows[k*n:][:n], p.limit[k]-reading); p.floor != nil {
					projection.Add(floats.ScaleTo(move, -1, rows[k*n:][:n]), reading-p.floor[k])
				}
			}
			if !projection.Solve() {
				return math.NaN()
			}
			floats.Add(x, floats.MulTo(move, projection.X, width))
		}
		gain += p.value(x) - p.value(p.baseline)
	}
	return gain
}
