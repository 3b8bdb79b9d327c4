package action

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ecsmap/ecsmap/model"
)

const parkTagVersion = 1

// savedScale is the value of model.ParkTag, such as
//
//	v=1 count=3 min=2 max=6 suspended=in+scheduled at=2026-01-02T18:00:00Z
//
// It is one tag, so that it is written whole or not at all; tags cannot hold JSON's punctuation.
type savedScale struct {
	count   int
	scaling *model.Scaling // nil where the service was not autoscaled
	at      time.Time
}

const notSuspended = "none"

type suspension struct {
	name string
	on   *bool
}

func suspensionsOf(scaling *model.Scaling) []suspension {
	return []suspension{{"in", &scaling.SuspendedIn}, {"out", &scaling.SuspendedOut}, {"scheduled", &scaling.SuspendedScheduled}}
}

func suspendedNames(scaling model.Scaling) []string {
	var names []string
	for _, suspension := range suspensionsOf(&scaling) {
		if *suspension.on {
			names = append(names, suspension.name)
		}
	}
	return names
}

func (s savedScale) String() string {
	text := fmt.Sprintf("v=%d count=%d", parkTagVersion, s.count)
	if s.scaling != nil {
		suspended := notSuspended
		if names := suspendedNames(*s.scaling); names != nil {
			suspended = strings.Join(names, "+")
		}
		text += fmt.Sprintf(" min=%d max=%d suspended=%s", s.scaling.Min, s.scaling.Max, suspended)
	}
	return text + " at=" + s.at.UTC().Format(time.RFC3339)
}

// parseSavedScale ignores fields that it does not know, so that version 1 can gain some.
func parseSavedScale(text string) (savedScale, error) {
	fields := map[string]string{}
	for field := range strings.FieldsSeq(text) {
		key, value, _ := strings.Cut(field, "=")
		fields[key] = value
	}
	var problem error
	number := func(key string) int {
		n, err := strconv.ParseUint(fields[key], 10, 31)
		if err != nil && problem == nil {
			problem = fmt.Errorf("it has no valid %s=", key)
		}
		return int(n)
	}
	if version := number("v"); problem == nil && version != parkTagVersion {
		return savedScale{}, fmt.Errorf("it is in format %d, which needs a newer ecsmap", version)
	}
	saved := savedScale{count: number("count")}
	saved.at, _ = time.Parse(time.RFC3339, fields["at"]) // only ever shown
	if fields["min"]+fields["max"]+fields["suspended"] == "" {
		return saved, problem
	}
	saved.scaling = &model.Scaling{Min: number("min"), Max: number("max")}
	names := strings.Split(fields["suspended"], "+")
	for _, suspension := range suspensionsOf(saved.scaling) {
		*suspension.on = slices.Contains(names, suspension.name)
	}
	switch {
	case problem != nil:
	case fields["suspended"] != notSuspended && len(names) != len(suspendedNames(*saved.scaling)):
		problem = errors.New("it has no valid suspended=")
	case saved.scaling.Min > saved.scaling.Max:
		problem = errors.New("its min is above its max")
	}
	return saved, problem
}
