package screen

import (
	tea "charm.land/bubbletea/v2"

	"github.com/ecsmap/ecsmap/ui/internal/keys"
	"github.com/ecsmap/ecsmap/ui/internal/text"
	"github.com/ecsmap/ecsmap/ui/internal/widget"
)

// Pick opens a fuzzy picker, which closes before it calls choose.
func Pick(host Host, title string, choices widget.Choices, choose func(index int) tea.Cmd) *widget.Picker {
	var picker *widget.Picker
	picker = widget.NewPicker(title, choices, func(index int) tea.Cmd {
		host.Close(picker)
		return choose(index)
	})
	host.Open(picker)
	return picker
}

// Page is a screen of lines to scroll through. Embed it to give it more keys.
type Page struct {
	Title, Note text.Line
	// Body is called again when the width changes, the session publishes, or after Invalidate.
	Body func(width int) []text.Line
	// Dialog makes it a box for Host.Open, rather than a full screen for Host.Push.
	Dialog bool
	Pager  widget.Pager

	lines []text.Line
	width int // that lines were made for
}

// Invalidate has the body made again for the next frame.
func (p *Page) Invalidate() { p.width = 0 }

// Keys returns the movement keys.
func (p *Page) Keys() keys.Map { return p.Pager.Keys() }

// Update scrolls with the wheel.
func (p *Page) Update(msg tea.Msg) tea.Cmd {
	if _, ok := msg.(Changed); ok {
		p.Invalidate()
	}
	widget.Wheel(&p.Pager, msg)
	return nil
}

// fill makes the body if it is out of date, and returns the number of lines that there is room for.
func (p *Page) fill(width, height int) int {
	inner, room := widget.Inner(width, height)
	if p.Dialog {
		inner, room = widget.DialogInner(width, height)
	}
	if inner != p.width {
		p.lines, p.width = p.Body(inner), inner
	}
	return room
}

// View draws the lines that are in view.
func (p *Page) View(width, height int) []text.Line {
	room := p.fill(width, height)
	body := p.Pager.View(p.lines, room)
	pane := widget.Pane{Title: p.Title, Note: p.Note, Footer: p.Pager.Position(), Border: text.Accent}
	if p.Dialog {
		return pane.Dialog(body, width, height)
	}
	return pane.Draw(body, width, height)
}
