package tree

import (
	"cmp"

	"github.com/ecsmap/ecsmap/model"
)

// The headings beneath the problems.
const (
	headingBlind = "not checked"
	headingMuted = "muted"
)

func plantProblems(account *Node) {
	diagnosis := account.Diagnosis
	for _, problem := range diagnosis.Problems {
		first := problem.Findings[0]
		row := account.addProblem(cmp.Or(first.Problem, string(first.ID)), problem.Findings)
		row.Verdict = problem.Verdict
		diagnosis.problems[problem] = row
	}
	if len(diagnosis.Blind) > 0 {
		heading := account.addHeading(headingBlind)
		heading.Verdict, heading.open = Unknown, true
		for _, blind := range diagnosis.Blind {
			heading.addNote(blind.Reason).Verdict = Unknown
		}
	}
	if muted := diagnosis.report.Muted; len(muted) > 0 {
		heading := account.addHeading(headingMuted)
		for i := range muted {
			heading.addProblem(string(muted[i].ID), []*model.Finding{&muted[i]}).grow = nil
		}
	}
	// With no problem to roll up, the account is as good as its services.
	for _, service := range diagnosis.services {
		account.Verdict = max(account.Verdict, min(service.Verdict, Unknown))
	}
}

func (n *Node) addProblem(id string, findings []*model.Finding) *Node {
	row := n.add("", id, string(findings[0].Rule))
	row.Role, row.Causes = ProblemRow, findings
	home := n.Diagnosis.home(findings[0])
	if home != nil {
		row.ReadAt = home.ReadAt
	}
	if home != nil && len(findings) == 1 {
		// The row stands for the one thing that is hurt, so that its logs and actions are at hand.
		row.Row = home.Row
		row.Name = string(findings[0].Rule)
	}
	if findings[0].Place.Service != "" || len(findings) > 1 {
		row.grow = growProblem
	}
	return row
}

func growProblem(problem *Node) {
	for _, finding := range problem.Causes {
		var row *Node
		if service, ok := problem.View.Services.Get(finding.Place.Service).Get(); ok {
			if row = problem.Child(problem.Key.child(string(service.ID))); row == nil {
				row = problem.addService(service)
				row.Name = QualifiedName(service)
			}
		} else {
			row = problem.add("", string(finding.ID), finding.Resource.Label())
		}
		row.bears([]*model.Finding{finding}, nil)
		row.bears(problem.Diagnosis.SymptomsOf(finding), nil)
	}
}

// home returns the row that a finding is best seen on, or nil if it sits on none.
func (d *Diagnosis) home(finding *model.Finding) *Node {
	return cmp.Or(d.services[finding.Place.Service], d.frontHome(finding), d.clusters[finding.Place.Cluster])
}

func (d *Diagnosis) frontHome(finding *model.Finding) *Node {
	place := finding.Place
	var ids []model.ID
	switch finding.Hop {
	case model.HopListener:
		ids = []model.ID{place.Listener, place.Balancer, place.Rule, place.Group}
	case model.HopRule:
		ids = []model.ID{place.Rule, place.Listener, place.Group, place.Balancer}
	default:
		ids = []model.ID{place.Group, place.Rule, place.Listener, place.Balancer}
	}
	for _, id := range ids {
		if row := d.front[id]; id != "" && row != nil {
			return row
		}
	}
	return nil
}

// Row returns the row to see a problem on: in the given root, if it shows there.
func (p *Problem) Row(root Root) *Node {
	d, finding := p.Diagnosis, p.Findings[0]
	switch root {
	case Services:
		return cmp.Or(d.home(finding), d.problems[p])
	case Front:
		return cmp.Or(d.frontHome(finding), d.home(finding), d.problems[p])
	}
	return d.problems[p]
}

// Blindness returns what a row under "not checked" stands for, or nil for any other row.
func (n *Node) Blindness() *Blindness {
	if n.Role == Note && n.Parent.Role == Heading && n.Parent.Name == headingBlind {
		for _, blind := range n.Diagnosis.Blind {
			if blind.Reason == n.Name {
				return blind
			}
		}
	}
	return nil
}

// QualifiedName is a service as the command line names it: cluster/service.
func QualifiedName(service *model.Service) string {
	if service.Cluster == "" {
		return service.Label()
	}
	return service.Cluster.Short() + "/" + service.Label()
}
