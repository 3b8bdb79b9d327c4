package awsclient

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	ecstypes "github.com/aws/aws-sdk-go-v2/service/ecs/types"
	elbtypes "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
	"github.com/google/go-cmp/cmp"

	"github.com/ecsmap/ecsmap/internal/sim"
	"github.com/ecsmap/ecsmap/model"
)

func TestEverySpellingOfAForward(t *testing.T) {
	config := func(groups ...elbtypes.TargetGroupTuple) *elbtypes.ForwardActionConfig {
		return &elbtypes.ForwardActionConfig{TargetGroups: groups}
	}
	blue := elbtypes.TargetGroupTuple{TargetGroupArn: new("blue")}
	lone := []model.Forward{{Group: "blue", Weight: 1}}
	for name, test := range map[string]struct {
		action elbtypes.Action
		want   []model.Forward
	}{
		"the ARN":    {elbtypes.Action{TargetGroupArn: new("blue")}, lone},
		"the config": {elbtypes.Action{ForwardConfig: config(blue)}, lone},
		"both":       {elbtypes.Action{TargetGroupArn: new("blue"), ForwardConfig: config(blue)}, lone},
		"weights": {
			elbtypes.Action{ForwardConfig: config(blue, elbtypes.TargetGroupTuple{TargetGroupArn: new("green"), Weight: new(int32(0))})},
			append(lone, model.Forward{Group: "green"}),
		},
	} {
		if diff := cmp.Diff(test.want, forwardsOf(test.action)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestAConditionsValuesAreReadFromBothPlaces(t *testing.T) {
	got := conditionOf(elbtypes.RuleCondition{
		Field: new("path-pattern"), Values: []string{"/a"}, RegexValues: []string{"^/r"},
		PathPatternConfig: &elbtypes.PathPatternConditionConfig{Values: []string{"/a", "/b"}},
	})
	if diff := cmp.Diff(model.Condition{Field: model.PathPattern, Values: []string{"/a", "/b"}, Regexes: []string{"^/r"}}, got); diff != "" {
		t.Error(diff)
	}
}

func TestSecretsDoNotSurviveConversionAsText(t *testing.T) {
	hidden := map[string]string{"key": sim.Secret}
	converted := []any{
		containerDefinitionOf(ecstypes.ContainerDefinition{
			Command: []string{sim.Secret}, EntryPoint: []string{sim.Secret}, DockerLabels: hidden,
			Environment:      []ecstypes.KeyValuePair{{Name: new("KEY"), Value: new(sim.Secret)}},
			HealthCheck:      &ecstypes.HealthCheck{Command: []string{sim.Secret}},
			LogConfiguration: &ecstypes.LogConfiguration{LogDriver: ecstypes.LogDriverSplunk, Options: hidden},
		}),
		taskOf(ecstypes.Task{Overrides: &ecstypes.TaskOverride{ContainerOverrides: []ecstypes.ContainerOverride{{Command: []string{sim.Secret}}}}}),
		conditionOf(elbtypes.RuleCondition{HttpHeaderConfig: &elbtypes.HttpHeaderConditionConfig{HttpHeaderName: new("X-Key"), Values: []string{sim.Secret}}}),
	}
	encoded, err := json.Marshal(converted)
	if shown := fmt.Sprintf("%s %+v %#v", encoded, converted, converted); err != nil || strings.Contains(shown, sim.Secret) {
		t.Errorf("error %v in %s", err, shown)
	}
}

func TestATasksAddresses(t *testing.T) {
	task := taskOf(ecstypes.Task{
		Group: new("service:web"), StoppedReason: new("bad\x1b[2J\nnews"),
		Attachments: []ecstypes.Attachment{{Details: []ecstypes.KeyValuePair{
			{Name: new("subnetId"), Value: new("subnet-1")}, {Name: new("privateIPv4Address"), Value: new("10.0.0.5")},
			{Name: new("ipv6Address"), Value: new("2001:DB8:0:0:0:0:0:1")},
		}}},
	})
	want := &model.Task{ServiceName: "web", Subnet: "subnet-1", IPv4: "10.0.0.5", IPv6: "2001:db8::1", StopReason: "bad[2J news"}
	if diff := cmp.Diff(want, task); diff != "" {
		t.Error(diff)
	}
}

func TestARoutesNextHop(t *testing.T) {
	for want, route := range map[model.Gateway]ec2types.Route{
		model.ViaLocal:    {GatewayId: new("local")},
		model.ViaInternet: {GatewayId: new("igw-1")},
		model.ViaNAT:      {NatGatewayId: new("nat-1")},
		model.ViaEndpoint: {GatewayId: new("vpce-1"), DestinationPrefixListId: new("pl-1")},
		model.ViaOther:    {GatewayId: new("vpce-1"), DestinationCidrBlock: new("0.0.0.0/0")},
	} {
		if got := routeOf(route).Via; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestOnlyAMissingServiceIsLeftOutOfABatch(t *testing.T) {
	for reason, want := range map[string]Kind{"MISSING": "", "INTERNAL_ERROR": KindFailed} {
		reply := cannedReply{200, `{"services":[],"failures":[{"arn":"web","reason":"` + reason + `"}]}`}
		services, err := offlineClient(t, &http.Client{Transport: reply}, io.Discard).Services(t.Context(), "shop", []model.ID{"web"})
		if len(services) != 0 || KindOf(err) != want {
			t.Errorf("%s: got %v, %v", reason, services, err)
		}
	}
}
