package tatonne_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne"
	"github.com/tatonne/tatonne/safe"
)

// A market is firms that sell at the price 20 − Σx, and share a line that carries Σx and
// a load that drifts. Only firm 1 reads it.
type market struct {
	testing.TB
	firms  []*tatonne.Agent // nil for one that is down, whose last action stays
	x      []float64
	mean   []float64 // of x, over the last few hundred rounds
	cost   []float64
	limit  float64
	time   int
	random *rand.Rand
	eager  bool // members send just after they act
	lost   func(from, to int) bool
	bytes  int // of the last message
}

func firm(id, agents int, more string) string {
	limits := `"baseline": 0`
	if id == 1 {
		limits += fmt.Sprintf(`, "upper": [9], "margin": 7, "noise": 0.05, "row_norm": %v`, 1.2*math.Sqrt(float64(agents)))
	}
	return fmt.Sprintf(`"size": 1, "set": {"type": "box", "lower": 0, "upper": 10}, "goal": "maximize", "limits": {%s},
		"fleet": {"name": "line", "id": %d, "agents": %d, "plant": "shared"%s}`, limits, id, agents, more)
}

func newMarket(tb testing.TB, agents int, more string) *market {
	tb.Helper()
	m := &market{TB: tb, x: make([]float64, agents), mean: make([]float64, agents), limit: 9, random: rand.New(rand.NewPCG(1, 5)), lost: func(int, int) bool { return false }}
	for id := range agents {
		m.firms, m.cost = append(m.firms, create(tb, firm(id, agents, more))), append(m.cost, float64(id%4)/2)
	}
	return m
}

func (m *market) load() float64 { return floats.Sum(m.x) + 1 + 0.5*math.Sin(float64(m.time)/300) }

func (m *market) run(rounds int) {
	m.Helper()
	played, message := make([]int, len(m.firms)), []byte(nil)
	for range rounds {
		for id, agent := range m.firms {
			if agent == nil {
				continue
			}
			if m.eager {
				played[id], _ = agent.Act(m.x[id : id+1])
			}
			message = agent.Send(message)
			for _, to := range agent.Neighbours() {
				if m.bytes = len(message); m.firms[to] != nil && !m.lost(id, to) && m.firms[to].Receive(message) != nil {
					m.Fatalf("firm %d refused firm %d", to, id)
				}
			}
			if !m.eager {
				played[id], _ = agent.Act(m.x[id : id+1])
			}
		}
		load := m.load()
		if load > m.limit {
			m.Fatalf("round %d: %v carry %v", m.time, m.x, load)
		}
		for id, agent := range m.firms {
			f := tatonne.Feedback{Gradient: []float64{20 - floats.Sum(m.x) - m.x[id] - m.cost[id]}}
			if id == 1 {
				f.Readings = []float64{load + 0.05*m.random.NormFloat64()}
			}
			if agent != nil {
				observe(m, agent, played[id], f)
			}
		}
		floats.Scale(1-1.0/300, m.mean)
		floats.AddScaled(m.mean, 1.0/300, m.x)
		m.time++
	}
}

// wantEquilibrium checks for the variational one: the line is nearly full, and all firms
// pay one price for it, so that output plus cost is the same for each.
func (m *market) wantEquilibrium() {
	m.Helper()
	sums := floats.AddTo(slices.Clone(m.x), m.mean, m.cost)
	if m.load() < m.limit-0.7 || floats.Max(sums)-floats.Min(sums) > 1 {
		m.Errorf("round %d: %.2f carry %.2f", m.time, m.mean, m.load())
	}
}

// Among many coordinates, some estimated slopes are always far off, and a move seeks them out.
func TestALargePlantKeepsItsLimit(t *testing.T) {
	if testing.Short() {
		t.Skip("it has 100 members")
	}
	m := newMarket(t, 100, "")
	if m.run(700); m.load() < m.limit-0.7 {
		t.Errorf("the line carries only %.2f of %v", m.load(), m.limit)
	}
}

func TestASharedPlantReachesItsEquilibrium(t *testing.T) {
	for _, share := range []float64{0, 0.2, 0.5} {
		m := newMarket(t, 4, "")
		m.lost = func(int, int) bool { return m.random.Float64() < share }
		m.run(2500)
		m.wantEquilibrium()
		if s := m.firms[1].Status(); math.Abs(s.Limits[0].Reading-m.load()) > 0.3 || math.Abs(s.Limits[0].Slopes[0]-1) > 0.4 || s.Warnings != nil {
			t.Errorf("with %v lost: %+v", share, s)
		}
	}
}

func TestASharedPlantOutlastsAnyMember(t *testing.T) {
	for victim := range 3 {
		for name, revive := range map[string]func(old, last []byte) *tatonne.Agent{
			"resumed":  func(_, last []byte) *tatonne.Agent { return restore(t, last) },
			"restored": func(old, _ []byte) *tatonne.Agent { return must(tatonne.Restore(old)) },
			"anew":     func(_, _ []byte) *tatonne.Agent { return create(t, firm(victim, 4, "")) },
		} {
			t.Run(fmt.Sprint(name, victim), func(t *testing.T) {
				m := newMarket(t, 4, "")
				m.run(1000)
				old := m.firms[victim].Snapshot(nil)
				m.run(500)
				last := m.firms[victim].Snapshot(nil)
				if m.firms[victim] = nil; victim != 1 {
					m.x[victim] = 0 // its breaker opens
				}
				m.run(200)
				m.firms[victim] = revive(old, last)
				m.run(2500)
				m.wantEquilibrium()
			})
		}
	}
}

func TestMembersNeedNotCountRoundsAlike(t *testing.T) {
	for _, eager := range []bool{false, true} {
		for victim := range 3 {
			for missed := range 3 {
				t.Run(fmt.Sprint(eager, victim, missed), func(t *testing.T) {
					m := newMarket(t, 4, "")
					m.eager = eager
					m.run(800)
					agent := m.firms[victim]
					m.firms[victim] = nil
					m.run(missed)
					m.firms[victim] = agent
					if m.run(2000); !eager { // which stays safe, but learns slopes less well
						m.wantEquilibrium()
					} else if m.load() < 8 {
						t.Errorf("they carry %v", m.load())
					}
				})
			}
		}
	}
}

func TestAMemberThatIsCutOffBacksToItsBaseline(t *testing.T) {
	m := newMarket(t, 4, "")
	m.run(1500)
	m.lost = func(from, to int) bool { return from == 3 || to == 3 }
	m.run(200)
	if s := m.firms[3].Status(); m.x[3] != 0 || *s.Retreat != 1 || len(s.Warnings) != 1 || m.x[0] < 1 {
		t.Errorf("they play %v, and it says %+v", m.x, s)
	}
	m.lost = func(int, int) bool { return false }
	m.run(600)
	m.wantEquilibrium()
}

func TestPlayWaitsForAllWhoMayHaveASensor(t *testing.T) {
	for more, starts := range map[string]bool{"": false, `, "sensors": [1]`: true} {
		m := newMarket(t, 4, more)
		late := m.firms[3]
		m.firms[3] = nil
		m.run(800)
		if warnings := strings.Join(m.firms[0].Status().Warnings, ""); (m.load() > 8) != starts || strings.Contains(warnings, "[3]") == starts {
			t.Errorf("{%s}: they play %v, and say %q", more, m.x, warnings)
		}
		m.firms[3] = late
		m.run(3000)
		m.wantEquilibrium()
	}
}

func TestASharedPlantKeepsWhatItLearnedThroughAChange(t *testing.T) {
	m := newMarket(t, 4, "")
	m.run(1500)
	if err := m.firms[1].Change(tatonne.Change{Upper: []float64{7}}); err != nil {
		t.Fatal(err)
	}
	m.run(5) // the way round the ring
	m.limit, m.firms[1] = 7, restore(t, m.firms[1].Snapshot(nil))
	m.run(40)
	m.wantEquilibrium()
}

func TestResumingASharedPlantChangesNothing(t *testing.T) {
	unbroken, broken := newMarket(t, 3, ""), newMarket(t, 3, "")
	for round := range 200 {
		unbroken.run(1)
		broken.run(1)
		for id, agent := range broken.firms {
			snapshot := agent.Snapshot(nil)
			if broken.firms[id] = restore(t, snapshot); !bytes.Equal(snapshot, unbroken.firms[id].Snapshot(nil)) {
				t.Fatalf("round %d: firm %d differs", round, id)
			}
		}
	}
}

func TestASharedPlantRefusesOtherFleets(t *testing.T) {
	agent := create(t, firm(0, 3, ""))
	for _, other := range []*tatonne.Agent{create(t, firm(1, 4, "")), fleetMember(t, kinds["limits"], 1)} {
		if err := agent.Receive(other.Send(nil)); !errors.Is(err, safe.ErrMismatch) {
			t.Errorf("got %v, want a mismatch", err)
		}
	}
}

// Whatever its neighbour sends, a member neither panics nor leaves its set.
func FuzzSharedMessage(f *testing.F) {
	m := newMarket(f, 2, "")
	m.run(60)
	snapshots := [][]byte{m.firms[0].Snapshot(nil), m.firms[1].Snapshot(nil)}
	for _, agent := range m.firms {
		message := agent.Send(nil)
		f.Add(message[:len(message)-4])
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		for _, snapshot := range snapshots {
			agent := restore(t, snapshot)
			if agent.Receive(seal(body)) != nil {
				continue
			}
			for range 3 {
				agent.Send(nil)
				if _, x := agent.Act(nil); !(x[0] >= 0 && x[0] <= 10) {
					t.Fatalf("plays %v with %+v", x, agent.Status())
				}
			}
		}
	})
}

// BenchmarkSharedRound reports a member's time and message in a round, on a ring.
func BenchmarkSharedRound(b *testing.B) {
	for _, agents := range []int{10, 100} {
		b.Run(fmt.Sprint(agents), func(b *testing.B) {
			m := newMarket(b, agents, "")
			m.run(600)
			for b.Loop() {
				m.run(1)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*agents), "ns/member")
			b.ReportMetric(float64(m.bytes), "B/message")
		})
	}
}
