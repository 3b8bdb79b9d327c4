package ui

import (
	"slices"
	"time"

	"github.com/ecsmap/ecsmap/ui/internal/keys"
	"github.com/ecsmap/ecsmap/ui/internal/text"
)

// toast is a message that takes the footer's place until it runs out or a key is pressed.
type toast struct {
	tone    text.Style
	message string
	until   time.Time
}

func (t toast) showing() bool { return time.Now().Before(t.until) }

var toastGlyphs = map[text.Style]string{text.Good: text.GlyphGood + " ", text.Warn: text.GlyphWarning + " ", text.Bad: text.GlyphError + " "}

func (a *app) footer() []text.Line {
	if !a.toast.showing() {
		return []text.Line{a.hints()}
	}
	lines := text.Hang(text.New(a.toast.tone, " "+toastGlyphs[a.toast.tone]), text.New(a.toast.tone, a.toast.message), a.width-1)
	return lines[:min(len(lines), 4)]
}

func (a *app) hints() text.Line {
	var hints []piece
	var taken []string
	for _, entry := range a.keys() {
		if entry.Enabled && entry.Hint != "" && !slices.Contains(taken, entry.Keys[0]) {
			hints = append(hints, piece{text.New(keyStyle(entry), entry.Labels()[0]).Add(text.Dim, " "+entry.Hint), entry.Rank})
		}
		if entry.Enabled {
			taken = append(taken, entry.Keys...)
		}
	}
	return text.Spaces(1).Append(text.Join(text.Spaces(2), fit(hints, a.width-1, 2)...))
}

func keyStyle(entry keys.Entry) text.Style {
	if entry.Dangerous {
		return text.Warn | text.Bold
	}
	return text.Accent | text.Bold
}

// piece is part of a line that may be left out. Of those that do not all fit, the lowest in rank go first.
type piece struct {
	text.Line
	rank int
}

// fit returns the pieces in their places, with nil for those that are left out.
func fit(pieces []piece, width, gap int) []text.Line {
	lines := make([]text.Line, len(pieces))
	order := make([]int, len(pieces))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return pieces[b].rank - pieces[a].rank })
	width += gap
	for _, i := range order {
		if needs := pieces[i].Width() + gap; len(pieces[i].Line) > 0 && needs <= width {
			lines[i], width = pieces[i].Line, width-needs
		}
	}
	return lines
}
