package safe

import (
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tatonne/tatonne/network"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
)

func TestEXTRAMatchesGolden(t *testing.T) {
	var golden struct {
		Mixing, Limit     [][]float64
		Ridge, Step       float64
		Actions, Readings [][][]float64
		Estimates         map[string][][][]float64
	}
	data, err := os.ReadFile("testdata/extra.json")
	if err == nil {
		err = json.Unmarshal(data, &golden)
	}
	graph, _ := network.Spec{Type: "path"}.Build(4)
	if err != nil {
		t.Fatal(err)
	}
	p := &Plan{dim: 2, features: 2, rows: 3}
	var agents [4]extra
	var iterates [4][]float64
	for i := range agents {
		s := p.newSums()
		for k, action := range golden.Actions[i] {
			s.add(p, action, golden.Readings[i][k])
		}
		agents[i], iterates[i] = newExtra(2, 3), make([]float64, 6)
		agents[i].load(p, s, golden.Ridge/4)
	}
	checked := 0
	for k := 1; k <= 2000; k++ {
		last := iterates
		for i := range agents {
			pull := make([]float64, 6)
			for n, j := range graph.Neighbours(i) {
				weight := graph.Weights(i)[n]
				if math.Abs(weight-golden.Mixing[i][j]) > 1e-15 {
					t.Fatalf("weight (%d, %d) is %v, want %v", i, j, weight, golden.Mixing[i][j])
				}
				floats.AddScaled(pull, weight, floats.SubTo(make([]float64, 6), last[j], last[i]))
			}
			iterates[i] = make([]float64, 6)
			agents[i].advance(iterates[i], last[i], pull, golden.Step)
		}
		for i, want := range golden.Estimates[strconv.Itoa(k)] {
			if checked++; !floats.EqualApprox(iterates[i], slices.Concat(want...), 1e-12) {
				t.Errorf("step %d, agent %d: got %v, want %v", k, i, iterates[i], want)
			}
		}
	}
	if checked != 4*len(golden.Estimates) {
		t.Errorf("checked %d estimates of %d", checked, 4*len(golden.Estimates))
	}
	for i, got := range iterates {
		if !floats.EqualApprox(got, slices.Concat(golden.Limit...), 1e-11) {
			t.Errorf("agent %d ends at %v, want %v", i, got, golden.Limit)
		}
	}
}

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
		gram, moment := mat.NewDense(2, 2, []float64{p.ridge(), 0, 0, p.ridge()}), mat.NewVecDense(2, nil)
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
			if got := m.method.(*ogd).rows; floats.Distance(got, want.RawVector().Data, 2) > 1.0/rounds {
				t.Errorf("agent %d holds %v, want %v", i, got, want.RawVector().Data)
			}
		}
	}
}
