// Package declared holds what infrastructure code says beyond its topology: what a plan would
// change, and what a state file manages. It is plain data, for the rules and the screens.
package declared

import (
	"strings"

	"github.com/ecsmap/ecsmap/model"
)

// Code accompanies a snapshot. Its methods accept a nil Code, which declares nothing.
type Code struct {
	// Plan is set when the snapshot is the outcome of a Terraform plan.
	Plan *Plan
	// State is set when the snapshot is live and is to be compared with state files.
	State *model.Snapshot
	// Managed says where each resource of State is declared, by live id. Data sources are not in it.
	Managed map[model.ID]model.Origin
}

// AddressOf returns the Terraform address of the resource that has a live id.
func (c *Code) AddressOf(id model.ID) (string, bool) {
	if c == nil {
		return "", false
	}
	origin, ok := c.Managed[id]
	return origin.Address, ok
}

// Plan is what applying a plan would do to resources that already exist.
type Plan struct {
	// Before is the topology as Terraform found it when it planned.
	Before  *model.Snapshot
	Changes []Change
}

// Action is what a plan does to an existing resource.
type Action string

// The actions.
const (
	Update  Action = "update"
	Replace Action = "replace"
	Delete  Action = "delete"
)

// Change is a plan's action on one existing resource.
type Change struct {
	// Resource has the id under which Plan.Before knows it.
	model.Resource
	Action Action
	// After is its id once the plan is applied, and empty when it is deleted.
	After model.ID
	// CreatesFirst is set on a replacement under create_before_destroy.
	CreatesFirst bool
	// ForcedBy names the attributes that force a replacement. Where there are none, Reason says why.
	ForcedBy []string
	Reason   string
	// Respelled names the changed attributes of an update in which none changes its meaning.
	Respelled []string
}

// Locate returns the account and the region of an id that is an ARN.
func Locate(id model.ID) (account, region string) {
	if fields := strings.SplitN(string(id), ":", 6); len(fields) == 6 && fields[0] == "arn" {
		return fields[4], fields[3]
	}
	return "", ""
}
