package incident

import (
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsmap/ecsmap/model"
	"github.com/ecsmap/ecsmap/ui/internal/screen"
	"github.com/ecsmap/ecsmap/ui/internal/text"
	"github.com/ecsmap/ecsmap/ui/internal/widget"
)

// pick offers items, each found by the words of its columns.
func pick[T any](host screen.Host, title string, items []T, columns func(T) []text.Line, choose func(T) tea.Cmd) {
	choices := widget.Choices{Row: func(i int) []text.Line { return columns(items[i]) }}
	for _, item := range items {
		choices.Search = append(choices.Search, text.Join(text.Spaces(1), columns(item)...).String())
	}
	screen.Pick(host, title, choices, func(i int) tea.Cmd { return choose(items[i]) })
}

// scope is a task and a container of it. Without either, it is all of them.
type scope struct {
	task      *model.Task
	container string
}

func (s scope) columns(now time.Time) []text.Line {
	columns := []text.Line{text.New(text.Dim, "all tasks"), text.New(text.Dim, "all containers"), nil, nil}
	if s.container != "" {
		columns[1] = text.New(text.Plain, s.container)
	}
	if task := s.task; task != nil {
		state := strings.ToLower(string(task.Status)) + " in " + task.Zone
		if !task.StoppedAt.IsZero() {
			state = "stopped " + text.Age(now.Sub(task.StoppedAt)) + " ago"
		}
		columns[0], columns[2], columns[3] = text.New(text.Plain, shortTask(task.ID)), text.New(text.Dim, task.TaskDefinition.Short()), text.New(text.Dim, state)
	}
	return columns
}

func liveThenLatest(a, b *model.Task) int {
	if a.StoppedAt.IsZero() || b.StoppedAt.IsZero() {
		return a.StoppedAt.Compare(b.StoppedAt)
	}
	return b.StoppedAt.Compare(a.StoppedAt)
}

func (s *logScreen) pickSource() {
	row := current(s.row)
	tasks := []*model.Task{row.Task}
	var scopes, parts []scope
	if row.Service != nil {
		tasks, scopes = tasksOf(row), []scope{{}}
	}
	for _, task := range slices.SortedStableFunc(slices.Values(tasks), liveThenLatest) {
		parts = append(parts, scope{task: task})
		if len(task.Containers) < 2 {
			continue
		}
		for _, container := range task.Containers {
			parts = append(parts, scope{task, container.Name})
			if whole := (scope{container: container.Name}); row.Service != nil && !slices.Contains(scopes, whole) {
				scopes = append(scopes, whole)
			}
		}
	}
	pick(s.host, "Logs of", append(scopes, parts...), func(c scope) []text.Line { return c.columns(row.Now()) }, func(c scope) tea.Cmd {
		s.host.Close(s)
		row.Task = c.task
		return openLogs(s.host, row, c.container)
	})
}
