package action

import (
	"context"
	"fmt"

	"github.com/ecsmap/ecsmap/model"
)

// step is all that the engine knows about one kind of operation, whichever request it came from.
type step interface {
	change() Change
	// command gives the words after "aws", or nil.
	command() []string
	// assess adds the write's consequences to the plan, or refuses it.
	assess(context.Context, *planner) error
	// probe reads the value that the write sets.
	probe(context.Context, *reader) (reading, error)
}

// invertible is a step that another operation reverses.
type invertible interface{ inverse() model.Operation }

// watched is a step whose effect takes time to show.
type watched interface {
	effect(context.Context, *reader) (sighting, error)
}

// position is where a value stands against an operation that sets it.
type position int

const (
	elsewhere position = iota // someone else has changed it
	before
	after
)

type reading struct {
	position position
	now      string
}

func locate(isBefore, isAfter bool, now string) reading {
	switch {
	case isAfter:
		return reading{after, now}
	case isBefore:
		return reading{before, now}
	}
	return reading{elsewhere, now}
}

// check is one look for an effect.
type check func(context.Context, *reader) (sighting, error)

type sighting struct {
	text     string
	done     bool
	hopeless bool // more waiting will not help
	// unmoved says that the old value is there. At first that is a stale read; later, a reversal.
	unmoved bool
}

// reversible reports whether an operation stands in the way of an undo. A copied revision does not:
// it stays, unused.
func reversible(operation model.Operation) bool {
	switch stepFor(operation).(type) {
	case invertible, copyRevision:
		return true
	}
	return false
}

func stepFor(operation model.Operation) step {
	switch op := operation.(type) {
	case model.RegisterTargets:
		return registerTargets(op)
	case model.DeregisterTargets:
		return deregisterTargets(op)
	case model.SetCount:
		return setCount(op)
	case model.SetScaling:
		return setScaling(op)
	case model.SetTag:
		return setTag(op)
	case model.SetGrace:
		return setGrace(op)
	case model.SetAttachments:
		return setAttachments(op)
	case model.SetRevision:
		return setRevision(op)
	case model.CopyRevision:
		return copyRevision(op)
	case model.Redeploy:
		return redeploy(op)
	case model.AbortRelease:
		return abortRelease(op)
	case model.StopTask:
		return stopTask(op)
	case model.SetWeights:
		return setWeights(op)
	case model.SetHealthCheck:
		return setHealthCheck(op)
	case model.AddPermission:
		return addPermission(op)
	case model.RemovePermission:
		return removePermission(op)
	}
	panic(fmt.Sprintf("no step for %T", operation))
}
