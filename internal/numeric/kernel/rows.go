package kernel

import "slices"

// Rows cuts a flat slice into rows, none of them empty. The slice with an entry
// for each row says how many there are. Short rows are fastest out of place.
type Rows struct {
	Width   int   // the length of every row, if Offsets is nil
	Offsets []int // rising from 0: where each row starts, and where the last ends
}

// RowsOf returns the rows of a layout of players.
func RowsOf[L interface {
	Width() int
	Offsets() []int
}](layout L) Rows {
	return Rows{layout.Width(), layout.Offsets()}
}

func (r Rows) start(i int) int {
	if r.Offsets == nil {
		return i * r.Width
	}
	return r.Offsets[i]
}

func (r Rows) row(x []float64, i int) []float64 { return x[r.start(i):r.start(i+1)] }

// Sums sets dst[i] to the sum of row i of x.
func (r Rows) Sums(dst, x []float64) { rowSums(dst, x[:r.start(len(dst))], r.Width, r.Offsets) }

func rowSumsGo(dst, x []float64, width int, offsets []int) {
	for i := range dst {
		dst[i] = sumGo(Rows{width, offsets}.row(x, i))
	}
}

// Spread fills row i of dst with values[i].
func (r Rows) Spread(dst, values []float64) {
	spread(dst[:r.start(len(values))], values, r.Width, r.Offsets)
}

func spreadGo(dst, values []float64, width int, offsets []int) {
	for i, value := range values {
		row := Rows{width, offsets}.row(dst, i)
		for k := range row {
			row[k] = value
		}
	}
}

// Lower subtracts from each row of x its largest entry, or floor if that is
// larger, so that no exponential of dst overflows. drops[i] is floor, lowered
// with row i.
func (r Rows) Lower(dst, drops, x []float64, floor float64) {
	n := r.start(len(drops))
	lowerRows(dst[:n], drops, x[:n], floor, r.Width, r.Offsets)
}

func lowerRowsGo(dst, drops, x []float64, floor float64, width int, offsets []int) {
	r := Rows{width, offsets}
	for i := range drops {
		top := max(slices.Max(r.row(x, i)), floor)
		drops[i] = floor - top
		affineGo(r.row(dst, i), 1, r.row(x, i), -top)
	}
}

// Share divides totals[i] in proportion among row i of x and rest[i], and writes
// the row's shares to dst.
func (r Rows) Share(dst, x, totals, rest []float64) {
	n := r.start(len(totals))
	shareRows(dst[:n], x[:n], totals, rest[:len(totals)], r.Width, r.Offsets)
}

func shareRowsGo(dst, x, totals, rest []float64, width int, offsets []int) {
	r := Rows{width, offsets}
	for i, total := range totals {
		affineGo(r.row(dst, i), total/(sumGo(r.row(x, i))+rest[i]), r.row(x, i), 0)
	}
}

// Waterfill sets row i of dst to max(x − level, 0), for the least level ≥ floor
// at which the row sums to at most totals[i].
func (r Rows) Waterfill(dst, x, totals []float64, floor float64) {
	n := r.start(len(totals))
	waterfill(dst[:n], x[:n], totals, floor, r.Width, r.Offsets)
}

// waterfillGo is Michelot's iteration. It measures from each row's top, so that
// the result keeps its precision however far x has wandered.
func waterfillGo(dst, x, totals []float64, floor float64, width int, offsets []int) {
	r := Rows{width, offsets}
	for i, total := range totals {
		out, in := r.row(dst, i), r.row(x, i)
		top := slices.Max(in)
		level := max(floor-top, -total)
		for rising := true; rising; {
			sum, count := 0.0, 0.0
			for _, v := range in {
				if v-top > level {
					sum, count = sum+(v-top), count+1
				}
			}
			better := (sum - total) / count
			if rising = better > level; rising {
				level = better
			}
		}
		for k, v := range in {
			out[k] = max(v-top-level, 0)
		}
	}
}

// CopyRows copies x, which is rows of width, to rows that start stride apart in dst.
func CopyRows(dst []float64, stride int, x []float64, width int) {
	if rows := len(x) / width; rows > 0 {
		copyRows(dst[:(rows-1)*stride+width], stride, x, width, rows)
	}
}

func copyRowsGo(dst []float64, stride int, x []float64, width, rows int) {
	for i := range rows {
		copy(dst[i*stride:], x[i*width:][:width])
	}
}
