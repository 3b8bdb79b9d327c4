package widget

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsmap/ecsmap/ui/internal/fixture"
	"github.com/ecsmap/ecsmap/ui/internal/text"
)

func TestMatchOrder(t *testing.T) {
	texts := []string{"w-e-b", "cobweb", "web-admin", "other arn:aws:w/e/b", "Web shop/web"}
	for query, want := range map[string][]int{"web": {4, 2, 1, 0}, "shop web": {4}, "": {0, 1, 2, 3, 4}, "arn:aws:w": {3}, "x": {}} {
		if got := Match(query, texts); !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", query, got, want)
		}
	}
}

func TestPickerNeverChoosesFromAnOlderSearch(t *testing.T) {
	names := make([]string, searchInPlace+1)
	for i := range names {
		names[i] = fmt.Sprint("n", i)
	}
	chosen := -1
	picker := NewPicker("Pick", Choices{names, func(i int) []text.Line { return []text.Line{text.New(text.Plain, names[i])} }},
		func(i int) tea.Cmd { chosen = i; return nil })
	late := picker.Update(tea.PasteMsg{Content: "n7"})
	picker.Update(fixture.Key("7"))
	picker.Update(late())
	picker.Keys().Press(fixture.Key("enter"))
	if chosen != 77 {
		t.Errorf("chose %d", chosen)
	}
}

func TestFieldKeepsItsCursorInView(t *testing.T) {
	field := NewField("hint")
	field.Update(tea.PasteMsg{Content: "one\ntwo three"})
	if got := field.View(6, true).String(); field.Value() != "one two three" || got != "three " {
		t.Errorf("holds %q and shows %q", field.Value(), got)
	}
}

func TestListDrawsOnlyWhatIsInView(t *testing.T) {
	var list List
	list.SetLen(1_000_000)
	list.Move(far)
	var drawn []int
	lines := list.View(5, 2, func(i int) text.Line { drawn = append(drawn, i); return nil })
	if !slices.Equal(drawn, []int{999_998, 999_999}) || !lines[1][0].Style.Has(text.Selected) {
		t.Errorf("drew %v as %v", drawn, lines)
	}
}

func TestPaneFillsItsSize(t *testing.T) {
	long := text.New(text.Plain, strings.Repeat("語x", 20))
	for width := range 30 {
		for height := range 5 {
			lines := Pane{Title: long, Note: long, Status: long, Footer: long.Truncate(8)}.Draw([]text.Line{long}, width, height)
			if len(lines) != height || slices.ContainsFunc(lines, func(l text.Line) bool { return l.Width() != width }) {
				t.Fatalf("at %d×%d:\n%s", width, height, fixture.Screen(lines))
			}
		}
	}
}
