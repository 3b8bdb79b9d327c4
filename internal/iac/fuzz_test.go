package iac

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"unicode"
)

// fuzzReaders checks that no input makes reading or diagnosing panic, or gets a control character through.
func fuzzReaders(f *testing.F, seeds ...string) {
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		inputs, err := Load([]string{"-"}, bytes.NewReader(data), nil)
		shown := fmt.Sprint(err)
		for _, input := range inputs {
			for _, finding := range judge(input).Findings {
				shown += fmt.Sprint(finding.Summary, finding.Evidence, finding.Fix, finding.Resource.Meta)
			}
		}
		if strings.ContainsFunc(shown, unicode.IsControl) {
			t.Errorf("a control character shows: %q", shown)
		}
	})
}

func FuzzText(f *testing.F) {
	var seeds []string
	for _, refusal := range refusals {
		if len(refusal.text) < 300 {
			seeds = append(seeds, refusal.text)
		}
	}
	fuzzReaders(f, append(seeds, "\xff\xfe{\x00}\x00", "a: &a {b: 1}\nResources: {<<: *a}")...)
}

func FuzzTerraform(f *testing.F) {
	const service = `{"id": "arn:web", "name": "w\u001bb", "desired_count": %d, "task_definition": "web:%[1]d", "load_balancer": [%s]}`
	fuzzReaders(f,
		planWith("aws_security_group.a.id", "aws_security_group.many[0]", "var.extra", "module.m[\"k\"].out", "each.value"),
		`{"resource_changes": [`+change("aws_ecs_service.web", `"delete", "create"`, fmt.Sprintf(service, 2, `{"target_group_arn": "g"}`), fmt.Sprintf(service, 1, ""))+`]}`,
		`{"version": 4, "resources": [{"type": "aws_lb", "name": "a", "instances": [{"attributes": {"subnets": ["s"]}, "sensitive_attributes": [[{"value": "subnets"}]]}]}]}`,
		string(sample(f, "terraform/service-as-target.plan.json")),
	)
}

func FuzzCloudFormation(f *testing.F) {
	fuzzReaders(f, preamble, string(sample(f, "cloudformation/sound.yaml")), string(sample(f, "cloudformation/never-stabilises.json")))
}

func FuzzCLIOutput(f *testing.F) {
	fuzzReaders(f, string(sample(f, "cli/describe-services.json")),
		`{"TargetGroups": [{"TargetGroupArn": "g"}], "Rules": [{"RuleArn": "l/1", "Priority": "1", "Actions": [{"Type": "forward", "TargetGroupArn": "g"}]}],
		"TargetHealthDescriptions": [{"Target": {"Id": "i-1"}}], "NetworkAcls": [{"NetworkAclId": "a", "Entries": [{"RuleNumber": 1}]}]}`)
}
