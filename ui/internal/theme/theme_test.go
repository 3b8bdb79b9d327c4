package theme

import (
	"testing"

	"github.com/ecsmap/ecsmap/ui/internal/text"
)

func TestPaint(t *testing.T) {
	for name, c := range map[string]struct {
		theme *Theme
		span  text.Span
		want  string
	}{
		"outside text stays text":         {Dark, text.Span{Text: "a\x1b]0;title\x07\u202eb"}, "a]0;titleb"},
		"dark":                            {Dark, text.Span{Text: "x", Style: text.Bad | text.Selected}, "\x1b[0;48;5;237;38;5;203mx\x1b[m"},
		"light":                           {Light, text.Span{Text: "x", Style: text.Bad}, "\x1b[0;38;5;160mx\x1b[m"},
		"the cursor needs no colour":      {Basic, text.Span{Text: "x", Style: text.Dim | text.Selected}, "\x1b[0;7mx\x1b[m"},
		"dim needs no colour":             {Basic, text.Span{Text: "x", Style: text.Dim}, "\x1b[0;2mx\x1b[m"},
		"an account's own colour is kept": {Basic, text.Span{Text: "x", Style: text.RGB(0xff8000) | text.Bold}, "\x1b[0;1;38;2;255;128;0mx\x1b[m"},
	} {
		if got := c.theme.Paint([]text.Line{{c.span}}); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
