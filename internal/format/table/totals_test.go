package table

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestTotalsBeyondDoubtAreLeftOut(t *testing.T) {
	const plants = "North,10.5,52|South,21,47|East,33.25,80"
	expect(t, asColumn, "[10.5 21 33.25]",
		"name,cost,cap|"+plants+"|Subtotal,64.75,179", "name,cost,cap|"+plants+"||Summe:,64.75,179|Source: EIA", "name,cost,cap|合計,64.75,179|"+plants,
		"name,cost,cap|"+plants+"|,64.75,179", "name,cost,cap|"+plants+"|Total,,179", "name,cost,cap|"+plants+"|All plants,21.58,179",
		"id,cost,cap|1,10.5,52|2,21,47|3,33.25,80|Total,64.75,179", ",cost,cap|0,10.5,52|1,21,47|2,33.25,80|Total,64.75,179")
	expect(t, asVector, "[10.5 22 33.25]", "name,cost|North,10.5|South,22|East,33.25|Total,65.75", "a,b,c,Total|10.5,22,33.25,65.75")
	expect(t, asSamples, "[[1.5 2 7] [3.25 5 1] [2 4.5 3]]", "a,b,y|1.5,2,7|3.25,5,1|2,4.5,3|Total,11.5,11", "id,a,b,y|p,1.5,2,7|q,3.25,5,1|r,2,4.5,3|Σ,6.75,11.5,11",
		"a,b,y,Gesamt|1.5,2,7,10.5|3.25,5,1,9.25|2,4.5,3,9.5")
}

var doubtfulTotals = map[string]string{
	"name,cost|A,10|B,20|Total,30":                                                  "[10 20]",
	"name,cost|North,10|South,20|Summe,30":                                          "[10 20]",
	"name,cost|A,10|B,20|Jumla,30":                                                  "[10 20]",
	"name,cost|North,10|South,20|,30":                                               "[10 20]",
	"name,owner,cost|North,Acme,10|South,Bolt,20|Jumla,,30":                         "[10 20]",
	"name,cost,cap|North,10,45|South,25,70|Jumla,35,115":                            "[10 25]",
	"name,cost|North,10|South,20|East,30|Jumla,60":                                  "[10 20 30]",
	"name,cost,cap|Jumla,60,150|North,10,50|South,20,50|East,30,50":                 "[10 20 30]",
	"name,cost|Jumla,60|North,10|South,20|East,30":                                  "[10 20 30]",
	"name,cost,cap|North,10,40|South,20,60|Jumla,30,100":                            "[10 20]",
	"name,cost,cap|North,10,50|South,20,50|East,30,50|Jumla,20,150":                 "[10 20 30]",
	"name,cost,cap|North,12,30|South,25,50|East,32,40|Jumla,24.08,120":              "[12 25 32]",
	"name,cost,cap|North,12.5,31|South,25.1,50|East,32,44|Wastani,23.2,41.67":       "[12.5 25.1 32]",
	"name,cost|North,12|South,25|Jumla,37":                                          "[12 25]",
	"name,cost|North,10|South,10|East,10|Jumla,30":                                  "[10 10 10]",
	"name,cost,cap|North,10,50|South,20,50|Jumla,30,100":                            "[10 20]",
	"name,cost|A,10|B,20|C,35|Total,70":                                             "[10 20 35]",
	"cost|10|20|35|65":                                                              "[10 20 35]",
	"cost|65|10|20|35":                                                              "[10 20 35]",
	"name,cost|North,33.3|South,33.3|East,33.3|Jumla,100":                           "[33.3 33.3 33.3]",
	"name,cost,cap|North,10,50|South,20,55|East,45,70|Jumla,27.1,175":               "[10 20 45]",
	"name,cost|A,10|B,20|C,45|Total,75|Average,25":                                  "[10 20 45]",
	"name,cost|a1,10|a2,20|Nord,30|b1,40|b2,50|Süd,90|Alles,120":                    "[10 20 40 50]",
	"name,cost|Ash,10|Elm,20|Nord,30|Oak,40|Yew,55|Süd,95":                          "[10 20 40 55]",
	"name,cost|Nord,30|a1,10|a2,20|Süd,90|b1,40|b2,50":                              "[10 20 40 50]",
	"name,cost|A,10|B,20|Subtotal,30|C,45":                                          "[10 20 45]",
	"name,cost|A,10|Subtotal,10|B,20|C,45|Subtotal,65|Grand total,75":               "[10 20 45]",
	"name,cost,cap|A,10.5,52|B,21,47|C,33.25,80|Total,64.75,179|D,33.25,80":         "[10.5 21 33.25 33.25]",
	"name,cost,cap|Ash,10.5,52|Elm,21,47|Oak,33.25,80|Nord,64.75,179|Yew,33.25,805": "[10.5 21 33.25 33.25]",
}

func withTotals[T any](totals Totals, read func(*Table) (T, error)) func(string) string {
	return through(func(t *Table) (T, error) {
		t.totals = totals
		return read(t)
	})
}

func costColumn(t *Table) ([]float64, error) {
	c, err := t.Column("cost")
	if err != nil {
		return nil, err
	}
	return c.Numbers()
}

func TestTotalsInDoubtAreAskedAbout(t *testing.T) {
	for text, want := range doubtfulTotals {
		expect(t, asColumn, "looks like a row of totals", text)
		expect(t, withTotals(SkipTotals, costColumn), want, text)
		if got := withTotals(KeepTotals, costColumn)(strings.ReplaceAll(text, "|", "\n")); len(strings.Fields(got)) != strings.Count(text, "|") {
			t.Errorf("%q keeps %s", text, got)
		}
	}
	expect(t, withTotals(SkipTotals, costColumn), "[10 20]", "name,cost|North,10|South,20|Jumla,30")
	margins := []string{
		",L,R,Total|U,3,1,4|D,5,2,7|Total,8,3,11", ",L,R,Jumla|U,3,1,4|D,5,2,7|Jumla,8,3,11", ",L,R|U,3,1|D,5,2|Total,8,3", ",L,R,Total|U,3,1,4|D,5,2,7",
		",Total,L,R|U,4,3,1|D,7,5,2", "3,1,4|5,2,7|8,3,11", ",10,20,Total|10,3,1,4|20,5,2,7|Total,8,3,11", "L,R|3,1|5,2|Total,3",
	}
	expect(t, asMatrix, "of totals", margins...)
	expect(t, asMatrix, "of totals", ",left,right,Jumla|up,3,0,3|down,5,1,6|Jumla,8,1,9")
	expect(t, withTotals(SkipTotals, (*Table).Matrix), "[[3 1] [5 2]]", margins...)
	expect(t, asSamples, "row 5: \"6.75\" looks like a row of totals", "a,b,y|1.5,2,7|3.25,5,1|2,4.5,3|6.75,11.5,11")
}

func TestCoincidencesAreData(t *testing.T) {
	expect(t, asColumn, "[10 20 30]", "cost|10|20|30", "cost|10|20||30", "name,cost|A,10|B,20|C,30", "name,cost|North,10|South,20|Sumitomo,30",
		"name,cost,cap|North,10,50|South,20,50|East,30,50", "id,cost,cap|1,10,100|2,20,200|3,30,300", "name,owner,cost|Ash,Acme,10|Elm,Acme,20|Oak,Bolt,30")
	expect(t, asColumn, "[30 20 10]", "cost|30|20|10", "name,cost|North,30|South,20|East,10")
	expect(t, asSamples, "[[10 1 3] [30 1 5] [10 3 7] [30 3 9] [20 2 6]]", "a,b,y|10,1,3|30,1,5|10,3,7|30,3,9|20,2,6")
	expect(t, asColumn, "[11 23 34]", "cost|11|23|34")
	expect(t, asColumn, "[10 20 30 60]", "name,cost|A,10|B,20|C,30|D,60", "name,cost|Plant 1,10|Plant 2,20|Plant 3,30|Plant 4,60",
		"name,cost,cap|North,10,5|South,20,9|East,30,4|West,60,7", "id,cost|1,10|2,20|3,30|4,60")
	expect(t, asColumn, "[1 1 2 1 1 2]", "id,street,cost,speed|7,Elm,1,30|9,Oak,1,50|4,,2,45|5,Ash,1,30|6,Yew,1,50|8,,2,35",
		"uses,cost,speed|all,1,30|all,1,50|all,2,45|all,1,30|all,1,50|all,2,35")
	expect(t, asColumn, "[20 20 25]", "name,cost|Shell,20|Total,20|BP,25")
	expect(t, asColumn, "[10 30 20]", "name,cost|Shell,10|BP,30|Total,20")
	expect(t, asVector, "[0.5 0.25 0.125 0.125]", "0.5|0.25|0.125|0.125")
	expect(t, asVector, "[1 1 2 3 5 8]", "1,1,2,3,5,8")
	expect(t, asMatrix, "[[1 0] [0 1] [1 1]]", "1,0|0,1|1,1")
	expect(t, asMatrix, "[[1 2 3] [2 4 6] [3 6 9]]", "1,2,3|2,4,6|3,6,9")
	expect(t, asMatrix, "[[0 -1 1] [1 0 -1] [-1 1 0]]", ",R,P,S|R,0,-1,1|P,1,0,-1|S,-1,1,0")
	expect(t, asSamples, "[[1.5 2.1 3.6] [3.25 5 8.25] [2 4.5 6.5]]", "a,b,y|1.5,2.1,3.6|3.25,5,8.25|2,4.5,6.5")
}

// Random tables are seldom refused and never cut, and their totals seldom pass, under
// a label that tells nothing.
func TestTotalsOfRandomTables(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	const tables = 2000
	var refused, passed int
	for trial := range tables {
		n, width, grain := 3+random.IntN(8), 1+random.IntN(3), []float64{10, 5, 1, 0.25}[random.IntN(4)]
		if trial%500 == 0 {
			n = 3000
		}
		rows, sums := make([]string, n), make([]float64, width)
		for i := range rows {
			rows[i] = fmt.Sprintf("%cx%c", 'A'+random.IntN(26), 'a'+random.IntN(26))
			for k := range sums {
				x := grain * float64(1+random.IntN(int(60/grain)))
				rows[i], sums[k] = fmt.Sprint(rows[i], ",", x), sums[k]+x
			}
		}
		header, body := "name,cost"+",x,y"[:2*width-2]+"\n", strings.Join(rows, "\n")+"\n"
		if got, err := costs(header + body); err != nil {
			refused++
		} else if len(got) != n {
			t.Fatalf("%q lost a row", body)
		}
		total := "Jumla," + strings.ReplaceAll(strings.Trim(fmt.Sprint(sums), "[]"), " ", ",") + "\n"
		if got, _ := costs(header + []string{body + total, total + body}[trial/100%2]); len(got) > n {
			if passed++; n > 3 {
				t.Errorf("%q passed with %q", body, total)
			}
		}
	}
	t.Logf("of %d tables, %d were refused, and %d totals passed", tables, refused, passed)
	if refused > tables/100 || passed > tables/100 {
		t.Fail()
	}
}

func TestAFirstValueInWordsIsNoHeading(t *testing.T) {
	expect(t, asVector, "may be a heading, or a number gone wrong", "ten|20|35", "Twenty-five|20|35", "A,closed|B,20|C,35", "Plant 1,offline|Plant 2,20|Plant 3,35")
	expect(t, asVector, "[20 35]", "phase one|20|35", "Plant,cost|Plant 2,20|Plant 3,35", "N,cost|A,20|B,35")
}
