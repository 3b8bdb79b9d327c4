package model

import (
	"strings"
	"unicode"
)

// Clean makes other people's text safe for a terminal, on one line: line breaks and tabs become
// spaces, and other control characters and direction overrides are dropped.
func Clean(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r >= ' ' && r <= '~':
			return r
		case r == '\n', r == '\t', r == '\u2028', r == '\u2029':
			return ' '
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			return -1
		}
		return r
	}, text)
}
