package kernel

import "math"

// Problems is how many small problems of one shape the kernels of this file work on at once.
// An entry of a vector or matrix is Problems numbers in a row, one for each problem, so that
// nothing is summed across lanes. A symmetric matrix is its lower triangle, row by row.
const Problems = 24

// An Entry holds a number for each problem of a batch.
type Entry = [Problems]float64

// At returns entry i of a batch's vector.
func At(x []float64, i int) *Entry { return (*Entry)(x[i*Problems:]) }

// Triangle returns the entries in the first n rows of a symmetric matrix.
func Triangle(n int) int { return n * (n + 1) / 2 }

// BatchMatVec sets dst = a·x, for one x that all problems share. The rows of a start
// width entries apart, and may be longer than x.
func BatchMatVec(dst, a []float64, width int, x []float64) {
	rows := len(dst) / Problems
	batchMatVec(dst, a[:rows*width*Problems], width, x[:min(len(x), width)], rows)
}

func batchMatVecGo(dst, a []float64, width int, x []float64, rows int) {
	for i := range rows {
		for p := 0; p < Problems; p += 4 {
			*(*[4]float64)(dst[i*Problems+p:]) = dotFour(a[i*width*Problems+p:], x)
		}
	}
}

// dotFour returns row·x for the first four problems, whose sums stay in registers.
func dotFour(row, x []float64) [4]float64 {
	var a, b, c, d float64
	for j, weight := range x {
		entry := (*[4]float64)(row[j*Problems:])
		a, b, c, d = a+weight*entry[0], b+weight*entry[1], c+weight*entry[2], d+weight*entry[3]
	}
	return [4]float64{a, b, c, d}
}

// BatchSymVec sets dst = a·x, for symmetric a and one x that all problems share.
func BatchSymVec(dst, a, x []float64) {
	batchSymVec(dst[:len(x)*Problems], a[:Triangle(len(x))*Problems], x)
}

func batchSymVecGo(dst, a, x []float64) {
	for i, weight := range x {
		row := a[Triangle(i)*Problems:]
		axpyGo(dst[:i*Problems], weight, row)
		batchMatVecGo(dst[i*Problems:], row, i+1, x[:i+1], 1)
	}
}

// BatchAddOuter adds c·xyᵀ to a, which overlaps neither.
func BatchAddOuter(a []float64, c *Entry, x, y []float64) {
	rows, width := len(x)/Problems, len(y)/Problems
	batchAddOuter(a[:rows*width*Problems], c[:], x, y, rows, width, 0)
}

// BatchAddSquare adds c·xxᵀ to a, which is symmetric.
func BatchAddSquare(a []float64, c *Entry, x []float64) {
	rows := len(x) / Problems
	batchAddOuter(a[:Triangle(rows)*Problems], c[:], x, x, rows, 1, 1)
}

func batchAddOuterGo(a, c, x, y []float64, rows, width, growth int) {
	for i := range rows {
		var weight Entry
		mulGo(weight[:], c, x[i*Problems:])
		for j := range width {
			sum, column := At(a, j), At(y, j)
			for p := 0; p < Problems; p += 2 {
				sum[p], sum[p+1] = sum[p]+weight[p]*column[p], sum[p+1]+weight[p+1]*column[p+1]
			}
		}
		a, width = a[width*Problems:], width+growth
	}
}

// BatchStudent writes minus the log-likelihood of each error, less a constant, under
// Student's distribution with a squared scale for each problem.
func BatchStudent(dst, errors []float64, scale *Entry, freedom float64) {
	batchStudent(dst, errors[:len(dst)], scale[:], freedom, len(dst)/Problems)
}

func batchStudentGo(dst, errors, scale []float64, freedom float64, rows int) {
	for p, s := range scale {
		weight, base := 1/(freedom*s), math.Log(s)/2
		for i := p; i < rows*Problems; i += Problems {
			dst[i] = (freedom+1)/2*math.Log(1+weight*errors[i]*errors[i]) + base
		}
	}
}

// BatchCompare sets each entry of scores to kept·scores − losses, less the largest of
// those among the problems, or to floor if that is more.
func BatchCompare(scores []float64, kept float64, losses []float64, floor *Entry) {
	batchCompare(scores, kept, losses[:len(scores)], floor[:], len(scores)/Problems)
}

func batchCompareGo(scores []float64, kept float64, losses, floor []float64, rows int) {
	for i := range rows {
		entry, top := At(scores, i), math.Inf(-1)
		for p, loss := range At(losses, i) {
			if entry[p] = kept*entry[p] - loss; entry[p] > top {
				top = entry[p]
			}
		}
		for p, least := range floor {
			if entry[p] -= top; !(entry[p] > least) {
				entry[p] = least
			}
		}
	}
}

// Deviations writes the standard deviations at which a normal density, times the larger
// of two weights whose logarithms are x and y, falls to what it is at full with weight 1.
// It writes 0 where it is below that everywhere.
func Deviations(dst, x, y []float64, full float64) {
	deviations(dst, x[:len(dst)], y[:len(dst)], full)
}

func deviationsGo(dst, x, y []float64, full float64) {
	for k := range dst {
		dst[k] = math.Sqrt(max(full*full+2*max(x[k], y[k]), 0))
	}
}

// BatchExtent writes two numbers for each row of a·x, as [BatchMatVec] gives it: the largest
// a·x + reach·unit and the largest −a·x + reach·unit, among the problems whose reach is positive.
// It is fastest if those are the first few.
func BatchExtent(dst, a []float64, width int, x, reach []float64, unit *Entry) {
	rows := len(dst) / 2
	batchExtent(dst, a[:rows*width*Problems], width, x[:min(len(x), width)], reach[:rows*Problems], unit[:], rows)
}

func batchExtentGo(dst, a []float64, width int, x, reach, unit []float64, rows int) {
	for i := range rows {
		up, down := math.Inf(-1), math.Inf(-1)
		for p := 0; p < Problems; p += 4 {
			four := (*[4]float64)(reach[i*Problems+p:])
			if !(four[0] > 0 || four[1] > 0 || four[2] > 0 || four[3] > 0) {
				continue
			}
			for k, sum := range dotFour(a[i*width*Problems+p:], x) {
				if four[k] > 0 {
					up, down = max(up, four[k]*unit[p+k]+sum), max(down, four[k]*unit[p+k]-sum)
				}
			}
		}
		dst[2*i], dst[2*i+1] = up, down
	}
}
