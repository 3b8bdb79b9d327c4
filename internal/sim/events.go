package sim

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// news is what has happened in one round; ECS reports each kind in one event.
type news struct {
	started, stopped         []*task
	registered, deregistered []*Group // once for each target
	replaced                 int
}

func (s *Service) publishNews() {
	n := s.news
	s.news = news{}
	list := func(tasks []*task) string {
		return strings.Join(mapped(tasks, func(t *task) string { return "(task " + t.id + ")" }), " ")
	}
	if len(n.started) > 0 {
		text := fmt.Sprintf("has started %d tasks: %s.", len(n.started), list(n.started))
		if n.replaced > 0 {
			text += fmt.Sprintf(" Amazon ECS replaced %d tasks due to an unhealthy status.", n.replaced)
		}
		s.note(text)
	}
	s.noteTargets("registered", n.registered)
	if len(n.stopped) > 0 {
		s.note(fmt.Sprintf("has stopped %d running tasks: %s.", len(n.stopped), list(n.stopped)))
	}
	s.noteTargets("deregistered", n.deregistered)
	if len(n.deregistered) > 0 {
		s.note(fmt.Sprintf("has begun draining connections on %d tasks.", len(n.deregistered)))
	}
}

func (s *Service) noteTargets(verb string, groups []*Group) {
	for i, g := range groups {
		if slices.Index(groups, g) == i {
			s.note(fmt.Sprintf("%s %d targets in (target-group %s)", verb, count(groups, func(o *Group) bool { return o == g }), g.arn))
		}
	}
}

type event struct {
	serial int
	at     time.Time
	text   string // what follows "(service NAME) "
}

func (s *Service) note(text string) {
	const kept = 100
	s.events = keepLast(append(s.events, event{s.c.next(), s.c.now, text}), kept)
}

// noteOnce withholds a repeat for six hours, as ECS does, unless the service has been steady since.
func (s *Service) noteOnce(text string) {
	for _, e := range slices.Backward(s.events) {
		if s.c.now.Sub(e.at) > 6*time.Hour || strings.Contains(e.text, "steady state") {
			break
		}
		if e.text == text {
			return
		}
	}
	s.note(text)
}
