package scenario

import (
	"slices"

	"github.com/tatonne/tatonne/internal/format/document"
	"github.com/tatonne/tatonne/param"
)

// A flatVector is a vector that may be written as a matrix, row after row.
type flatVector struct {
	param.Vector
	rows [][]float64 // if it was written as a matrix
}

func (v *flatVector) decode(d *decoder, n *document.Node) (err error) {
	if d.rank(n) < 2 {
		v.Vector, err = d.vector(n)
		return err
	}
	rows, err := d.rows(n, true)
	if err != nil {
		return err
	}
	v.Vector = param.List(slices.Concat(rows...)...)
	// A file's only row or column is a plain list, whichever way it was saved.
	if n.Kind == document.List || namesArray(n) || len(rows) > 1 && len(rows[0]) > 1 {
		v.rows = rows
	}
	return nil
}

func (*flatVector) schema() schema { return reference("matrix") }

// fit holds a matrix to a row for each player, or one for all, and to a column for
// each coordinate, or one for all. Where the count of its entries would not tell
// which, it sets all to the whole matrix.
func (v *flatVector) fit(key string, all *param.Vector, count, size int) error {
	count, size = max(count, 1), max(size, 1)
	if v.rows == nil || count == 1 || size == 1 {
		return nil
	}
	height, width := len(v.rows), len(v.rows[0])
	if height != 1 && height != count || width != 1 && width != size {
		return param.Errorf(key, "has %d rows of %d; give a row of %d for each of the %d players, one row for all, or one column for all coordinates", height, width, size, count)
	}
	if count == size && height != width && count <= param.MaxCoordinates/size {
		values := make([]float64, count*size)
		for k := range values {
			values[k] = v.rows[k/size%height][k%size%width]
		}
		*all = param.List(values...)
	}
	return nil
}
