package table

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func column(text, heading string) (Column, error) {
	t, err := Parse("f.csv", []byte(text))
	if err != nil {
		return Column{}, err
	}
	return t.Column(heading)
}

func costs(text string) ([]float64, error) {
	c, err := column(text, "cost")
	if err != nil {
		return nil, err
	}
	return c.Numbers()
}

func matrix(text string) ([][]float64, error) {
	t, err := Parse("f.csv", []byte(text))
	if err != nil {
		return nil, err
	}
	return t.Matrix()
}

func utf16(text string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

var savedColumns = map[string]string{
	"clean":           "name,cost\nA,1.5\nB,-2000\n",
	"windows":         "\ufeffname,cost\r\nA,1.5\r\nB,-2000",
	"old mac":         "name,cost\rA,1.5\rB,-2000\r",
	"utf-16":          utf16("name\tcost\r\nA\t1,5\r\nB\t-2000\r\n"),
	"semicolons":      "name;cost\nA, Inc;1,5\nB;-2.000\n",
	"excel hint":      "sep=;\nname;cost\nA;1.5\nB;-2000\n",
	"titles":          "Cost\nFirms, 2024\n\nname,cost\nA,1.5\n,\n\nB,-2000\n\n",
	"padded title":    "Firms;;\n;;\nname;cost;\nA;1,5;\nB;-2000;\n",
	"spaces and case": " Name , COST \n A , 1.5 \n B ,\u00a0-2000\n",
	"quotes":          "\"name\",\"cost\"\n\"A\n\"\"a\"\"; b\",\"1.5\"\n\"B, b\",\"-2,000\"\n",
	"pandas":          ",name,cost\n0,A,15e-1\n1,B,-2000.0\n",
	"one column":      "cost\n1,5\n−2\u202f000\n",
	"dollars":         "name,cost\nA,$1.50 \nB,\"-$2,000.00\"\n",
	"euros":           "name;cost\nA;1,50 €;\nB;-2.000,00\u00a0€\n",
	"full width":      "name,cost\nA,１．５\nB,－２０００\n",
	"aligned":         "name   cost\n1      1.5\n2    -2000\n",
	"a firm, Total":   "name,cost\n#1,1.5\nTotal,-2000\n",
	"latin-1 name":    "name,cost\nM\xfcller,1.5\nB,-2000\n",
}

func TestColumnAsSaved(t *testing.T) {
	for name, text := range savedColumns {
		if got, err := costs(text); err != nil || !slices.Equal(got, []float64{1.5, -2000}) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestMatrixAsSaved(t *testing.T) {
	for _, text := range []string{
		"1.5,2\n3,4\n", "x,y\n1.5,2\n3,4", "Limits, by row, 2024\n\nx1,x2\n1.5,2,\n3,4,\n", "1,5;2\n3;4\n", "# saved\n1.5e+00 2\n3  4 \n", "1.5\t2\n\n3\t4\n",
		",left,right\nup,1.5,2\ndown,3,4\n", "Payoffs\nmove;left;right\nup;1,5;2\ndown;3;4\n", ",x,y\n0,1.5,2\n1,3,4\n", ",0,1\n0,1.5,2.0\n1,3.0,4.0\n",
		"\"\",\"V1\",\"V2\"\n\"1\",1.5,2\n\"2\",3,4\n", ",,\n,x,y\n,1.5,2\n,3,4\n",
	} {
		if got, err := matrix(text); err != nil || !reflect.DeepEqual(got, [][]float64{{1.5, 2}, {3, 4}}) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}

func TestColumnFaults(t *testing.T) {
	for text, want := range map[string]string{
		"name,cost\nA,1\n\nB,\n":           `f.csv, row 4, column "cost": the cell is empty`,
		"cost\n1\n\"\"\n2\n":               `row 3, column "cost": the cell is empty`,
		"name,cost,cap\nA,1,2\nB,1\n":      `row 3, column "cap": the cell is missing`,
		"name,cost\nA,1,5\n":               "row 2: has 3 cells",
		"name;cost\nA;1.234\n":             `row 2, column "cost": "1.234" is ambiguous`,
		"name\tcost\nA\t1,234\n":           "ambiguous",
		"unit;cost\n1.1;10,125\n":          "ambiguous",
		"name,cost\nA,NaN\n":               "not a finite number",
		"name,cost\nA,12 kg\n":             "not a finite number",
		"name;cost\nA;1.2.3\n":             "not a finite number",
		"name,cost\nA,$1\nB,€2\n":          `"€2" is in another currency`,
		"name,cost\nA,1$2\n":               "not a finite number",
		"name,costs\nA,1\n":                `did you mean "costs"`,
		"Cost,COST\n1,2\n":                 "two columns",
		"name,cost\n":                      "no rows",
		"name,cost\n\"A,1\nB,2\n":          "row 2, column 1: a quoted cell",
		"name,cost\nA,1\nB,2\nTotal,3\n":   "row 4: \"Total\" looks like a row of totals",
		"\n \n":                            "is empty",
		"PK\x03\x04\x00\x00":               "not a whole .xlsx workbook",
		"name,cost\n\"A\nB\",1\nC,1e999\n": "row 4",
	} {
		if got, err := costs(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, %v; want %q", text, got, err, want)
		}
	}
}

func TestAccentsMatchHoweverEncoded(t *testing.T) {
	c, err := column("socie\u0301te\u0301\nCe\u0301res\nCéres\n", "Société")
	if err != nil {
		t.Fatal(err)
	}
	if got, err := c.Strings(); err != nil || !slices.Equal(got, []string{"Céres", "Céres"}) {
		t.Errorf("got %+q, %v", got, err)
	}
}

// A bad first row must not pass for a header.
func TestMatrixFaults(t *testing.T) {
	for text, want := range map[string]string{
		"1,x\n3,4\n":               "row 1, column 2",
		"x,2\n3,4\n":               "row 1, column 1",
		"NA,NA\n3,4\n":             "row 1, column 1",
		"1.5x\n2\n":                "row 1, column 1",
		",2\n3,4\n":                "row 1, column 1: the cell is empty",
		"1,\n3,4\n":                "row 1, column 2: the cell is empty",
		"a,b,c\n1,2,\n3,4,":        "row 2, column 3: the cell is empty",
		"0,1\n1.0,0.0\n0.0,1.0\n":  "row 1: may be data, or the columns' numbers",
		",a,b\nup,1,2\ndown,3,x\n": "row 3, column 3",
		",a,b\nup,1,2\ndown,3,\n":  "row 3, column 3: the cell is empty",
		"a,b\nx,1\n2,3\n":          "row 2, column 1",
		"a,b\n":                    "no row of numbers",
	} {
		if got, err := matrix(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, %v; want %q", text, got, err, want)
		}
	}
}

// Whatever encoding/csv writes reads back, in each dialect.
func TestRoundTrip(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "é", ",", ";", "\"", " ", "\n", "\t", "|"}
	for range 500 {
		var file bytes.Buffer
		w := csv.NewWriter(&file)
		w.Comma = []rune{',', ';', '\t'}[random.IntN(3)]
		records := [][]string{{"name", "cost"}}
		var names []string
		var values []float64
		for range 1 + random.IntN(5) {
			name := "x" + pieces[random.IntN(len(pieces))] + pieces[random.IntN(len(pieces))] + "y"
			value := math.Round(random.NormFloat64()*1e5) / math.Pow10(random.IntN(6))
			cell := strconv.FormatFloat(value, 'f', -1, 64)
			if w.Comma == '\t' && ambiguous(cell) {
				cell += "0"
			}
			if w.Comma == ';' {
				cell = strings.Replace(cell, ".", ",", 1)
			}
			names, values, records = append(names, name), append(values, value), append(records, []string{name, cell})
		}
		if err := w.WriteAll(records); err != nil {
			t.Fatal(err)
		}
		if got, err := costs(file.String()); err != nil || !slices.Equal(got, values) {
			t.Fatalf("%q: got %v, %v", &file, got, err)
		}
		c, _ := column(file.String(), "name")
		if got, err := c.Strings(); err != nil || !slices.Equal(got, names) {
			t.Fatalf("%q: got %q, %v", &file, got, err)
		}
	}
}

func FuzzTable(f *testing.F) {
	for _, text := range savedColumns {
		f.Add(text)
	}
	f.Add("Payoffs\n,left,right\nup,1.5,2\ndown,3,4\n")
	f.Add(",0,1\n0,1.5,2\n1,3\n")
	f.Add("# saved\n0 1\n1.5e+00 2.\n3.  4. \n")
	for text := range doubtfulTotals {
		f.Add(strings.ReplaceAll(text, "|", "\n"))
	}
	f.Add("Title\n\nprice,10,20,Total,note\n,MW,%,,\n10,$(1.5),2/3,4,x\n20,3%,yes,7\nSource: us, 2024\n")
	f.Add("0 1 {}\n1 2 {'a': 1}\n")
	f.Add("\"3,3\",\"0,5\"\n\"5,0\",\"1,1\"\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, totals := range []Totals{"", SkipTotals} {
			if table, err := (Options{Totals: totals}).Parse("f.csv", []byte(text)); err == nil {
				readEveryWay(t, table)
			}
		}
	})
}

// readEveryWay checks that whatever is accepted is finite, and has a place.
func readEveryWay(t *testing.T, table *Table) {
	t.Helper()
	table.Header()
	values, _ := table.Vector()
	if rows, err := table.Matrix(); err == nil {
		table.Place(len(rows)-1, len(rows[0])-1)
		values = append(values, slices.Concat(rows...)...)
	}
	for _, read := range []func() (*Records, error){table.Edges, func() (*Records, error) { return table.Samples(3) }} {
		if r, err := read(); err == nil {
			r.Place(len(r.Rows)-1, len(r.Rows[0])-1)
			values = append(values, slices.Concat(r.Rows...)...)
		}
	}
	_, _, columns, _ := table.Square()
	if c, err := table.Column("cost"); err == nil {
		columns = append(columns, c)
	}
	for _, c := range columns {
		_, _ = c.Strings()
		numbers, _ := c.Numbers()
		values = append(values, numbers...)
	}
	for _, x := range values {
		if math.IsNaN(x) || math.IsInf(x, 0) {
			t.Fatalf("read %v", x)
		}
	}
}

func BenchmarkMillionRows(b *testing.B) {
	data := []byte("name,cost,capacity\n")
	for i := range 1_000_000 {
		data = fmt.Appendf(data, "firm %d,%.4f,%d\n", i, 10+float64(i)/1e5, 20+i%7)
	}
	for b.Loop() {
		t, _ := Parse("f.csv", data)
		c, _ := t.Column("cost")
		if _, err := c.Numbers(); err != nil {
			b.Fatal(err)
		}
	}
}

func TestALongTableKeepsItsOrderAndNamesItsFirstFault(t *testing.T) {
	const n = 100_000
	text := []byte("a,b\n")
	for i := range n {
		text = fmt.Appendf(text, "%d,%d\n", i, n+i)
	}
	read := func(text string) (column []float64, rows [][]float64, errs [2]error) {
		table, _ := Parse("t.csv", []byte(text))
		b, _ := table.Column("b")
		column, errs[0] = b.Numbers()
		rows, errs[1] = table.Rows()
		return column, rows, errs
	}
	column, rows, _ := read(string(text))
	for i := range n {
		if want := float64(n + i); column[i] != want || rows[i][0] != float64(i) || rows[i][1] != want {
			t.Fatalf("row %d is %v, and %v in the column", i, rows[i], column[i])
		}
	}
	_, _, errs := read(strings.NewReplacer(",149000\n", ",x\n", ",150001\n", ",y\n").Replace(string(text)))
	for _, err := range errs {
		if err == nil || !strings.Contains(err.Error(), "row 49002") {
			t.Errorf("got %v", err)
		}
	}
}
