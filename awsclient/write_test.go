package awsclient

import (
	"errors"
	"net/http"
	"reflect"
	"testing"

	ecstypes "github.com/aws/aws-sdk-go-v2/service/ecs/types"
	elbtypes "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/ecsmap/ecsmap/model"
)

type refusingTransport struct{ t *testing.T }

func (r refusingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	r.t.Errorf("a request was sent to %s", request.URL.Host)
	return nil, errors.New("refused")
}

func TestReadOnlyRefusesEveryOperation(t *testing.T) {
	client, err := New(t.Context(), Options{ReadOnly: true, Offline: &http.Client{Transport: refusingTransport{t}}})
	if err != nil {
		t.Fatal(err)
	}
	for _, operation := range []model.Operation{
		model.RegisterTargets{}, model.DeregisterTargets{}, model.SetCount{}, model.SetScaling{}, model.SetTag{}, model.SetTag{To: "x"},
		model.SetGrace{}, model.SetAttachments{}, model.SetRevision{}, model.CopyRevision{}, model.Redeploy{}, model.AbortRelease{},
		model.StopTask{}, model.SetWeights{}, model.SetHealthCheck{}, model.AddPermission{}, model.AddPermission{Egress: true},
		model.RemovePermission{}, model.RemovePermission{Egress: true},
	} {
		if _, err := client.Apply(t.Context(), operation); KindOf(err) != KindReadOnly {
			t.Errorf("%T gives %v", operation, err)
		}
	}
}

// The SDK gains fields with every release; one that is not copied would make a rollback unfaithful.
func TestACopiedRevisionHasEveryField(t *testing.T) {
	var definition ecstypes.TaskDefinition
	source := reflect.ValueOf(&definition).Elem()
	for i := range source.NumField() {
		switch field := source.Field(i); field.Kind() {
		case reflect.Pointer:
			field.Set(reflect.New(field.Type().Elem()))
		case reflect.Slice:
			field.Set(reflect.MakeSlice(field.Type(), 1, 1))
		case reflect.String:
			field.SetString(source.Type().Field(i).Name)
		}
	}
	input := registrationOf(&definition, []ecstypes.Tag{{Key: new("aws:cloudformation:stack-name")}, {Key: new("team")}})
	copied := reflect.ValueOf(*input)
	for i := range copied.NumField() {
		field := copied.Type().Field(i)
		if field.IsExported() && field.Name != "Tags" && !reflect.DeepEqual(copied.Field(i).Interface(), source.FieldByName(field.Name).Interface()) {
			t.Errorf("%s is not copied", field.Name)
		}
	}
	if len(input.Tags) != 1 || *input.Tags[0].Key != "team" {
		t.Errorf("tags: %+v", input.Tags)
	}
}

func TestNewWeightsKeepAuthenticationAndStickiness(t *testing.T) {
	sticky := &elbtypes.TargetGroupStickinessConfig{Enabled: new(true)}
	forwards := []model.Forward{{Group: "blue", Weight: 0}, {Group: "green", Weight: 100}}
	actions := reweighted([]elbtypes.Action{
		{Type: elbtypes.ActionTypeEnumAuthenticateOidc, AuthenticateOidcConfig: &elbtypes.AuthenticateOidcActionConfig{}},
		{Type: elbtypes.ActionTypeEnumForward, TargetGroupArn: new("blue"), ForwardConfig: &elbtypes.ForwardActionConfig{TargetGroupStickinessConfig: sticky}},
	}, forwards)
	if !*actions[0].AuthenticateOidcConfig.UseExistingClientSecret || actions[1].TargetGroupArn != nil ||
		actions[1].ForwardConfig.TargetGroupStickinessConfig != sticky || !reflect.DeepEqual(actionOf(actions).Forwards, forwards) {
		t.Errorf("got %+v", actions)
	}
}
