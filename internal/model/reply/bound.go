package reply

import (
	"container/heap"
	"math"
	"slices"
)

// A cell is a part of a player's box, with the most that the payoff can be in it.
type cell struct {
	lower, upper []float64
	ceiling      float64
	cut          int // the coordinate that leaves the payoff least certain
}

type cells []cell

func (c cells) Len() int           { return len(c) }
func (c cells) Less(i, j int) bool { return c[i].ceiling > c[j].ceiling }
func (c cells) Swap(i, j int)      { c[i], c[j] = c[j], c[i] }
func (c *cells) Push(x any)        { *c = append(*c, x.(cell)) }

func (c *cells) Pop() any {
	last := (*c)[len(*c)-1]
	*c = (*c)[:len(*c)-1]
	return last
}

// branchAndBound searches the box by interval arithmetic, halving at most so many cells.
// It reports whether that proved that nothing beats the best point by more than the margin.
func (p *player) branchAndBound(margin float64, limit int) bool {
	slopes := make([]float64, 2*len(p.action))
	queue := cells{p.bound(p.lower, p.upper, slopes)}
	for range limit {
		if len(queue) == 0 || queue[0].ceiling <= p.best.value+margin+8*epsilon*math.Abs(p.best.value) {
			return true
		}
		c := heap.Pop(&queue).(cell)
		lo, hi := c.lower[c.cut], c.upper[c.cut]
		if lo == hi {
			continue
		}
		middle := p.halfway(c.cut, lo, hi)
		c.upper[c.cut] = middle
		heap.Push(&queue, p.bound(c.lower, c.upper, slopes))
		c.lower[c.cut], c.upper[c.cut] = math.Nextafter(middle, hi), hi
		heap.Push(&queue, p.bound(c.lower, c.upper, slopes))
	}
	return false
}

// halfway returns a number from lo up to but not including hi. Far from the action it
// is halfway in powers of ten, so that a loose bound costs little.
func (p *player) halfway(k int, lo, hi float64) float64 {
	middle, x, size := lo/2+hi/2, p.action[k], 4*p.size[k]
	if near := max(lo-x, x-hi, 0) + size; hi-lo > 16*near {
		middle = x + size*math.Sinh(math.Asinh((lo-x)/size)/2+math.Asinh((hi-x)/size)/2)
	}
	if lo <= middle && middle < hi {
		return middle
	}
	return lo
}

// bound returns the cell of a box, and tries its middle. Where the payoff only rises or
// only falls in a coordinate, the cell keeps just the upper face.
func (p *player) bound(lower, upper, slopes []float64) cell {
	n := len(lower)
	both, least, most := slices.Concat(lower, upper), slopes[:n], slopes[n:]
	c := cell{lower: both[:n], upper: both[n:]}
	c.ceiling = p.enclose(least, most, lower, upper)
	if c.ceiling <= p.best.value {
		return c
	}
	rise, worst, widest := 0.0, 0.0, 0.0
	for k := range n {
		if least[k] >= 0 {
			c.lower[k] = c.upper[k]
		} else if most[k] <= 0 {
			c.upper[k] = c.lower[k]
		}
		p.trial[k] = c.lower[k]/2 + c.upper[k]/2
		if width := c.upper[k] - c.lower[k]; width > 0 {
			doubt := max(-least[k], most[k]) * width / 2
			if rise += doubt; doubt > worst || doubt == worst && width/p.size[k] > widest {
				c.cut, worst, widest = k, doubt, width/p.size[k]
			}
		}
	}
	// By the mean value theorem, which is far sharper near a summit.
	if value := p.evaluate(p.trial); value+rise < c.ceiling && (rise == 0 || !math.IsInf(value, -1)) {
		c.ceiling = value + rise
	}
	return c
}
