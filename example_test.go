package tatonne_test

import (
	"fmt"
	"log"

	"github.com/tatonne/tatonne"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
)

// An agent finds the least of (x − 3)², though each gradient comes two rounds late.
func Example() {
	agent, err := tatonne.New(tatonne.Config{
		Size: 1,
		Set:  set.Spec{Type: "box", Lower: param.All(0), Upper: param.All(10)},
		Goal: tatonne.Minimize,
	})
	if err != nil {
		log.Fatal(err)
	}
	var played []float64
	for range 300 {
		round, action := agent.Act(nil)
		played = append(played, action[0])
		if past := round - 2; past >= 0 {
			if _, err := agent.Observe(past, tatonne.Feedback{Gradient: []float64{2 * (played[past] - 3)}}); err != nil {
				log.Fatal(err)
			}
		}
	}
	status := agent.Status()
	fmt.Printf("%.3f, with %d rounds unanswered\n", status.Action, status.Pending)
	// Output: [3.000], with 2 rounds unanswered
}

// A snapshot holds the description too, and the rounds that await an answer.
func ExampleRestore() {
	agent, err := tatonne.New(tatonne.Config{Size: 2, Set: set.Spec{Type: "simplex"}, Goal: tatonne.Maximize})
	if err != nil {
		log.Fatal(err)
	}
	round, _ := agent.Act(nil)
	snapshot := agent.Snapshot(nil)

	restored, err := tatonne.Restore(snapshot)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(restored.Observe(round, tatonne.Feedback{Gradient: []float64{1, 0}}))
	fmt.Println(restored.Observe(round, tatonne.Feedback{Gradient: []float64{1, 0}}))
	// Output:
	// true <nil>
	// false <nil>
}
