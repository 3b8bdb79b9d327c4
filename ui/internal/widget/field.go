package widget

import (
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"github.com/ecsmap/ecsmap/ui/internal/text"
)

// Field is one line of text being edited, with the usual editing keys. Pasted line breaks become spaces.
type Field struct {
	Placeholder string
	input       textinput.Model
}

// NewField returns an empty field.
func NewField(placeholder string) *Field {
	input := textinput.New()
	input.SetVirtualCursor(false)
	input.KeyMap.Paste.SetEnabled(false) // the terminal pastes; this key would run a clipboard program
	input.Focus()
	return &Field{Placeholder: placeholder, input: input}
}

// Value returns the text.
func (f *Field) Value() string { return f.input.Value() }

// SetValue replaces the text and puts the cursor at its end.
func (f *Field) SetValue(value string) {
	f.input.SetValue(value)
	f.input.CursorEnd()
}

// Update takes keys and pastes, and reports whether the text changed.
func (f *Field) Update(msg tea.Msg) bool {
	before := f.Value()
	switch msg.(type) {
	case tea.KeyPressMsg, tea.PasteMsg:
		f.input, _ = f.input.Update(msg)
	}
	return f.Value() != before
}

// View draws the field, with a cursor if it has the focus, scrolled to keep the cursor in view.
func (f *Field) View(width int, focused bool) text.Line {
	runes, style := []rune(f.Value()), text.Plain
	if len(runes) == 0 {
		runes, style = []rune(f.Placeholder), text.Dim
	}
	if !focused {
		return text.New(style, string(runes)).Truncate(width)
	}
	at := f.input.Position()
	runes = append(runes, ' ')
	line := text.New(style, string(runes[:at])).Add(text.Reverse, string(runes[at]))
	from := max(line.Width()-width, 0)
	return line.Add(style, string(runes[at+1:])).Cut(from, from+width)
}
