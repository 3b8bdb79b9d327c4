package actions

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsmap/ecsmap/internal/action"
	"github.com/ecsmap/ecsmap/ui/internal/keys"
	"github.com/ecsmap/ecsmap/ui/internal/text"
	"github.com/ecsmap/ecsmap/ui/internal/widget"
)

// input is a line of a form: a text field or, without one, a box to tick.
type input struct {
	label  string
	note   text.Line
	field  *widget.Field
	ticked bool
	list   bool // the field takes pasted lists, wherever the focus is
}

func textInput(label, value, placeholder string) *input {
	field := widget.NewField(placeholder)
	field.SetValue(value)
	return &input{label: label, field: field}
}

func (i *input) value() string { return strings.TrimSpace(i.field.Value()) }

// form gathers what a request needs. It writes nothing: submitting leads to the plan.
type form struct {
	scope
	title   string
	intro   text.Line
	inputs  []*input
	request func() (action.Request, error)

	focus   widget.List
	edited  map[*input]bool
	problem string
}

// amend is a message that changes a form, once a read for it has come back.
type amend struct {
	form  *form
	apply func()
}

var formKeys = keys.Table[*form]{
	{Keys: "enter", Help: "show the plan", Hint: "plan", Rank: 9, Do: (*form).submit},
	{Keys: "space", Help: "tick or untick", Hint: "tick", Rank: 8, When: func(f *form) bool { return f.current().field == nil }, Do: keys.Run((*form).tick)},
	{Keys: "tab down", Help: "next line", Hint: "next", Rank: 7, HintWhen: func(f *form) bool { return len(f.inputs) > 1 }, Do: keys.Run(func(f *form) { f.move(1) })},
	{Keys: "shift+tab up", Help: "previous line", Do: keys.Run(func(f *form) { f.move(-1) })},
}

func (s scope) ask(title string, intro text.Line, inputs []*input, request func() (action.Request, error)) *form {
	f := &form{scope: s, title: title, intro: intro, request: request, edited: map[*input]bool{}}
	f.setInputs(inputs)
	s.host.Open(f)
	return f
}

func (f *form) setInputs(inputs []*input) {
	f.inputs = inputs
	f.focus.SetLen(len(inputs))
}

func (f *form) current() *input { return f.inputs[f.focus.Cursor()] }
func (f *form) tick()           { f.current().ticked = !f.current().ticked }
func (f *form) move(by int)     { f.focus.Select((f.focus.Cursor() + by + len(f.inputs)) % len(f.inputs)) }
func (f *form) Keys() keys.Map  { return formKeys.Bind(f) }
func (f *form) Typing() bool    { return f.current().field != nil }

func (f *form) submit() tea.Cmd {
	request, err := f.request()
	if err != nil {
		f.problem = err.Error()
		return nil
	}
	f.problem = ""
	f.host.Close(f)
	return f.review(request, f)
}

func (f *form) Update(msg tea.Msg) tea.Cmd {
	if f.closeIfLeft(f) {
		return nil
	}
	switch msg := msg.(type) {
	case amend:
		if msg.form == f {
			msg.apply()
		}
	case tea.PasteMsg:
		for i, input := range f.inputs {
			if input.list {
				f.focus.Select(i)
				// A field has one line, on which a comment would swallow what follows it.
				msg.Content = " " + strings.Join(action.SplitPasted(msg.Content), " ") + " "
			}
		}
		f.edit(msg, true)
	case tea.KeyPressMsg:
		f.edit(msg, msg.Text != "")
	}
	return nil
}

// edit lets the first thing typed replace a proposed value, which is drawn as selected until then.
func (f *form) edit(msg tea.Msg, inserts bool) {
	input := f.current()
	if input.field == nil {
		return
	}
	if inserts && !f.edited[input] {
		input.field.SetValue("")
	}
	f.edited[input] = true
	input.field.Update(msg)
}

func (f *form) View(width, height int) []text.Line {
	inner, room := widget.DialogInner(width, height)
	top := append(f.intro.Wrap(inner), nil)
	bottom := []text.Line{nil}
	if f.problem != "" {
		problem := problemLines(f.problem, inner)
		bottom = append(append(bottom, problem[:min(len(problem), max(room/2, 1))]...), nil)
	}
	bottom = append(bottom, prompts(prompt("enter", "show the plan"), prompt("esc", "cancel")))

	from, to := f.focus.Window(max(min(len(f.inputs), room-len(top)-len(bottom)), 1))
	for i := from; i < to; i++ {
		top = append(top, f.line(f.inputs[i], inner))
	}
	pane := widget.Pane{Title: text.New(text.Bold, f.title), Footer: f.focus.Position()}
	return pane.Dialog(append(top, bottom...), width, height)
}

// column is the room for a label, which is the same for all fields, and for all boxes.
func (f *form) column(like *input) int {
	column := 0
	for _, input := range f.inputs {
		if (input.field == nil) == (like.field == nil) {
			column = max(column, text.Width(input.label)+2)
		}
	}
	return column
}

func (f *form) line(input *input, width int) text.Line {
	focused, column := input == f.current(), f.column(input)
	line, style := text.Spaces(2), text.Plain
	if focused {
		line, style = text.New(text.Accent, "› "), text.Bold
	}
	if input.field == nil {
		box := "[ ] "
		if input.ticked {
			box = "[x] "
		}
		return line.Add(text.Accent, box).Append(text.New(style, input.label).Pad(column), input.note).Truncate(width)
	}
	line = line.Append(text.New(style, input.label).Pad(column))
	room := width - line.Width()
	if len(input.note) > 0 {
		room = max(room/2, room-input.note.Width()-1)
	}
	value := input.field.View(room, focused)
	if focused && !f.edited[input] && input.value() != "" {
		value = text.New(text.Reverse, input.value()).Truncate(room)
	}
	return text.Spread(line.Append(value), input.note.Truncate(width-line.Width()-room), width)
}

func problemLines(problem string, width int) []text.Line {
	var lines []text.Line
	for paragraph := range strings.SplitSeq(problem, "\n") {
		if command, indented := strings.CutPrefix(paragraph, "  "); indented {
			lines = append(lines, text.Hang(text.Spaces(2), text.New(text.Accent, command), width)...)
		} else {
			lines = append(lines, text.Hang(text.New(text.Bad, text.GlyphError+" "), text.New(text.Plain, paragraph), width)...)
		}
	}
	return lines
}
