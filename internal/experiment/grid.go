package experiment

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tatonne/tatonne/internal/format/document"
	"github.com/tatonne/tatonne/scenario"
)

// Grid returns a cell for every combination of the axes, as sweep.Grid describes.
func Grid(doc *scenario.Document, axes ...string) ([]Cell, error) {
	cells := []Cell{{Source: doc}}
	for _, axis := range axes {
		var err error
		if cells, err = cross(cells, axis); err != nil {
			return nil, &scenario.Error{Source: "--vary " + axis, Err: err}
		}
	}
	return cells, nil
}

func cross(cells []Cell, axis string) ([]Cell, error) {
	key, text, _ := strings.Cut(axis, "=")
	key = strings.TrimSpace(key)
	values, err := document.Parse("", "["+text+"]")
	if fault, ok := errors.AsType[*document.Error](err); ok {
		err = fault.Err
	}
	switch {
	case err != nil:
		return nil, err
	case key == "" || values.Kind != document.List || values.Len() == 0:
		return nil, errors.New("write KEY=A,B,C, such as feedback.delay.max=0,9,99")
	case slices.ContainsFunc(cells[0].Settings, func(s Setting) bool { return s.Key == key || strings.HasPrefix(s.Key, key+".") }):
		return nil, fmt.Errorf("this would overwrite an earlier axis; vary %s once, before any key inside it", key)
	case values.Len() > maxCells/len(cells):
		return nil, fmt.Errorf("past the limit of %d combinations", maxCells)
	}
	var crossed []Cell
	for _, cell := range cells {
		for _, value := range values.Entries() {
			doc, err := cell.Source.(*scenario.Document).With(key + "=" + strings.TrimSpace(string(value.YAML())))
			if err != nil {
				return nil, err
			}
			crossed = append(crossed, Cell{append(slices.Clip(cell.Settings), Setting{key, value.Plain()}), doc})
		}
	}
	return crossed, nil
}
