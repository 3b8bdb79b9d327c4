package accounts

import (
	"cmp"

	"github.com/ecsmap/ecsmap/internal/profiles"
	"github.com/ecsmap/ecsmap/internal/session"
	"github.com/ecsmap/ecsmap/ui/internal/screen"
	"github.com/ecsmap/ecsmap/ui/internal/text"
)

// profileRow puts what matters most first, since a narrow screen loses the last columns.
func profileRow(c session.Choice) []text.Line {
	name := screen.AccountColour(c.Look.Colour)
	cells := []text.Line{marker(c.Current).Add(name, displayName(c)), access(c)}
	if c.Err != nil {
		return append(cells, text.New(text.Dim, "enter says why"))
	}
	notes := []text.Line{text.New(text.Plain, c.Role), text.New(name, c.Look.Label)}
	if c.Look.ReadOnly {
		notes = append(notes, text.New(text.Dim, "read-only"))
	}
	return append(cells, text.New(text.Dim, c.Account), text.New(text.Dim, c.Region), text.Join(text.New(text.Faint, " · "), notes...))
}

func displayName(c session.Choice) string { return cmp.Or(c.Name, "(no profile)") }

// access is the profile's kind and, where it signs in, whether it has.
func access(c session.Choice) text.Line {
	kind := text.New(text.Dim, string(c.Kind))
	switch {
	case c.Err != nil:
		return text.New(text.Bad, text.GlyphError+" broken")
	case c.SignedIn:
		return kind.Pad(5).Add(text.Good, "signed in")
	case c.SignsIn:
		return kind.Pad(5).Add(text.Dim, "signed out")
	case c.Kind == profiles.Machine:
		return text.New(text.Dim, "machine's role")
	}
	return kind
}
