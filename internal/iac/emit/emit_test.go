package emit

import (
	"strings"
	"testing"

	"github.com/ecsmap/ecsmap/model"
)

func TestAttachments(t *testing.T) {
	group := func(name string, of model.TargetType) *model.TargetGroup {
		return &model.TargetGroup{Meta: model.Meta{ID: "arn:group", Name: name}, Type: of, Port: 80}
	}
	target := func(id string, port int, zone string) model.Target {
		return model.Target{Address: model.Address{ID: id, Port: port}, Zone: zone}
	}
	addresses := []model.Target{target("10.0.0.1", 0, ""), target("192.168.0.1", 8080, "all"), target("10.0.0.1", 0, "")}
	for _, test := range []struct {
		got         string
		want, never []string
	}{
		{
			Attachments(Terraform, group("2-web", model.TargetIP), addresses),
			[]string{
				`resource "aws_lb_target_group_attachment" "group_2_web" {`,
				"for_each = {\n" + `    "10.0.0.1"         = { id = "10.0.0.1", port = 80, zone = null }` + "\n" +
					`    "192.168.0.1:8080" = { id = "192.168.0.1", port = 8080, zone = "all" }` + "\n  }",
				`to = aws_lb_target_group_attachment.group_2_web["192.168.0.1:8080"]`, `id = "arn:group,192.168.0.1,8080,all"`,
			}, nil,
		},
		{
			Attachments(Terraform, group("hook", model.TargetLambda), []model.Target{target("arn:${fn}", 0, "")}),
			[]string{`id = "arn:group,arn:$${fn}"`}, []string{"port =", "availability_zone"},
		},
		{
			Attachments(CloudFormation, group("web", model.TargetIP), addresses[1:2]),
			[]string{"Targets:\n  - Id: \"192.168.0.1\"\n    Port: 8080\n    AvailabilityZone: \"all\"\n"}, nil,
		},
	} {
		for _, want := range test.want {
			if !strings.Contains(test.got, want) {
				t.Errorf("no %q in:\n%s", want, test.got)
			}
		}
		for _, never := range test.never {
			if strings.Contains(test.got, never) {
				t.Errorf("%q is in:\n%s", never, test.got)
			}
		}
	}
}
