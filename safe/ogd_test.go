package safe

import (
	"errors"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tatonne/tatonne/network"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
)

// The stop is computed, so each member must be as near the fleet's ridge estimate as
// the margin assumes, whatever the links lose.
func TestAgreementIsWithinItsTolerance(t *testing.T) {
	const agents, rounds = 6, 100_000
	graph, _ := network.Spec{Type: "path"}.Build(agents)
	for _, known := range []set.Set{nil, set.Box{Lower: []float64{0, 0}, Upper: []float64{1, 1}}} {
		p, err := NewPlan(Config{
			Size: 2, Set: known, Graph: graph, Rounds: rounds, Learner: Learner{Method: OGD, Explore: 40},
			Limits: Limits{Upper: []float64{1}, Baseline: param.All(0), BaselineReadings: []float64{0}, Radius: 2, RowNorm: 1, Noise: 0.2},
		})
		if err != nil {
			t.Fatal(err)
		}
		var members []*Member
		for i := range agents {
			members = append(members, newMember(p, i))
		}
		random, x := rand.New(rand.NewPCG(1, 1)), make([]float64, 2)
		gram, moment := mat.NewDense(2, 2, []float64{0.2 * 0.2, 0, 0, 0.2 * 0.2}), mat.NewVecDense(2, nil)
		for round := range 1500 {
			for i, m := range members {
				m.Act(x)
				y := 0.6*x[0] - 0.8*x[1] + 0.2*random.NormFloat64()
				if round < 40 {
					gram.RankOne(gram, 1, mat.NewVecDense(2, x), mat.NewVecDense(2, x))
					moment.AddScaledVec(moment, y, mat.NewVecDense(2, x))
				}
				err = errors.Join(err, m.Observe(round, x, nil, []float64{y}))
				message := m.Send()
				for _, j := range graph.Neighbours(i) {
					if random.Float64() > 0.2 {
						err = errors.Join(err, members[j].Receive(message))
					}
				}
			}
		}
		var want mat.VecDense
		if err := errors.Join(err, want.SolveVec(gram, moment)); err != nil {
			t.Fatal(err)
		}
		for i, m := range members {
			if got, _, _ := m.role.(*controller).method.(*ogd).agreement.Agreed(); floats.Distance(got, want.RawVector().Data, 2) > 1.0/rounds {
				t.Errorf("agent %d holds %v, want %v", i, got, want.RawVector().Data)
			}
		}
	}
}
