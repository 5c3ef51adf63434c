package table

import (
	"archive/zip"
	"bytes"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
)

// workbook saves rows from B3 on, in the sheet Plants, after an empty and a hidden
// sheet and before another.
func workbook(tb testing.TB, rows [][]any, edit func(*excelize.File) error) []byte {
	tb.Helper()
	check := func(err error) {
		if err != nil {
			tb.Fatal(err)
		}
	}
	book := excelize.NewFile()
	for _, sheet := range []string{"Hidden", "Plants", "Next year"} {
		_, err := book.NewSheet(sheet)
		check(err)
		if sheet != "Plants" {
			check(book.SetSheetCol(sheet, "A1", &[]any{"cost", 7, 9}))
		}
	}
	check(book.SetSheetVisible("Hidden", false))
	for i, row := range rows {
		cell, _ := excelize.CoordinatesToCellName(2, 3+i)
		check(book.SetSheetRow("Plants", cell, &row))
	}
	if edit != nil {
		check(edit(book))
	}
	data, err := book.WriteToBuffer()
	check(err)
	return data.Bytes()
}

func readWorkbookAs[T any](data []byte, sheet string, read func(*Table) (T, error)) func(string) string {
	return func(string) string {
		t, err := Options{Sheet: sheet}.Parse("f.xlsx", data)
		if err != nil {
			return outcome("", err)
		}
		return outcome(read(t))
	}
}

var plantRows = [][]any{{"Plants"}, {}, {"name", "cost", "note"}, {nil, "€/MWh"}, {`"A"`, 1.234, "new"}, {"B", 1.0 / 3}, {"C", "45000,5"}, {"Total", 45002.0673}, {"Source: us"}}

func TestWorkbooks(t *testing.T) {
	rounded := workbook(t, plantRows, func(book *excelize.File) error {
		style, _ := book.NewStyle(&excelize.Style{NumFmt: 3})
		return book.SetColStyle("Plants", "C", style)
	})
	rounded = rewrite(t, rounded, ">0.333333333333333<", ">0.33333333333333331<")
	const want = "[1.234 0.3333333333333333 45000.5]"
	expect(t, readWorkbookAs(rounded, "", costColumn), want, "column")
	expect(t, readWorkbookAs(rounded, "plants", (*Table).Vector), want, "vector")
	expect(t, readWorkbookAs(rounded, "Next year", costColumn), "[7 9]", "another sheet")
	expect(t, readWorkbookAs(rounded, "Plant", costColumn), `has no sheet "Plant" (did you mean "Plants"?)`, "misspelt")
	expect(t, readWorkbookAs(rounded, "Sheet1", costColumn), `sheet "Sheet1" is empty`, "empty")
	expect(t, readWorkbookAs(rounded[:len(rounded)/2], "", costColumn), "not a whole .xlsx workbook", "cut short")
	expect(t, readWorkbookAs([]byte("cost\n1\n"), "Plants", costColumn), "has no sheets", "CSV")
	for want, rows := range map[string][][]any{
		"[[1 2] [3 45000]]": {{nil, 10, 20}, {10, 1, 2}, {20, 3, 45000}},
		"[[1 0]]":           {{true, false}},
		`f.xlsx, sheet "Plants", row 4, column C: the cell is empty`: {{1, 2}, {3}},
		"row 4, column B: \"May-24":                                  {{1.25}, {time.Date(2024, 5, 1, 9, 0, 0, 0, time.UTC)}},
		`"1,200" is ambiguous`:                                       {{0.5}, {"1,200"}},
		`"1.200" is ambiguous`:                                       {{0.5}, {"1.200"}},
		"two players' payoffs":                                       {{"2,1", "0,0"}, {"0,0", "1,3"}},
	} {
		expect(t, readWorkbookAs(workbook(t, rows, nil), "", (*Table).Matrix), want, "matrix")
	}
	formula := rewrite(t, workbook(t, [][]any{{10}, {20}, {77}}, nil), "<v>77</v>", "<f>B4*2</f><v></v>")
	expect(t, readWorkbookAs(formula, "", (*Table).Vector), "row 5, column B: the formula has no stored value", "formula")
	for onOpening, want := range map[bool]string{true: "row 4, column B: the formula has no stored value", false: "[0 0 7]"} {
		zero := workbook(t, [][]any{{0}, {77}, {7}}, func(book *excelize.File) error {
			return book.SetCalcProps(&excelize.CalcPropsOptions{FullCalcOnLoad: &onOpening})
		})
		expect(t, readWorkbookAs(rewrite(t, zero, "<v>77</v>", "<f>B3*2</f><v>0</v>"), "", (*Table).Vector), want, "a formula that is stored as 0")
	}
	broken := rewrite(t, workbook(t, [][]any{{10}, {20}, {77}}, nil), "<v>20</v>", "<v>20<</v>")
	expect(t, readWorkbookAs(broken, "", (*Table).Vector), "not a whole .xlsx workbook", "broken")
}

// rewrite replaces text in every part of a workbook.
func rewrite(tb testing.TB, data []byte, old, replacement string) []byte {
	tb.Helper()
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	r, _ := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	for _, part := range r.File {
		from, _ := part.Open()
		text, _ := io.ReadAll(from)
		to, _ := w.CreateHeader(&zip.FileHeader{Name: part.Name})
		_, _ = io.WriteString(to, strings.Replace(string(text), old, replacement, 1))
	}
	if err := w.Close(); err != nil {
		tb.Fatal(err)
	}
	return out.Bytes()
}

func TestWorkbookLimits(t *testing.T) {
	var huge bytes.Buffer
	w := zip.NewWriter(&huge)
	if _, err := w.CreateRaw(&zip.FileHeader{Name: "xl/worksheets/sheet1.xml", Method: zip.Deflate, UncompressedSize64: maxUnpacked + 1}); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	expect(t, readWorkbookAs(huge.Bytes(), "", costColumn), "the limit of 256 MiB", "declared")
	rows := make([][]any, 2000)
	for i := range rows {
		rows[i] = []any{i}
	}
	stray := workbook(t, rows, func(book *excelize.File) error { return book.SetCellValue("Plants", "XFD1", "x") })
	expect(t, readWorkbookAs(stray, "", costColumn), "the limit of 20,000,000 cells", "a stray cell")
}

// The archive's checksums would stop a fuzzer of bytes, so this one edits the parts.
func FuzzWorkbook(f *testing.F) {
	data := workbook(f, plantRows, nil)
	f.Add(`<c r="C7"`, `<c r="C70"`)
	f.Add(`t="s"><v>1`, `t="s"><v>99`)
	f.Add(`<row r="7"`, `<row r="-1"`)
	f.Add(`<v>1.234</v>`, `<f>1</f>`)
	f.Fuzz(func(t *testing.T, old, replacement string) {
		if table, err := Parse("f.xlsx", rewrite(t, data, old, replacement)); err == nil {
			readEveryWay(t, table)
		}
	})
}
