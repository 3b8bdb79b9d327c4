package report

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/ecsmap/ecsmap/model"
)

// Style is what the output can show. The zero Style is plain, unwrapped text, for pipes and files.
type Style struct {
	Colour bool
	Width  int
}

// Glyph is the mark of a severity; no severity is a tick.
func Glyph(severity model.Severity) string {
	switch severity {
	case model.SeverityError:
		return "✖"
	case model.SeverityWarning:
		return "▲"
	case model.SeverityInfo:
		return "•"
	}
	return "✔"
}

// The terminal's own sixteen colours suit its background, dark or light.
var colourOf = map[model.Severity]ansi.BasicColor{
	model.SeverityError: ansi.Red, model.SeverityWarning: ansi.Yellow, model.SeverityInfo: ansi.Blue, "": ansi.Green,
}

// Paint gives text the colour of a severity; no severity is green.
func (s Style) Paint(severity model.Severity, text string) string {
	return s.apply(ansi.Style{}.ForegroundColor(colourOf[severity]).Bold(), text)
}

// Bold makes text stand out.
func (s Style) Bold(text string) string { return s.apply(ansi.Style{}.Bold(), text) }

// Dim makes text recede.
func (s Style) Dim(text string) string { return s.apply(ansi.Style{}.Faint(), text) }

func (s Style) apply(style ansi.Style, text string) string {
	if !s.Colour || text == "" {
		return text
	}
	return style.Styled(text)
}

// Hang puts text after a lead, and wraps it between words to stay beneath itself.
func (s Style) Hang(lead, text string) string {
	indent := ansi.StringWidth(lead)
	var out strings.Builder
	out.WriteString(lead)
	column := indent
	for i, word := range strings.Split(text, " ") {
		width := ansi.StringWidth(word)
		switch {
		case i == 0:
		case s.Width > 0 && column+1+width > s.Width:
			out.WriteString("\n" + strings.Repeat(" ", indent))
			column = indent
		default:
			out.WriteByte(' ')
			column++
		}
		out.WriteString(word)
		column += width
	}
	return out.String() + "\n"
}
