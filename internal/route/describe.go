package route

import (
	"slices"
	"strings"

	"github.com/ecsmap/ecsmap/model"
)

// Describe puts a rule's conditions on one line, such as "shop.example /cart/* POST".
// Header values are secrets, so only the header's name shows.
func Describe(rule *model.Rule) string {
	if rule.Default {
		return "default"
	}
	var parts []string
	for _, hosts := range []bool{true, false} {
		for i := range rule.Conditions {
			if condition := &rule.Conditions[i]; (condition.Field == model.HostHeader) == hosts {
				parts = append(parts, describe(condition))
			}
		}
	}
	if len(parts) == 0 {
		return "unknown conditions"
	}
	return strings.Join(parts, " ")
}

func describe(condition *model.Condition) string {
	if condition.Field == model.HTTPHeader {
		return "header " + condition.Header
	}
	values := slices.Clone(condition.Values)
	for _, expression := range condition.Regexes {
		values = append(values, "~"+expression)
	}
	for _, pair := range condition.Query {
		values = append(values, "?"+strings.TrimPrefix(pair.Key+"="+pair.Value, "="))
	}
	if condition.AddressFamily != "" {
		values = append(values, string(condition.AddressFamily))
	}
	if open(condition) {
		values = append(values, "(unresolved "+string(condition.Field)+")")
	}
	if condition.Field == model.SourceIP {
		return "from " + strings.Join(values, "|")
	}
	return strings.Join(values, "|")
}
