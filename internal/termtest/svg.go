package termtest

import (
	"cmp"
	"fmt"
	"html"
	"image/color"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
)

// The geometry of a picture, in pixels.
const (
	cellWidth  = 9
	cellHeight = 19
	baseline   = 14
	margin     = 12
	fonts      = "ui-monospace,'DejaVu Sans Mono',Menlo,Consolas,monospace"
)

// Borders are drawn as lines from a cell's corner, since no font's join up at every line height.
var strokes = map[string]string{
	"─": "m0 9.5h9", "│": "m4.5 0v19",
	"╭": "m4.5 19v-5q0 -4.5 4.5 -4.5", "╮": "m4.5 19v-5q0 -4.5 -4.5 -4.5",
	"╰": "m4.5 0v5q0 4.5 4.5 4.5", "╯": "m4.5 0v5q0 4.5 -4.5 4.5",
	"├": "m4.5 0v19m0 -9.5h4.5", "┤": "m4.5 0v19m0 -9.5h-4.5", "└": "m4.5 0v9.5h4.5", "┬": "m0 9.5h9m-4.5 0v9.5",
}

// look is how a cell is drawn.
type look struct {
	ink, paper      string
	bold, underline bool
}

// run is neighbouring cells that look alike.
type run struct {
	look
	x, cells int
	text     string
}

// SVG returns a picture of the screen.
func (t *Terminal) SVG() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	width, height := t.emulator.Width()*cellWidth+2*margin, t.emulator.Height()*cellHeight+2*margin
	paper := hex(t.emulator.BackgroundColor())

	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" font-family="%s" font-size="15" xml:space="preserve">`, width, height, fonts)
	fmt.Fprintf(&svg, "\n"+`<rect width="100%%" height="100%%" rx="8" fill="%s"/>`+"\n", paper)
	for y := range t.emulator.Height() {
		for _, r := range t.runs(y) {
			r.draw(&svg, margin+r.x*cellWidth, margin+y*cellHeight, paper)
		}
		svg.WriteByte('\n')
	}
	return svg.String() + "</svg>\n"
}

// runs splits a row. Only words and rules are runs: any other character may come from a font of
// another width, and is placed by itself.
func (t *Terminal) runs(y int) []run {
	var runs []run
	for x := range t.emulator.Width() {
		cell := t.emulator.CellAt(x, y)
		if cell == nil || cell.Width == 0 {
			continue
		}
		next := run{t.lookOf(cell.Style), x, cell.Width, cmp.Or(cell.Content, " ")}
		if n := len(runs) - 1; n >= 0 && runs[n].look == next.look && joins(runs[n].text, next.text) {
			runs[n].cells += next.cells
			runs[n].text += next.text
			continue
		}
		runs = append(runs, next)
	}
	return runs
}

func joins(text, next string) bool {
	inWord := func(s string) bool { return s[0] > ' ' && s[0] <= '~' }
	return inWord(text) && inWord(next) || (next == " " || next == "─") && strings.HasPrefix(text, next)
}

func (t *Terminal) lookOf(style uv.Style) look {
	ink, paper := cmp.Or(style.Fg, t.emulator.ForegroundColor()), cmp.Or(style.Bg, t.emulator.BackgroundColor())
	if style.Attrs&uv.AttrFaint != 0 {
		ink = halfway(ink, paper)
	}
	if style.Attrs&uv.AttrReverse != 0 {
		ink, paper = paper, ink
	}
	return look{hex(ink), hex(paper), style.Attrs&uv.AttrBold != 0, style.Underline != 0}
}

func (r run) draw(svg *strings.Builder, x, y int, paper string) {
	width := r.cells * cellWidth
	if r.paper != paper {
		fmt.Fprintf(svg, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s" shape-rendering="crispEdges"/>`, x, y, width, cellHeight, r.paper)
	}
	stroke := strokes[r.text]
	if strings.HasPrefix(r.text, "─") {
		stroke = fmt.Sprintf("m0 9.5h%d", width)
	}
	switch {
	case stroke != "":
		fmt.Fprintf(svg, `<path d="M%d %d%s" fill="none" stroke="%s"/>`, x, y, stroke, r.ink)
	case r.text[0] != ' ':
		fmt.Fprintf(svg, `<text x="%d" y="%d" fill="%s"`, x, y+baseline, r.ink)
		if r.bold {
			svg.WriteString(` font-weight="bold"`)
		}
		if r.underline {
			svg.WriteString(` text-decoration="underline"`)
		}
		fmt.Fprintf(svg, ">%s</text>", html.EscapeString(r.text))
	}
}

func halfway(a, b color.Color) color.Color {
	ar, ag, ab, _ := a.RGBA()
	br, bg, bb, _ := b.RGBA()
	return color.RGBA{uint8((ar + br) >> 9), uint8((ag + bg) >> 9), uint8((ab + bb) >> 9), 0xff}
}

func hex(c color.Color) string {
	r, g, b, _ := c.RGBA()
	return fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
}
