package team

import (
	"testing"
	"time"
)

func TestEveryTaskRunsOnce(t *testing.T) {
	team := New(0, 8)
	defer team.Close()
	runs, busy := make([]int, 40), make([]int, team.Size())
	for loop := range 2000 {
		if loop%500 == 0 {
			time.Sleep(3 * patience) // let the helpers fall asleep
		}
		n := loop % len(runs)
		clear(runs)
		team.Each(n, func(member, i int) { busy[member]++; runs[i]++ })
		team.Do(n, func(i int) { runs[i]++ })
		for i, count := range runs[:n] {
			if count != 2 {
				t.Fatalf("task %d of %d ran %d times in two loops", i, n, count)
			}
		}
	}
}
