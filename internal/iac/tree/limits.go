package tree

import (
	"bytes"
	"fmt"
	"unicode/utf8"
)

// The limits keep a damaged or hostile file from taking all memory or time.
const (
	maxDepth     = 500
	maxValues    = 30_000_000
	maxYAMLBytes = 16 << 20
	maxAliased   = 1_000_000
)

var tooDeep = fmt.Sprintf("values are nested more than %d deep", maxDepth)

// SyntaxError says where a file stops making sense. It never quotes the file, which may hold secrets.
type SyntaxError struct {
	Line, Column int
	Problem      string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Problem)
}

func errorAt(data []byte, offset int64, problem string) *SyntaxError {
	before := data[:min(max(offset, 0), int64(len(data)))]
	return &SyntaxError{
		Line:    1 + bytes.Count(before, []byte("\n")),
		Column:  1 + utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:]),
		Problem: problem,
	}
}
