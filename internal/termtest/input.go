package termtest

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

var sequences = map[string]string{
	"enter": "\r", "tab": "\t", "shift+tab": "\x1b[Z", "space": " ", "backspace": "\x7f", "delete": "\x1b[3~",
	"up": "\x1b[A", "down": "\x1b[B", "right": "\x1b[C", "left": "\x1b[D",
	"home": "\x1b[H", "end": "\x1b[F", "pgup": "\x1b[5~", "pgdown": "\x1b[6~",
	// A bare escape would run together with the next key, and read as alt and that key.
	"esc": "\x1b[27u",
}

// SendKeys presses keys by name, such as "j", "enter" or "ctrl+p".
func (t *Terminal) SendKeys(keys ...string) error {
	for _, key := range keys {
		sequence, named := sequences[key]
		letter, control := strings.CutPrefix(key, "ctrl+")
		switch {
		case named:
		case control && len(letter) == 1:
			sequence = string(rune(letter[0] & 0x1f))
		case utf8.RuneCountInString(key) == 1:
			sequence = key
		default:
			return fmt.Errorf("no key is named %q", key)
		}
		if err := t.SendText(sequence); err != nil {
			return err
		}
	}
	return nil
}

// SendText types text.
func (t *Terminal) SendText(text string) error {
	_, err := t.pty.WriteString(text)
	return err
}

// SendPaste pastes text, which may span lines.
func (t *Terminal) SendPaste(text string) error { return t.SendText("\x1b[200~" + text + "\x1b[201~") }

// Button is a mouse button, by its number in the terminal's protocol.
type Button int

// The buttons.
const (
	LeftButton Button = 0
	WheelUp    Button = 64
	WheelDown  Button = 65
)

// SendMouse presses a button on a cell, counted from 0.
func (t *Terminal) SendMouse(button Button, x, y int) error {
	return t.SendText(fmt.Sprintf("\x1b[<%d;%d;%dM", button, x+1, y+1))
}
