package figure

import (
	"bytes"
	_ "embed" // for the style sheet
	"fmt"
	"html"
	"io"
	"strings"

	"github.com/tatonne/tatonne/internal/output/report"
)

//go:embed page.css
var style string

// What a page takes of texts that have no limit of their own, in bytes before
// escaping. With the limits on figures, these keep it under 2 MB.
const (
	mostText     = 1 << 10
	mostScenario = 48 << 10
	mostTable    = 300 << 10 // after escaping
)

// A Page is a report that needs no other file, no network and no script.
type Page struct {
	Source   string // the command and the scenario's name
	Result   *report.Result
	Figures  []Figure
	Scenario string
}

// Write writes the page as HTML: the verdict first, and the scenario last.
func (p Page) Write(w io.Writer) error {
	var out markup
	out.WriteString(`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
`)
	out.element("title", "", p.Source)
	out.WriteString("<style>\n" + style + "</style>\n<main>\n")
	out.header(p.Source, p.Result)
	for _, f := range p.Figures {
		out.WriteString("<figure>")
		out.element("h2", "", f.Title)
		out.Write(f.SVG())
		out.element("figcaption", "", f.Caption)
		out.WriteString("</figure>\n")
	}
	out.table(p.Result.Table)
	out.WriteString("<section><h2>Scenario</h2>\n<pre>" + escaped(p.Scenario, mostScenario) + "</pre></section>\n</main>\n</html>\n")
	_, err := out.WriteTo(w)
	return err
}

// markup collects HTML.
type markup struct{ bytes.Buffer }

// escaped is the one way in which a user's text reaches the page.
func escaped(text string, most int) string {
	if len(text) > most {
		text = text[:most] + "… (cut short)"
	}
	return html.EscapeString(strings.ToValidUTF8(text, ""))
}

func (m *markup) element(tag, attributes, text string) {
	fmt.Fprintf(m, "<%s%s>%s</%[1]s>", tag, attributes, escaped(text, mostText))
}

func (m *markup) header(source string, r *report.Result) {
	if r.Good {
		m.WriteString(`<header class="good">`)
	} else {
		m.WriteString("<header>")
	}
	m.element("h1", "", r.Verdict)
	m.element("p", ` class="source"`, source)
	for _, note := range r.Notes {
		m.element("p", ` class="note"`, note)
	}
	m.WriteString("\n<dl>")
	for _, f := range r.Facts {
		m.WriteString("<div>")
		m.element("dt", "", f.Label)
		m.element("dd", "", f.Value)
		m.WriteString("</div>\n")
	}
	m.WriteString("</dl></header>\n")
}

func (m *markup) table(t report.Table) {
	if len(t.Rows) == 0 {
		return
	}
	row := func(tag string, cells []string) {
		m.WriteString("<tr>")
		for _, cell := range cells {
			m.element(tag, "", cell)
		}
		m.WriteString("</tr>\n")
	}
	class := ""
	if len(t.Header) <= 4 {
		class = "narrow" // it can stand beside an odd figure
	}
	fmt.Fprintf(m, `<section class=%q><h2>Result</h2><div class="scrolls"><table>`, class)
	row("th", t.Header)
	shown := 0
	for full := m.Len() + mostTable; shown < len(t.Rows) && m.Len() < full; shown++ {
		row("td", t.Rows[shown])
	}
	m.WriteString("</table></div>")
	if shown < len(t.Rows) {
		m.element("p", "", fmt.Sprintf("These are the first %d of %s; --json lists all.", shown, report.Count(len(t.Rows), "row")))
	}
	m.WriteString("</section>\n")
}
