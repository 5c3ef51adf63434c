package traffic

import (
	"iter"
	"math"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// pageSize links share a cache line.
const pageSize = 8

// A pagedFlow holds one origin's flow on each link. An origin with few destinations
// uses few links, so a page of links takes memory only once one of them has flow.
type pagedFlow struct {
	links  int
	offset []int32   // of each page in values; 0 for the page of zeros, which all unused ones share
	values []float64 // that page, and then the others
	dense  bool      // it has every page, in order
}

// newPagedFlow returns a flow of 0, with room for the links that are about to be used.
func newPagedFlow(links int, used []int32) pagedFlow {
	f := pagedFlow{links: links, offset: make([]int32, (links+pageSize-1)/pageSize)}
	pages := 0
	for _, l := range used {
		pages += int(1 - f.offset[l/pageSize])
		f.offset[l/pageSize] = 1
	}
	f.dense = 2*pages > len(f.offset)
	size := pageSize
	for p, wanted := range f.offset {
		if wanted != 0 || f.dense {
			f.offset[p], size = int32(size), size+pageSize
		}
	}
	f.values = make([]float64, size, f.capacityFor(size))
	return f
}

// capacityFor returns room for so many values and some more, short of what append would take.
func (f *pagedFlow) capacityFor(size int) int {
	return min(size+size/4+pageSize, (len(f.offset)+1)*pageSize)
}

func (f *pagedFlow) bytes() float64 { return float64(4*len(f.offset) + 8*cap(f.values)) }

func (f *pagedFlow) at(l int32) float64 {
	return f.values[uint32(f.offset[uint32(l)/pageSize])+uint32(l)%pageSize]
}

// ref returns the place of link l's flow, which lasts until the next call.
func (f *pagedFlow) ref(l int32) *float64 {
	offset := &f.offset[uint32(l)/pageSize]
	if *offset == 0 {
		*offset = f.newPage()
	}
	return &f.values[uint32(*offset)+uint32(l)%pageSize]
}

func (f *pagedFlow) newPage() int32 {
	size := len(f.values)
	if size+pageSize > cap(f.values) {
		f.values = append(make([]float64, 0, f.capacityFor(size)), f.values...)
	}
	f.values = f.values[:size+pageSize]
	return int32(size)
}

// runs yields the flows on stretches of links, each with its first link. The rest have none.
func (f *pagedFlow) runs() iter.Seq2[int32, []float64] {
	return func(yield func(int32, []float64) bool) {
		if f.dense {
			yield(0, f.values[pageSize:][:f.links])
			return
		}
		for p, offset := range f.offset {
			if offset != 0 && !yield(int32(p*pageSize), f.values[offset:][:min(pageSize, f.links-p*pageSize)]) {
				return
			}
		}
	}
}

// addTo adds the flow to a total for each link.
func (f *pagedFlow) addTo(total []float64) {
	for first, flows := range f.runs() {
		if f.dense {
			kernel.Add(total, total, flows)
			continue
		}
		for k, x := range flows {
			total[int(first)+k] += x
		}
	}
}

// bottleneck returns the least flow on the links.
func (f *pagedFlow) bottleneck(links []int32) float64 {
	least := math.Inf(1)
	for _, l := range links {
		if x := f.at(l); x < least {
			if least = x; least == 0 {
				break
			}
		}
	}
	return least
}

// withdraw takes amount off the links, and with it what only rounding would leave.
func (f *pagedFlow) withdraw(links []int32, amount float64) {
	for _, l := range links {
		x := f.ref(l)
		if *x -= amount; *x < 1e-14*amount {
			*x = 0
		}
	}
}

func (f *pagedFlow) deposit(links []int32, amount float64) {
	for _, l := range links {
		*f.ref(l) += amount
	}
}
