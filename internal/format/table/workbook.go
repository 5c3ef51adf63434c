package table

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/tatonne/tatonne/internal/format/plaintext"
	"github.com/tatonne/tatonne/internal/system/memory"
	"github.com/tatonne/tatonne/internal/system/spelling"
)

// The limits of a workbook, which may be a thousand times larger than its file.
const (
	maxUnpacked = 256 << 20 // bytes
	maxCells    = 20_000_000
)

// uncalculated stands for a formula whose value the workbook does not hold.
const uncalculated = "#uncalculated"

// IsWorkbook reports whether data is a zip archive, as an .xlsx workbook is.
func IsWorkbook(data []byte) bool { return bytes.HasPrefix(data, []byte("PK\x03\x04")) }

// readWorkbook reads one sheet, or else the first that is visible and has cells.
func readWorkbook(name string, data []byte, sheet string) (t *Table, err error) {
	defer func() {
		if cause := recover(); cause != nil { // the library trusts indices in the file
			t, err = nil, fmt.Errorf("%s: %w: %v", name, errNoWorkbook, cause)
		}
	}()
	book, err := openWorkbook(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	defer book.Close()
	sheets := book.GetSheetList()
	for i, title := range sheets {
		if visible, _ := book.GetSheetVisible(title); sheet == "" && !visible || sheet != "" && !sameSheet(title, sheet, sheets) {
			continue
		}
		place := fmt.Sprintf("%s, sheet %q", name, title)
		if t, err = readSheet(place, book, title); err != nil {
			return nil, fmt.Errorf("%s: %w", place, err)
		}
		if len(t.rows) > 0 || sheet != "" {
			t.sheets = slices.Delete(sheets, i, i+1)
			return t, nil
		}
	}
	switch {
	case len(sheets) == 0:
		return nil, fmt.Errorf("%s: %w", name, errNoWorkbook)
	case sheet == "":
		return nil, errors.New(name + " is empty")
	}
	return nil, fmt.Errorf("%s has no sheet %q%s; its sheets are %.200q", name, sheet, spelling.Suggest(sheet, sheets), sheets)
}

func sameSheet(title, wanted string, sheets []string) bool {
	return title == wanted || !slices.Contains(sheets, wanted) && fold(title) == fold(wanted)
}

var errNoWorkbook = errors.New("not a whole .xlsx workbook; save it again as .xlsx or CSV")

// openWorkbook refuses a workbook that is too large before any of it is unpacked. No
// part of an archive can unpack to more than it declares.
func openWorkbook(data []byte) (*excelize.File, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, errNoWorkbook
	}
	size := 0.0
	for _, part := range archive.File {
		size += float64(part.UncompressedSize64)
	}
	if size > maxUnpacked {
		return nil, errors.New("unpacks to more than the limit of 256 MiB for a workbook; save the sheet as CSV")
	}
	const bytesPerByte = 12
	if err := memory.Check("reading it", bytesPerByte*size); err != nil {
		return nil, err
	}
	// With equal limits the library writes no temporary files.
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{UnzipSizeLimit: maxUnpacked, UnzipXMLSizeLimit: maxUnpacked})
	if err != nil {
		return nil, fmt.Errorf("%w (%w)", errNoWorkbook, err)
	}
	return book, checkSheets(book)
}

// sheetSources returns the XML of each sheet.
func sheetSources(book *excelize.File) (sources [][]byte) {
	for path, content := range book.Pkg.Range {
		if name, _ := path.(string); strings.HasPrefix(name, "xl/worksheets/") && strings.HasSuffix(name, ".xml") {
			text, _ := content.([]byte)
			sources = append(sources, text)
		}
	}
	return sources
}

// checkSheets refuses malformed XML, at which the library ends a sheet in silence.
func checkSheets(book *excelize.File) error {
	for _, text := range sheetSources(book) {
		decoder := xml.NewDecoder(bytes.NewReader(text))
		decoder.CharsetReader = book.CharsetReader
		var err error
		for err == nil {
			_, err = decoder.Token()
		}
		if !errors.Is(err, io.EOF) {
			return fmt.Errorf("%w (%w)", errNoWorkbook, err)
		}
	}
	return nil
}

// A sheetRow is a row that has cells.
type sheetRow struct {
	line  int
	cells []string
}

// readSheet takes the cells' raw values, so that no number is rounded as it is shown.
func readSheet(name string, book *excelize.File, sheet string) (*Table, error) {
	var (
		rows                []sheetRow
		margin, width, size = excelize.MaxColumns, 0, 0
	)
	source, err := book.Rows(sheet)
	if err != nil {
		return nil, err
	}
	for line := 1; source.Next(); line++ {
		cells, err := source.Columns(excelize.Options{RawCellValue: true})
		if err != nil {
			return nil, err
		}
		if len(cells) == 0 {
			continue
		}
		rows, width = append(rows, sheetRow{line, cells}), max(width, len(cells))
		for _, cell := range cells {
			size += len(cell)
		}
		if len(rows)*width > maxCells || size > maxUnpacked {
			return nil, errors.New("is past the limit of 20,000,000 cells and 256 MiB for a sheet; clear any stray cell far from the table, or save it as CSV")
		}
	}
	if err := cmp.Or(source.Close(), memory.Check("reading it", float64(8*len(rows)*width+2*size))); err != nil {
		return nil, err
	}
	if err := cmp.Or(markUncalculated(rows, book, sheet), markPlaceholders(rows, book, sheet), restoreDates(rows, book, sheet)); err != nil {
		return nil, err
	}
	rows = slices.DeleteFunc(rows, func(r sheetRow) bool {
		first := slices.IndexFunc(r.cells, func(cell string) bool { return strings.TrimSpace(cell) != "" })
		if first >= 0 {
			margin = min(margin, first)
		}
		return first < 0
	})
	return tableOf(name, rows, margin, width), nil
}

// markUncalculated keeps a formula with no value from passing for the end of its
// row, or of the table. The library ends a row in an empty cell only for a formula.
func markUncalculated(rows []sheetRow, book *excelize.File, sheet string) error {
	for _, r := range rows {
		if last := len(r.cells) - 1; r.cells[last] == "" {
			kind, err := book.GetCellType(sheet, fmt.Sprint(columnLetters(last), r.line))
			if err != nil {
				return err
			}
			if kind != excelize.CellTypeFormula { // whose value is text, here none
				r.cells[last] = uncalculated
			}
		}
	}
	return nil
}

// markPlaceholders finds the formulas for which a writer that cannot calculate has stored 0,
// as XlsxWriter does. It then asks for the whole workbook to be calculated on opening.
func markPlaceholders(rows []sheetRow, book *excelize.File, sheet string) error {
	settings, err := book.GetCalcProps()
	if err != nil || settings.FullCalcOnLoad == nil || !*settings.FullCalcOnLoad {
		return err
	}
	// To ask after one cell loads the whole sheet again, and pandas writes no formula, <f>, at all.
	if !slices.ContainsFunc(sheetSources(book), func(text []byte) bool { return bytes.Contains(text, []byte("f>")) }) {
		return nil
	}
	for _, r := range rows {
		for k, cell := range r.cells {
			if cell != "0" {
				continue
			}
			if formula, err := book.GetCellFormula(sheet, fmt.Sprint(columnLetters(k), r.line)); err != nil {
				return err
			} else if formula != "" {
				r.cells[k] = uncalculated
			}
		}
	}
	return nil
}

var shownDate = pattern(`\d[-/.]\d+[-/.]\d|\d[-/]\d{4}|^\d\d?/\d\d?$|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec`)

// restoreDates gives dates as they are shown. Their raw values count days, and a
// spreadsheet that took the cost 1.5 for the first of May must not yield 45413.
func restoreDates(rows []sheetRow, book *excelize.File, sheet string) error {
	mayBeDate := func(cell string) bool {
		days, ok := plaintext.Number(cell)
		return ok && 10_000 < days && days < 80_000 // 1927 to 2119
	}
	source, err := book.Rows(sheet)
	if err != nil {
		return err
	}
	line := 0
	for _, r := range rows {
		if !slices.ContainsFunc(r.cells, mayBeDate) {
			continue
		}
		for line < r.line && source.Next() {
			line++
		}
		shown, err := source.Columns(excelize.Options{})
		if err != nil {
			return err
		}
		for k, cell := range r.cells[:min(len(r.cells), len(shown))] {
			if mayBeDate(cell) && shownDate().MatchString(shown[k]) {
				r.cells[k] = strings.ReplaceAll(shown[k], "/", "-") // and so no fraction
			}
		}
	}
	return source.Close()
}

// tableOf lays rows out as a file would hold them, all of one width.
func tableOf(name string, rows []sheetRow, margin, width int) *Table {
	var (
		text  strings.Builder
		cells = make([]span, 0, len(rows)*max(width-margin, 0))
		ends  = make([]row, len(rows))
	)
	for i, r := range rows {
		for k := margin; k < width; k++ {
			start := text.Len()
			if k < len(r.cells) {
				cell := strings.TrimSpace(r.cells[k])
				if strings.HasPrefix(cell, `"`) {
					cell = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
				}
				text.WriteString(cell)
			}
			cells = append(cells, span{uint32(start), uint32(text.Len())})
		}
		ends[i] = row{uint32(r.line), uint32(len(cells))}
	}
	t := newTable(name, text.String(), inWorkbook)
	t.cells, t.rows, t.margin = cells, ends, margin
	return t
}

// columnLetters names column k, counted from 0.
func columnLetters(k int) string {
	letters, _ := excelize.ColumnNumberToName(k + 1)
	return letters
}
