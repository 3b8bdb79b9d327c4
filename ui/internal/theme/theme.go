// Package theme turns styled text into what a terminal draws.
package theme

import (
	"image/color"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/ecsmap/ecsmap/model"
	"github.com/ecsmap/ecsmap/ui/internal/text"
)

// Theme gives each tone a colour.
type Theme struct {
	tones [text.Tones]ansi.Color
	// selection is the background of the cursor's row. Without one, the row is in reverse video.
	selection ansi.Color
}

type indexed = ansi.IndexedColor

var (
	// Basic uses the terminal's own colours, so it suits any background, and reads well with none.
	Basic = &Theme{tones: [text.Tones]ansi.Color{
		text.Accent: ansi.Blue, text.Good: ansi.Green, text.Warn: ansi.Yellow, text.Bad: ansi.Red,
		text.Magenta: ansi.Magenta, text.Cyan: ansi.Cyan,
	}}
	// Dark is for a dark background and 256 colours.
	Dark = &Theme{selection: indexed(237), tones: [text.Tones]ansi.Color{
		text.Dim: indexed(246), text.Faint: indexed(240), text.Accent: indexed(75),
		text.Good: indexed(71), text.Warn: indexed(214), text.Bad: indexed(203),
		text.Magenta: indexed(176), text.Cyan: indexed(80),
	}}
	// Light is for a light background and 256 colours.
	Light = &Theme{selection: indexed(254), tones: [text.Tones]ansi.Color{
		text.Dim: indexed(242), text.Faint: indexed(249), text.Accent: indexed(25),
		text.Good: indexed(28), text.Warn: indexed(130), text.Bad: indexed(160),
		text.Magenta: indexed(127), text.Cyan: indexed(30),
	}}
)

// Paint renders lines, with no escape sequence in them but its own.
func (t *Theme) Paint(lines []text.Line) string {
	var out strings.Builder
	sequences := map[text.Style]string{}
	for i, line := range lines {
		if i > 0 {
			out.WriteByte('\n')
		}
		current := text.Plain
		for _, span := range line {
			if span.Style != current {
				current = span.Style
				if sequences[current] == "" {
					sequences[current] = t.sequence(current)
				}
				out.WriteString(sequences[current])
			}
			out.WriteString(model.Clean(span.Text))
		}
		if current != text.Plain {
			out.WriteString(ansi.ResetStyle)
		}
	}
	return out.String()
}

func (t *Theme) sequence(style text.Style) string {
	s := ansi.Style{}.Reset()
	if style.Has(text.Bold) {
		s = s.Bold()
	}
	if style.Has(text.Underline) {
		s = s.Underline(true)
	}
	if style.Has(text.Selected) {
		if t.selection == nil {
			return s.Reverse(!style.Has(text.Reverse)).String()
		}
		s = s.BackgroundColor(t.selection)
	}
	if style.Has(text.Reverse) {
		s = s.Reverse(true)
	}
	rgb, own := style.Colour()
	switch tone := style.Tone(); {
	case own:
		s = s.ForegroundColor(color.RGBA{R: uint8(rgb >> 16), G: uint8(rgb >> 8), B: uint8(rgb), A: 0xff})
	case t.tones[tone] != nil:
		s = s.ForegroundColor(t.tones[tone])
	case tone != text.Plain:
		s = s.Faint()
	}
	return s.String()
}
