package diagnose

import (
	"slices"

	"github.com/ecsmap/ecsmap/model"
)

// Rule is one way in which ECS and load balancers fail, with its documentation.
type Rule struct {
	ID       model.RuleID
	Family   string
	Severity model.Severity // the usual one; a finding may be milder or worse
	Title    string
	Fires    string // completes "Fires when"
	Quiet    string // completes "Stays quiet when"
	Advice   string // Markdown
	// Live is set when the rule needs tasks, events or health, and so never runs on infrastructure code.
	Live bool

	// causes are the rules whose findings explain this one's, the closest first.
	causes []model.RuleID
	// late rules look at what the others have found, and so run after them.
	late bool

	// A rule has any of these. Each reports through the check that it is given.
	service func(*check, *service) // for each service in scope
	pool    func(*check, *pool)    // for each group of such a service, and each group that has no service
	account func(*check)           // once
}

const codeFamily = "Plans and drift"

var registry = slices.Concat(
	family("Targets", memberRules, wiringRules, zoneRules, trafficRules, unhealthyRules),
	family("Routing", routingRules, listenerRules),
	family("Health checks and the network", healthRules, networkRules, outboundRules),
	family("Starting and staying up", capacityRules, startupRules, crashRules, desiredRules),
	family("Deployments and scaling", deploymentRules, scalingRules),
	family(codeFamily, planRules, driftRules),
)

func family(name string, lists ...[]Rule) []Rule {
	rules := slices.Concat(lists...)
	for i := range rules {
		rules[i].Family = name
	}
	return rules
}

// Rules returns every rule, family by family.
func Rules() []Rule { return slices.Clone(registry) }

// Lookup returns the rule with the given id.
func Lookup(id model.RuleID) (Rule, bool) {
	if i := slices.IndexFunc(registry, func(rule Rule) bool { return rule.ID == id }); i >= 0 {
		return registry[i], true
	}
	return Rule{}, false
}
