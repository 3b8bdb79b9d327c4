package report

import (
	"cmp"
	"slices"

	"github.com/ecsmap/ecsmap/model"
)

// Problem is one cause, however many services it hurts, with all that follows from it.
type Problem struct {
	// Severity is the worst of the roots' and the symptoms'.
	Severity model.Severity
	Roots    []model.Finding // one for each service that it hurts; never empty
	Symptoms []model.Finding
}

// Problems folds findings under their causes, worst first, and otherwise in the order given.
func Problems(findings []model.Finding) []Problem {
	type key struct{ account, region, problem string }
	byID := make(map[model.FindingID]*model.Finding, len(findings))
	for i := range findings {
		byID[findings[i].ID] = &findings[i]
	}
	var problems []Problem
	position := map[key]int{}
	for _, finding := range findings {
		root := rootOf(&finding, byID)
		key := key{root.Account, root.Region, cmp.Or(root.Problem, string(root.ID))}
		at, seen := position[key]
		if !seen {
			at, position[key] = len(problems), len(problems)
			problems = append(problems, Problem{})
		}
		problem := &problems[at]
		if root.ID == finding.ID {
			problem.Roots = append(problem.Roots, finding)
		} else {
			problem.Symptoms = append(problem.Symptoms, finding)
		}
		if finding.Severity.Rank() > problem.Severity.Rank() {
			problem.Severity = finding.Severity
		}
	}
	slices.SortStableFunc(problems, func(a, b Problem) int { return cmp.Compare(b.Severity.Rank(), a.Severity.Rank()) })
	return problems
}

// rootOf follows causes as far as the list has them. A finding in a ring of causes is its own root.
func rootOf(finding *model.Finding, byID map[model.FindingID]*model.Finding) *model.Finding {
	root := finding
	for range len(byID) + 1 {
		cause := byID[root.CausedBy]
		if cause == nil {
			return root
		}
		root = cause
	}
	return finding
}

// Subject names what a finding is about: cluster/service, or else its resource.
func Subject(finding model.Finding) string {
	switch {
	case finding.Service == "":
		return string(finding.Resource.Kind) + " " + finding.Resource.Label()
	case finding.Cluster == "":
		return finding.Service
	}
	return finding.Cluster + "/" + finding.Service
}
