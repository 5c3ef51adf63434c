package scenario

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tatonne/tatonne/internal/format/document"
	"github.com/tatonne/tatonne/internal/format/npy"
)

// namesArray reports whether n is a NumPy array, written {file: cost.npy}.
func namesArray(n *document.Node) bool {
	name := n.Get("file")
	return name != nil && strings.EqualFold(path.Ext(name.Text), ".npy")
}

// readArray opens the array that n names, for one of its ways to be read.
func readArray[T any](d *decoder, n *document.Node, read func(*npy.Array) (T, error)) (result T, err error) {
	var ref struct {
		File file `json:"file"`
	}
	if err := d.into(n, &ref); err != nil {
		return result, err
	}
	a, err := npy.Parse(ref.File.Data)
	if err == nil {
		if err := d.reserve(a.Len(), 16); err != nil {
			return result, err
		}
		result, err = read(a)
	}
	if err != nil {
		return result, fmt.Errorf("%s: %w", ref.File.Name, err)
	}
	return result, nil
}

// flat reads an array that has only one row or column.
func flat[T any](read func(*npy.Array) ([]T, error)) func(*npy.Array) ([]T, error) {
	return func(a *npy.Array) ([]T, error) {
		if !slices.Contains(a.Shape, a.Len()) {
			return nil, fmt.Errorf("has %d rows of %d; give one row or column", a.Shape[0], a.Shape[1])
		}
		return read(a)
	}
}

func arrayRank(a *npy.Array) (int, error) { return len(a.Shape), nil }

func arrayRows(a *npy.Array) ([][]float64, error) {
	values, err := a.Numbers()
	return slices.Collect(slices.Chunk(values, a.Shape[len(a.Shape)-1])), err
}
