package state

import (
	"strings"

	"github.com/tatonne/tatonne/internal/system/wire"
)

// A Splitter migrates data that was stored by position: it cuts it into named fields.
type Splitter struct {
	wire.Reader
	Fields Fields
}

// NewSplitter returns a splitter of data.
func NewSplitter(data []byte) *Splitter { return &Splitter{wire.NewReader(data), Fields{}} }

// Take cuts off so many numbers for each of the names, which spaces separate.
func (s *Splitter) Take(numbers int, prefix, names string) {
	for name := range strings.FieldsSeq(names) {
		s.Fields[prefix+name] = s.Next(8 * uint64(numbers))
	}
}

// TakeRecords cuts off so many records, each of one number for each of the names,
// and gives each name its column.
func (s *Splitter) TakeRecords(count int, prefix, names string) {
	for range count {
		for name := range strings.FieldsSeq(names) {
			s.Fields[prefix+name] = append(s.Fields[prefix+name], s.Next(8)...)
		}
	}
}
