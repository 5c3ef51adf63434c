package scenario

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/xuri/excelize/v2"

	"github.com/tatonne/tatonne/internal/format/document"
)

func buildWith(text string, files Bundle) (*Scenario, error) {
	doc, err := Parse("s.yaml", []byte(text), files)
	if err != nil {
		return nil, err
	}
	return doc.Build()
}

const smallFleet = `fleet:
  agents: 3
  size: 2
  limits: {matrix: [[1, 0]], upper: 1, baseline: 0, row_norm: 1, noise: 0.01, radius: 3}
`

// Each kind of table builds the same from a sheet as from values in the scenario.
func TestEveryTableMayBeASheet(t *testing.T) {
	book := excelize.NewFile()
	for sheet, rows := range map[string][][]any{
		"Sheet1":  {{"Read me first"}},
		"firms":   {{"name", "cost"}, {"A", 10}, {"B", 20}, {"Summe", 30}},
		"payoffs": {{nil, 1, 2}, {1, 3, 0}, {2, 5, 1}},
		"edges":   {{"from", "to", "note"}, {0, 1, "fibre"}, {1, 2}},
		"samples": {{"a", "b", "sick", "note"}, {1.5, 2, true}, {3, 1, false, "late"}, {0.25, 7, false}},
		"delays":  {{0, 1, 2}, {3}},
	} {
		if _, err := book.NewSheet(sheet); err != nil {
			t.Fatal(err)
		}
		for i, row := range rows {
			if err := book.SetSheetRow(sheet, fmt.Sprint("A", i+1), &row); err != nil {
				t.Fatal(err)
			}
		}
	}
	data, err := book.WriteToBuffer()
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range [][3]string{
		{editMarket("[10, 20, 30]", "@"), "[10, 20]", "{file: b.xlsx, sheet: firms, column: cost, totals: skip}"},
		{editMarket("[10, 20, 30]", "@"), "[10, 20, 30]", "{file: b.xlsx, sheet: firms, totals: keep}"},
		{smallMarket + "  name: @", "[A, B, Summe]", "{file: b.xlsx, sheet: firms, column: name, totals: keep}"},
		{"game: {type: finite, payoffs: [@, 0]}", "[[3, 0], [5, 1]]", "{file: b.xlsx, sheet: payoffs}"},
		{smallMarket + "feedback: {delay: {type: replay, @}}", "values: [[0, 1, 2], [3]]", "file: b.xlsx, sheet: delays"},
		{smallFleet + "  loss: {type: quadratic, hessian: 1}\n  graph: @", "{edges: [[0, 1], [1, 2]]}", "{file: b.xlsx, sheet: edges}"},
		{smallFleet + "  loss: {type: logistic, data: @}", "[[1.5, 2, 1], [3, 1, 0], [0.25, 7, 0]]", "{file: b.xlsx, sheet: samples}"},
	} {
		want := mustBuildSample(t, strings.Replace(c[0], "@", c[1], 1))
		got, err := buildWith(strings.Replace(c[0], "@", c[2], 1), Bundle{"b.xlsx": data.Bytes()})
		if err != nil || !reflect.DeepEqual([]any{got.Game, got.Fleet, got.Config}, []any{want.Game, want.Fleet, want.Config}) {
			t.Errorf("%s: got %+v, %v", c[2], got, err)
		}
	}
}

func TestTheTargetIsNotMistaken(t *testing.T) {
	for data, want := range map[string]string{
		"y,x1,x2\n1,2,4\n":         `has a column "y" that is not its last`,
		"a,b,c,class\n1,2,4,cat\n": `the column "class" holds text`,
		"a,b,kind\n1,2,cat\n":      `without its text in ["kind"], has 2 columns`,
		"a,b,y,seen\n1,2,4,yes\n":  "has 4 columns",
	} {
		_, err := buildWith(smallFleet+"  loss: {type: least-squares, data: d.csv}", Bundle{"d.csv": []byte(data)})
		wantError(t, err, want)
	}
}

func TestFractionsAndPercentagesAreNumbers(t *testing.T) {
	want := mustBuildSample(t, smallMarket, "game.cost=[-0.08, 0.105, 0.5]")
	if got := mustBuildSample(t, smallMarket, `game.cost=[-2/25, 10.5%, "1/2"]`); !reflect.DeepEqual(got.Game, want.Game) {
		t.Errorf("got %+v", got.Game)
	}
	for _, bad := range []string{"1/0", "1/2/3", "01/02", "/", "%"} {
		_, err := buildSample(smallMarket, "game.slope='"+bad+"'")
		wantError(t, err, "must be a finite number")
	}
}

func TestJSONIsReadUnderAnyName(t *testing.T) {
	s := mustBuildSample(t, `{"game": {"type": "cournot", "intercept": 9, "slope": 1, "cost": 1, "capacity": 5, "name": ["\ud83d\ude00", "B"]}}`)
	if text := string(s.Document.YAML()); !strings.Contains(text, "😀") {
		t.Errorf("got %s", text)
	}
}

func TestTheSchemaAgreesWithTheDecoder(t *testing.T) {
	var published jsonschema.Schema
	text, err := Schema()
	if err == nil {
		err = json.Unmarshal(text, &published)
	}
	if err != nil {
		t.Fatal(err)
	}
	resolved, err := published.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	for more, valid := range map[string]bool{
		"feedback:": true, "learner:\nrounds:": true, "feedback: {delay: , loss: 1/3}": true, "feedback: {delay: {type: fixed, value: 1, max: }}": true,
		"  quadratic_cost: {file: costs.csv, totals: keep}": true, "  name:": true,
		"feedback: {loss: often}": false, "feedback: {delay: {type: fixed, value: }}": false, "feedback: {delay: {type: fixed, value: 1, max: 2}}": false,
		"  quadratic_cost: {file: costs.csv, totals: yes}": false,
	} {
		root, err := document.Parse("s.yaml", smallMarket+more)
		if err != nil {
			t.Fatal(err)
		}
		_, err = buildSample(smallMarket + more)
		if bySchema := resolved.Validate(root.Plain()); (bySchema == nil) != valid || (err == nil) != valid {
			t.Errorf("%q: the schema says %v, and the decoder %v", more, bySchema, err)
		}
	}
}
