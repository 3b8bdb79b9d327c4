package tree

import (
	"github.com/ecsmap/ecsmap/model"
	"github.com/ecsmap/ecsmap/ui/internal/text"
)

// Verdict is the mark on a row. A parent takes the highest of its children's.
type Verdict uint8

// The verdicts, from the least to the most in need of attention.
const (
	Idle    Verdict = iota // nothing to judge: stopped, draining, a redirect
	Good                   // no fault found in what was checked
	Info                   // good, with something worth knowing
	Stale                  // was good, but could not be read again
	Pending                // still being read
	Unknown                // denied, failed, or not in the file
	Warning
	Error
)

var marks = [...]text.Span{
	Idle:    {Text: text.GlyphIdle, Style: text.Dim},
	Good:    {Text: text.GlyphGood, Style: text.Good},
	Info:    {Text: text.GlyphInfo, Style: text.Accent},
	Stale:   {Text: text.GlyphStale, Style: text.Dim},
	Pending: {Text: text.GlyphPending, Style: text.Dim},
	Unknown: {Text: text.GlyphUnknown, Style: text.Magenta},
	Warning: {Text: text.GlyphWarning, Style: text.Warn},
	Error:   {Text: text.GlyphError, Style: text.Bad},
}

// Glyph returns the verdict's mark.
func (v Verdict) Glyph() text.Line { return text.Line{marks[v]} }

// Tone returns the style of the verdict's mark.
func (v Verdict) Tone() text.Style { return marks[v].Style }

// Faulty reports whether the verdict is a warning or an error.
func (v Verdict) Faulty() bool { return v >= Warning }

// VerdictOf returns the mark for a finding's severity.
func VerdictOf(severity model.Severity) Verdict {
	switch severity {
	case model.SeverityError:
		return Error
	case model.SeverityWarning:
		return Warning
	}
	return Info
}
