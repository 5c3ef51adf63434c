// Package sparse holds matrices in which most entries are zero.
package sparse

import "slices"

// A Matrix is stored in compressed sparse rows (CSR). Its pattern, the places of
// the stored entries, may include some whose value is zero. Matrix{Columns: n} has
// no rows.
type Matrix struct {
	Columns int
	Start   []int   // row i is entries Start[i] to Start[i+1] − 1
	Index   []int32 // each entry's column, ascending within a row
	Values  []float64
}

// Rows returns the number of rows.
func (m *Matrix) Rows() int { return max(len(m.Start)-1, 0) }

// Row returns the columns and the values of row i, in place.
func (m *Matrix) Row(i int) (index []int32, values []float64) {
	lo, hi := m.Start[i], m.Start[i+1]
	return m.Index[lo:hi:hi], m.Values[lo:hi:hi]
}

// Append adds a row, whose columns ascend.
func (m *Matrix) Append(index []int32, values []float64) {
	if len(m.Start) == 0 {
		m.Start = []int{0}
	}
	m.Index, m.Values = append(m.Index, index...), append(m.Values, values...)
	m.Start = append(m.Start, len(m.Index))
}

// nearlyFull reports whether a row had better keep its zeros, since vector loops
// outrun indexing from an eighth full.
func nearlyFull(nonzeros, columns int) bool { return 8*nonzeros >= columns }

// AppendScaled adds a multiple of a row, with its zeros if it is nearly full.
func (m *Matrix) AppendScaled(scale float64, row Vector) {
	if nearlyFull(len(row.Index), m.Columns) {
		full := make([]float64, m.Columns)
		row.AddTo(full, 0, scale)
		m.AppendDense(full)
		return
	}
	for _, a := range row.Values {
		m.Values = append(m.Values, scale*a)
	}
	m.Append(row.Index, nil)
}

// AppendDense adds a row that is given in full, with its zeros if it is nearly full.
func (m *Matrix) AppendDense(row []float64) {
	nonzeros := 0
	for _, a := range row {
		if a != 0 {
			nonzeros++
		}
	}
	for j, a := range row {
		if a != 0 || nearlyFull(nonzeros, len(row)) {
			m.Index, m.Values = append(m.Index, int32(j)), append(m.Values, a)
		}
	}
	m.Append(nil, nil) // ends the row
}

// Dense returns the rows in full.
func (m *Matrix) Dense() [][]float64 {
	var rows [][]float64
	for i := range m.Rows() {
		rows = append(rows, make([]float64, m.Columns))
		m.AddRow(rows[i], 1, i)
	}
	return rows
}

// Vector returns row i, in place.
func (m *Matrix) Vector(i int) Vector {
	index, values := m.Row(i)
	return Vector{index, values}
}

// Dot returns the product of row i and x.
func (m *Matrix) Dot(i int, x []float64) float64 {
	row := m.Vector(i)
	return row.Dot(x, 0)
}

// AddRow adds a multiple of row i to dst.
func (m *Matrix) AddRow(dst []float64, factor float64, i int) {
	row := m.Vector(i)
	row.AddTo(dst, 0, factor)
}

// Mul writes m·x to dst.
func (m *Matrix) Mul(dst, x []float64) { m.MulRows(dst, x, 0, m.Rows()) }

// MulRows writes the entries of m·x from first up to end to their places in dst.
func (m *Matrix) MulRows(dst, x []float64, first, end int) {
	const short = 8 // rows are not worth a call
	start, index, values := m.Start, m.Index, m.Values[:len(m.Index)]
	for i := first; i < end; i++ {
		lo, hi, sum := start[i], start[i+1], 0.0
		if hi-lo > short {
			dst[i] = m.Dot(i, x)
			continue
		}
		for e := lo; e < hi; e++ {
			sum += values[e] * x[index[e]]
		}
		dst[i] = sum
	}
}

// AddMulT adds mᵀ·y to dst.
func (m *Matrix) AddMulT(dst, y []float64) {
	for i := range m.Rows() {
		m.AddRow(dst, y[i], i)
	}
}

// Transpose writes mᵀ to dst, whose memory it reuses.
func (m *Matrix) Transpose(dst *Matrix) {
	entries := len(m.Index)
	dst.Columns, dst.Start = m.Rows(), append(dst.Start[:0], make([]int, m.Columns+2)...)
	dst.Index, dst.Values = slices.Grow(dst.Index[:0], entries)[:entries], slices.Grow(dst.Values[:0], entries)[:entries]
	for _, j := range m.Index {
		dst.Start[j+2]++
	}
	next := dst.Start[1:] // as it is used up, each row's start becomes its end
	for j := range m.Columns {
		next[j+1] += next[j]
	}
	for i := range m.Rows() {
		for e := m.Start[i]; e < m.Start[i+1]; e++ {
			at := &next[m.Index[e]]
			dst.Index[*at], dst.Values[*at] = int32(i), m.Values[e]
			*at++
		}
	}
	dst.Start = dst.Start[:m.Columns+1]
}

// Assemble returns a matrix of zeros whose pattern has the entries (i[k], j[k]),
// and the place of each in its Values. Entries that repeat share a place. It is
// fastest where each row's entries come in order.
func Assemble(rows, columns int, i, j []int32) (m Matrix, places []int32) {
	m = Matrix{Columns: columns, Start: make([]int, rows+1), Index: make([]int32, len(i))}
	for _, row := range i {
		m.Start[row+1]++
	}
	next := make([]int32, rows)
	for row := range rows {
		next[row], m.Start[row+1] = int32(m.Start[row]), m.Start[row+1]+m.Start[row]
	}
	places = make([]int32, len(i))
	for k, row := range i {
		places[k], m.Index[next[row]] = next[row], j[k]
		next[row]++
	}
	if moves := m.sortRows(); moves != nil {
		for k, place := range places {
			places[k] = moves[place]
		}
	}
	m.Values = make([]float64, len(m.Index))
	return m, places
}

// sortRows sorts each row's columns and merges those that repeat. It returns the new
// place of each entry, or nil if none has moved.
func (m *Matrix) sortRows() (moves []int32) {
	row := 0
	for row < m.Rows() && rising(m.Index[m.Start[row]:m.Start[row+1]]) {
		row++
	}
	if row == m.Rows() {
		return nil
	}
	moves = make([]int32, len(m.Index))
	lo, end := m.Start[row], m.Start[row]
	for e := range lo {
		moves[e] = int32(e)
	}
	var keys []uint64 // a column, and then the place that it came from
	for ; row < m.Rows(); row++ {
		keys = keys[:0]
		for e := lo; e < m.Start[row+1]; e++ {
			keys = append(keys, uint64(m.Index[e])<<32|uint64(e))
		}
		if !rising(keys) {
			slices.Sort(keys)
		}
		for n, key := range keys {
			if n == 0 || key>>32 != keys[n-1]>>32 {
				m.Index[end], end = int32(key>>32), end+1
			}
			moves[uint32(key)] = int32(end - 1)
		}
		lo, m.Start[row+1] = m.Start[row+1], end
	}
	m.Index = m.Index[:end:end]
	return moves
}

func rising[T int32 | uint64](values []T) bool {
	for k := 1; k < len(values); k++ {
		if values[k] <= values[k-1] {
			return false
		}
	}
	return true
}
