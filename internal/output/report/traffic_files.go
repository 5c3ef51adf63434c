package report

import (
	"bufio"
	"context"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/game/traffic"
	"github.com/tatonne/tatonne/internal/format/table"
)

// linkValues returns what is known of link i beside its ends, flow and cost.
func (r Roads) linkValues(i int) object {
	values := object{{"time", r.Times[i]}, {"load", r.Load(i)}}
	for _, c := range r.classes() {
		values = append(values, field{"flow_" + c.Name, c.Flows[i]})
	}
	if r.Tolls != nil {
		values = append(values, field{"marginal_toll", r.Tolls[i]})
	}
	if r.Before != nil {
		values = append(values, field{"before", r.Before.Flows[i]}, field{"change", r.Flows[i] - r.Before.Flows[i]})
	}
	return values
}

// appendCell appends text as a cell of CSV that no spreadsheet will run.
func appendCell(b []byte, text string) []byte {
	if text = table.Literal(text); strings.ContainsAny(text, ",\"\r\n") {
		text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return append(b, text...)
}

// appendAmount appends a comma and a number, or nothing for the cost of a closed link.
func appendAmount(b []byte, x float64) []byte {
	if b = append(b, ','); math.IsInf(x, 0) {
		return b
	}
	return appendFloat(b, x)
}

// WriteCSV writes a row for each link. A plain network has only its ends, flow and cost.
func (r Roads) WriteCSV(w io.Writer) error {
	plain := r.Links()[0].ID == "" && r.classes() == nil && r.Tolls == nil && r.Before == nil
	header := []byte("from,to,flow,cost")
	if !plain {
		header = append(header, ",id"...)
		for _, f := range r.linkValues(0) {
			header = appendCell(append(header, ','), f.key)
		}
	}
	if _, err := w.Write(append(header, '\n')); err != nil {
		return err
	}
	return new(formatter).format(w, len(r.Flows), 4, func(b []byte, i int) []byte {
		l := r.Links()[i]
		b = appendCell(append(appendCell(b, r.NodeName(l.From)), ','), r.NodeName(l.To))
		if b = appendAmount(appendAmount(b, r.Flows[i]), r.Costs[i]); !plain {
			b = appendCell(append(b, ','), r.LinkID(i))
			for _, f := range r.linkValues(i) {
				b = appendAmount(b, f.value.(float64))
			}
		}
		return append(b, '\n')
	})
}

// WriteSkims writes a CSV row for each class and pair of zones.
func (r Roads) WriteSkims(ctx context.Context, w io.Writer, team game.Team) error {
	if _, err := io.WriteString(w, "class,origin,destination,cost,time,distance,toll\n"); err != nil {
		return err
	}
	var rows formatter
	return r.Skims(ctx, r.Assignment, team, func(skims []traffic.Skim) error {
		return rows.format(w, len(skims), 4, func(b []byte, i int) []byte {
			s := &skims[i]
			b = appendCell(append(appendCell(append(appendCell(b, s.Class), ','), s.Origin), ','), s.Destination)
			return append(appendAmount(appendAmount(appendAmount(appendAmount(b, s.Cost), s.Time), s.Distance), s.Toll), '\n')
		})
	})
}

// WriteGeoJSON writes a feature for each link. One that cannot be placed has no geometry.
func (r Roads) WriteGeoJSON(w io.Writer) error {
	places := make(map[int][]float64, len(r.Nodes()))
	for _, n := range r.Nodes() {
		places[n.ID] = []float64{n.X, n.Y}
	}
	collection := object{{"type", "FeatureCollection"}}
	if code := strings.TrimPrefix(strings.ToUpper(r.CRS()), "EPSG:"); code != "" && code != "4326" {
		// The standard knows only longitude and latitude, but a GIS still reads this member of its draft.
		name := r.CRS()
		if _, err := strconv.Atoi(code); err == nil {
			name = "urn:ogc:def:crs:EPSG::" + code
		}
		collection = append(collection, field{"crs", object{{"type", "name"}, {"properties", object{{"name", name}}}}})
	}
	features := make([]object, len(r.Flows))
	for i, l := range r.Links() {
		var geometry any
		if points := course(l.Shape, places[l.From], places[l.To]); points != nil {
			geometry = object{{"type", "LineString"}, {"coordinates", points}}
		}
		properties := object{
			{"id", r.LinkID(i)}, {"from", r.NodeName(l.From)}, {"to", r.NodeName(l.To)},
			{"flow", r.Flows[i]}, {"cost", r.Costs[i]}, {"capacity", l.Capacity}, {"closed", l.Closed},
		}
		features[i] = object{{"type", "Feature"}, {"geometry", geometry}, {"properties", append(properties, r.linkValues(i)...)}}
	}
	e := encoder{Writer: bufio.NewWriter(w)}
	if err := e.object(append(collection, field{"features", features})); err != nil {
		return err
	}
	e.text("\n")
	return e.Flush()
}

// course returns the points of a link in the direction of travel: those of its shape,
// which is a line in well-known text, or else its ends, which may be nil.
func course(shape string, from, to []float64) (points [][]float64) {
	_, list, _ := strings.Cut(shape, "(")
	for point := range strings.SplitSeq(strings.NewReplacer("(", "", ")", "").Replace(list), ",") {
		numbers := append(strings.Fields(point), "", "")
		x, badX := strconv.ParseFloat(numbers[0], 64)
		y, badY := strconv.ParseFloat(numbers[1], 64)
		if badX != nil || badY != nil || math.IsNaN(x-x+y-y) {
			points = nil
			break
		}
		points = append(points, []float64{x, y})
	}
	switch last := len(points) - 1; {
	case from == nil || to == nil:
		if last < 1 {
			return nil
		}
	case last < 1:
		return [][]float64{from, to}
	case distance(points[0], to)+distance(points[last], from) < distance(points[0], from)+distance(points[last], to):
		slices.Reverse(points)
	}
	return points
}

func distance(a, b []float64) float64 { return math.Hypot(a[0]-b[0], a[1]-b[1]) }
