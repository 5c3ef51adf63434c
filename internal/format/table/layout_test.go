package table

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// outcome gives what a reader returns as text, so that values and errors share one table of cases.
func outcome[T any](value T, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	return fmt.Sprint(value)
}

func through[T any](read func(*Table) (T, error)) func(string) string {
	return func(text string) string {
		t, err := Parse("f.csv", []byte(text))
		if err != nil {
			return outcome("", err)
		}
		return outcome(read(t))
	}
}

func rowsOf(r *Records, err error) ([][]float64, error) {
	if err != nil {
		return nil, err
	}
	return r.Rows, nil
}

var (
	asColumn  = func(text string) string { return outcome(costs(text)) }
	asVector  = through((*Table).Vector)
	asMatrix  = through((*Table).Matrix)
	asEdges   = through(func(t *Table) ([][]float64, error) { return rowsOf(t.Edges()) })
	asSamples = through(func(t *Table) ([][]float64, error) { return rowsOf(t.Samples(3)) })
)

// expect reads texts in which | ends a line. What is wanted is the values, or a part of the error.
func expect(t *testing.T, read func(string) string, want string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		got := read(strings.ReplaceAll(text, "|", "\n") + "\n")
		if want[0] == '[' && got != want || want[0] != '[' && (!strings.HasPrefix(got, "error") || !strings.Contains(got, want)) {
			t.Errorf("%q:\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestAmounts(t *testing.T) {
	for cell, want := range map[string]float64{
		"10.5%": 0.105, "10,5 %": 0.105, "-7%": -0.07, "(2.5%)": -0.025, "１０％": 0.1, "-2/25": -0.08, "1 3/4": 1.75, "1/2000": 0.0005,
		"$(5.00)": -5, "($5.00)": -5, "(5)": -5, "5.00-": -5, "-$5": -5, "$-5": -5, "$ (1,234.50)": -1234.5, "$-": 0, "$ -": 0, "- €": 0, "$.50": 0.5,
		"CHF 10.50": 10.5, "CHF10.50": 10.5, "CHF 1'234.50": 1234.5, "Fr. 10.–": 10, "10,50 kr": 10.5, "10,50 kr.": 10.5, "kr 10,-": 10,
		"10.5 EUR": 10.5, "R$ 10,50": 10.5, "US$10.50": 10.5, "10,50 zł": 10.5, "1 050 Kč": 1050, "1050円": 1050, "USD -3": -3,
	} {
		expect(t, asColumn, fmt.Sprint([]float64{want}), "name;cost|A;"+cell, `name,cost|A,"`+cell+`"`)
		expect(t, asVector, fmt.Sprint([]float64{want, want}), `"`+cell+`"|"`+cell+`"`)
	}
	for _, cell := range []string{"-", "$", "%", "()", "--5", "(-5)", "-5-", "5%%", "$5%", "5 k€", "M$5", "5 MWh", "1/0", "01/02", "1/2/3", "3/3", "5/1", "2023/24", "3/2024", "1-2", "5'", "$€5", "<5", "~5"} {
		expect(t, asColumn, `row 3, column "cost"`, "name;cost|A;1|B;"+cell)
	}
	expect(t, asVector, "[10.5 20]", "10,50 kr|20,00 kr", "cost|10,50 kr|20,00 kr", "cost|CHF 10.50|CHF 20", "cost|10,5|20", "10,50|20,00")
	expect(t, asColumn, "[1 2]", "name,price,cost|A,$7,€1|B,$9,€2")
	expect(t, asColumn, "another currency", "name,cost|A,CHF 1|B,2 kr")
	expect(t, asColumn, "[1 0]", "name,cost|A,yes|B,No")
	expect(t, asColumn, "row 2", "name,cost|A,yes|B,20")
	expect(t, asColumn, "is not UTF-8, and may be Windows-1252", "name,cost|A,\xa310.50", "name;cost|A;1\xa0200,50", "name,co\xfbt|A,1")
	expect(t, asVector, "is not UTF-8", "\xa310.50|\xa320")
}

func TestThousandsOrDecimals(t *testing.T) {
	expect(t, asColumn, "ambiguous", "name\tcost|A\t1.200|B\t3.000|C\t900", "cost|1.200|3.000|900")
	expect(t, asVector, "ambiguous", "1.200\t3.000\t900", "1.200|3.000|900", "$1,200|$3,500")
	expect(t, asVector, "[1.2 3 900]", "1.200,3.000,900", "1.200|3.000|900.000", "1.200\t3.000\t900.0")
	expect(t, asVector, "[1200 3000 900.5]", "1.200\t3.000\t900,5")
}

func TestNoValuePassesForAHeading(t *testing.T) {
	expect(t, asVector, "row 1", "about 10|20|30", "l0|20|30", "1O|20|30", "say 10|20|30", "TBD|20|30", "x10|20|30", "10 tonnes|20|30", "max 2000|1500|900",
		"A,TBD|B,20|C,30", "A,say 10|B,20|C,30", "?|20|30", "-|20|30", "about 10||20|30", "TBD|cost|20")
	for _, read := range []func(string) string{asVector, asColumn} {
		expect(t, read, "row 2", "cost|TBD|TBD|20|30", "cost|ask Bob|20|30", "cost|(tbd)|20", "cost|n/a|20", "cost|-|20", "cost|10 EUR/MWh|20")
		expect(t, read, "row 4", "cost|20|30|TBD", "cost|20|30|ask Bob", "cost|20|30|ask Bob about it", "cost|20|30|TBD: ask Bob", "cost|20|30|C: 40")
		expect(t, read, "row 5", "cost|20|30||TBD")
	}
	expect(t, asColumn, "row 2", "name,cost|A,ask Bob|B,20", "name,cost|A,|B,20", "name,cost|A|B,20", "name,cost|A,(ask)|B,20", "name,cost|,TBD|B,20")
	expect(t, asColumn, "row 3", "name,cost|A,10|Drax Power Station Unit Four,", "name,cost|A,10|Updated:,2024", "name,cost|A,10|Plant B: new,TBD")
	expect(t, asMatrix, "row 2", "a,b|TBD,TBD|1,2", "a,b|low,high|1,2", "a,b|low|1,2", "name,x,y|A,10|B,20,30", "a,b|1,high|3,low")
	expect(t, asMatrix, "row 1", "TBD,TBD|1,2", "about 10,about 20|1,2", "l0,2,3|4,5,6|7,8,9", "TBD,2,3|4,5,6|7,8,9", "(1),(2)|3,4", "2022/23,2023/24|3,4", "A,1|B,2,3|C,4,5")
	expect(t, asVector, "[20 30]", "x1|20|30", "CO2|20|30", "Cost 2024|20|30", "cost (EUR/100 kg)|20|30", "Plant costs||cost|20|30", "# made in 2024|20|30",
		"A,20|B,30", "Plant 1,20|Plant 2,30", "name,2024|A,20|B,30", "name,owner,cost|A,Acme,20|B,Bolt,30", "cost,note|20,new|30,", "a,b|20,30", ",0|0,20|1,30", "Costs||20|30", `Costs|""|cost|20|30`)
}

func TestUnitsAndFootnotes(t *testing.T) {
	expect(t, asColumn, "[10 25]",
		"name,cost,cap|,EUR/MWh,MW|A,10,1|B,25,2", "name,cost|-,[€/t]|A,10|B,25", "name,cost|-,-|A,10|B,25", "name,cost|Unit,$|A,10|B,25", "cost|(£m)|10|25", "cost|in kg|10|25", "name,cost|,widgets|A,10|B,25",
		"name,cost|A,10|B,25|Source: EIA", "name,cost|A,10|B,25||Source: EIA, 2024", "name,cost|A,10|B,25|Source: EIA, 2024", "name;cost|A;10|B;25|Quelle: BDEW, 2024;",
		"name,cost|A,10|B,25|Source:,EIA|* estimated|Prices are those of last year", "name,cost|A,10|B,25||Figures from the annual report", "cost|10|25|Source: EIA, Table 3, 2024",
		"name,cost|A,10|B,25|All figures are rounded to cents.", "cost|10|25|Source: https://example.org/a", "name,cost|A: old,10|B: new,25", "```|name,cost|A,10|B,25|```")
	expect(t, asColumn, "[10 25]", "name,cost,cap|,2020 USD,1000 t|A,10,1|B,25,2", "cost|$000|10|25", "name,cost|Unit,£'000|A,10|B,25", "name,cost,cap|Unit,1000 EUR,MW|A,10,1|B,25,2")
	expect(t, asColumn, "[1000 25]", "cost|$1000|25", "cost|1000 USD|25 USD", "name,cost|A,$1000|B,25")
	expect(t, asColumn, "[2000 0 25]", "cost,note|$2000,|0,new|25,", "cost|2000 EUR|0|25 EUR", "cost,rate|2000,1.000%|0,2.125%|25,3.500%")
	expect(t, asVector, "[10 25]", "cost|$000|10|25")
	for _, read := range []func(string) string{asVector, asColumn} {
		expect(t, read, "may be the column's unit or its first number", "cost|1000 USD|10|25", "name,cost|Unit,2020 EUR|A,10|B,25")
	}
	for _, read := range []func(string) string{asMatrix, asEdges} {
		expect(t, read, "[[0 1] [1 5]]", "a,b|MW,MW|0,1|1,5", "a,b|%,-|0,1|1,5|Source: me", "0 1|1 5|Source: the survey of 2024", "0 1|1 5|Source: EIA, 2024", "0,1|1,5|# end",
			"Lines,|a,b|0,1|1,5", "g,g|a,b|0,1|1,5", "Exported: 2024-01-02|Rows:,2||a,b|0,1|1,5", "a,b,note|0,1,see p. 3, below|1,5,")
	}
}

func TestHeadingsThatAreNumbers(t *testing.T) {
	for text, want := range map[string][]string{
		",10,20|10,1,2|20,3,9": {"10", "20"}, "price,10,20|10,1,2|20,3,9": {"10", "20"}, ",1,2|up,1,2|down,3,9": {"1", "2"}, "move,1,2|up,1,2|down,3,9": {"1", "2"},
		`p1\p2,7,3|1,1,2|2,3,9`: {"7", "3"}, "Anlage;2020;2021|A;1;2|B;3;9": {"2020", "2021"}, "Payoffs||,0.5,1.5|1,1,2|2,3,9": {"0.5", "1.5"}, ",5,high|a,1,2|b,3,9": {"5", "high"},
		",yes,no|yes,1,2|no,3,9": {"yes", "no"}, ",TRUE,FALSE|TRUE,1,2|FALSE,3,9": {"TRUE", "FALSE"}, `"V1" "V2"|"1" 1 2|"2" 3 9`: {"V1", "V2"}, "Player 1,Player 2|1,2|3,9": {"Player 1", "Player 2"},
		"region,2020,2021|north,1,2|south,3,9": {"2020", "2021"}, "Own price,10,20|low,1,2|high,3,9": {"10", "20"},
		",,,|,,10,20|,10,1,2|,20,3,9": {"10", "20"},
	} {
		expect(t, asMatrix, "[[1 2] [3 9]]", text)
		if table, _ := Parse("f.csv", []byte(strings.ReplaceAll(text, "|", "\n"))); !slices.Equal(table.Header(), want) {
			t.Errorf("%q has the header %q", text, table.Header())
		}
	}
	expect(t, asMatrix, "[[1 2] [3 9] [5 7]]", "A,1,2|B,3,9|C,5,7")
	expect(t, asMatrix, "row 1: may be headings, or the numbers of", "up,3,0|down,5,1", "Ash plant,1,2|Elm plant,3,9", "North,10,20|South,30,40|East,5,6",
		"Coal plant,10,20|Wind farm,3,9", "Raise price,1,5|Hold,3,2", "North,1950,2010|South,1800,1700")
	expect(t, asMatrix, "row 1, column 1", ",5,2|4,5,6|7,8,9|1,1,1")
}

func TestTextbookCells(t *testing.T) {
	expect(t, asMatrix, "may be two players' payoffs, or one number with a decimal comma",
		`"3,3","0,5"|"5,0","1,1"`, `,C,D|C,"3,3","0,5"|D,"5,0","1,1"`, `"2,1","0,0"|"0,0","1,2"`, `"1,-1","-1,1"|"-1,1","1,-1"`, `"3, 3","0, 5"`, `,C,D|C,"3, 3","0, 5"`,
		"3,3;0,5|5,0;1,1", "(2,1);(0,0)|(0,0);(1,3)")
	expect(t, asMatrix, "[[0 1 3] [4 9 2]]", `"(0, 1)","(1, 2)",z|0,1,3|4,9,2`)
	expect(t, asMatrix, "[[3.3 0.5] [4.5 1.1]]", "3,3;0,5|4,5;1,1")
	expect(t, asMatrix, "[[1200.5 3000]]", `"1,200.5","3,000"`)
}

func TestRecords(t *testing.T) {
	expect(t, asEdges, "[[0 1] [1 2] [1 3]]", "0 1 {}|1 2 {}|1 3 {}", "0 1 {'weight': 4, 'kind': 'a b'}|1 2 {}|1 3 {'weight': 1}", "0,1,main|1,2|1,3,",
		"0,1|1,2,new in 2024|1,3", "from,to,why|0,1,fibre, 10 km|1,2,2024|1,3,radio", "link,from,to|a,0,1|b,1,2|c,1,3", "from,to,ok|0,1,yes|1,2,no|1,3,yes", "0 1 # main|1 2|1 3",
		",source,target|0,0,1|1,1,2|2,1,3")
	expect(t, asEdges, "row 1", "!")
	expect(t, asEdges, "row 2", "0,1|1,2,3|1,3", "0,1,a|1,x,b|1,3,c", "from,to,note|0,1,5,a|1,3,c", "from,to|TBD,TBD|1,3")
	expect(t, asSamples, "[[1 2 1] [3 5 0] [2 2 0]]", "1,2,yes|3,5,no|2,2,No", "a,b,y|1,2,TRUE|3,5,FALSE|2,2,FALSE", "a,note,b,y|1,ok,2,1|3,,5,0|2,7 days late,2,0",
		"a,b,y,why|1,2,1,|3,5,0,|2,2,0,", "name,a,b,y|Al,1,2,1|Bo,3,5,0|Cy,2,2,0", "date,a,b,y|2024-01-02,1,2,1|2024-01-03,3,5,0|2024-01-04,2,2,0", "0,1,target|1,2,1|3,5,0|2,2,0",
		"a,b,y|-,-,-|1,2,1|3,5,0|2,2,0", "a,b,y|m,kg,-|1,2,1|3,5,0|2,2,0|Source: lab")
	expect(t, asSamples, "row 3", "a,b,y|1,2,yes|3,5,maybe|2,2,no", "a,b,y,note|1,2,1,|3,TBD,0,|2,2,0,x", "a,b,y,note|1,2,1,|3,5,5,0,|2,2,0,x", "a,b,y|1,2,1|3,TBD,0|2,TBD,0")
}

func TestSquare(t *testing.T) {
	for _, text := range []string{",7,3\n7,,20.5\n3,41.25,\n", "Trips\nzone,7,3,Total\n7,,20.5,20.5\n3,41.25,,41.25\nTotal,41.25,20.5,61.75\nSource: survey\n"} {
		table, _ := Options{Totals: SkipTotals}.Parse("f.csv", []byte(text))
		labels, headings, columns, err := table.Square()
		if err != nil || len(columns) != 2 {
			t.Fatalf("%q: got %q, %v", text, headings, err)
		}
		names, _ := labels.Strings()
		if x, _ := columns[1].Number(0); x != 20.5 || !reflect.DeepEqual([][]string{names, headings}, [][]string{{"7", "3"}, {"7", "3"}}) {
			t.Errorf("%q: got %v, %q, %q", text, x, names, headings)
		}
	}
}
