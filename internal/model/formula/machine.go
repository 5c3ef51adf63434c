package formula

import (
	"sync"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// A Point is where expressions are computed.
type Point struct {
	Profile []float64
	Params  []float64 // those that are varied; see [NewScope]
	Weights []float64 // for [Scope.WeightedGradient]
	Round   int
	Agent   int // for [Scope.Loss]
}

func (at *Point) vector(which inputs) []float64 {
	switch which {
	case readsParam:
		return at.Params
	case readsWeight:
		return at.Weights
	}
	return at.Profile
}

// A Team shares work among threads.
type Team interface {
	// Do calls task(0) to task(n − 1), perhaps concurrently, and waits for them.
	Do(n int, task func(i int))
}

// A Machine runs a program at one point after another, without allocating.
type Machine struct {
	program      *Program
	tables       [][]float64
	round, agent float64
	value        [1]float64

	team      Team
	current   *stage // the shared stage that the team is working on
	part      func(int)
	subtotals [maxParts]float64 // of its parts, if it is one long sum
	serial    *frame
	frames    sync.Pool // for what runs concurrently
}

// NewMachine returns a machine that shares large sums among the team, which may be nil.
func (p *Program) NewMachine(team Team) *Machine {
	m := &Machine{program: p, tables: make([][]float64, len(p.tables)), team: team}
	for k, t := range p.tables {
		if m.tables[k] = t.values; t.values == nil && t.vector == 0 {
			m.tables[k] = make([]float64, t.size)
		}
	}
	m.part, m.serial = m.runPart, m.newFrame()
	m.frames.New = func() any { return m.newFrame() }
	return m
}

// Prepare computes all that the outputs need to know of the point, apart from
// each player's own action. The profile may change once it has returned.
func (m *Machine) Prepare(at Point) {
	m.round, m.agent = float64(at.Round), float64(at.Agent)
	for k, t := range m.program.tables {
		if t.vector != 0 {
			m.tables[k] = at.vector(t.vector)[t.offset:][:t.size]
		}
	}
	for _, s := range m.program.shared {
		parts := s.parts()
		if parts <= 1 {
			m.serial.run(s, m.tables[s.table], 0)
			continue
		}
		if m.current = s; m.team != nil {
			m.team.Do(parts, m.part)
		} else {
			for part := range parts {
				m.runPart(part)
			}
		}
		if s.size == 1 {
			m.tables[s.table][0] = kernel.Sum(m.subtotals[:parts])
		}
	}
}

const maxParts = 64

// parts returns the number of pieces worth cutting a stage's first loop into. It
// does not depend on the team, and so no bit of the result does.
func (s *stage) parts() int {
	const grain = 1 << 14
	if s.work < grain || s.cumulative != 0 || s.size == 1 && s.reduction != opSum {
		return 1
	}
	return min(int(s.work/grain), s.loops[0].extent, maxParts)
}

func (m *Machine) runPart(part int) {
	s, f := m.current, m.frames.Get().(*frame)
	rows, parts := s.loops[0], s.parts()
	lo, hi := rows.extent*part/parts, rows.extent*(part+1)/parts
	if s.size == 1 {
		m.subtotals[part] = f.subtotal(s, lo, hi)
	} else {
		f.run(s, m.tables[s.table][lo*rows.stride:hi*rows.stride], lo)
	}
	m.frames.Put(f)
}

// Block writes to dst an output's values for some players of its family: those
// from first on, whose actions are x. Calls may be concurrent.
func (m *Machine) Block(output int, dst, x []float64, first int) {
	s := m.program.outputs[output]
	f := m.serial
	if len(m.program.outputs) > 1 || len(dst) < s.size { // there are other blocks
		f = m.frames.Get().(*frame)
		defer m.frames.Put(f)
	}
	players := len(dst) / s.loops[0].stride
	f.block, f.blockStart = x, first*len(x)/players
	f.run(s, dst, first)
}

// Run writes to dst the values of all outputs at the point, one after another.
func (p *Program) Run(dst []float64, at Point) {
	m := p.borrow()
	m.run(dst, at)
	p.machines.Put(m)
}

// Size returns the number of values that Run writes.
func (p *Program) Size() int {
	size := 0
	for _, s := range p.outputs {
		size += s.size
	}
	return size
}

// Value is Run for a program whose outputs are one number.
func (p *Program) Value(at Point) float64 {
	m := p.borrow()
	m.run(m.value[:], at)
	value := m.value[0]
	p.machines.Put(m)
	return value
}

func (p *Program) borrow() *Machine {
	if m, ok := p.machines.Get().(*Machine); ok {
		return m
	}
	return p.NewMachine(nil)
}

func (m *Machine) run(dst []float64, at Point) {
	m.Prepare(at)
	f := m.serial
	f.block = at.Profile
	for _, s := range m.program.outputs {
		f.blockStart = -s.ownOffset
		f.run(s, dst[:s.size], 0)
		dst = dst[s.size:]
	}
}
