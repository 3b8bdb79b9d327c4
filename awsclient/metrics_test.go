package awsclient

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/ecsmap/ecsmap/internal/sim"
	"github.com/ecsmap/ecsmap/model"
)

func TestTrafficOfSeveralServicesTakesOneCall(t *testing.T) {
	cloud := sim.New()
	var services []*model.Service
	groups := map[model.ID]*model.TargetGroup{}
	for _, spec := range []sim.ServiceSpec{{Name: "web", Tasks: 3}, {Name: "api"}, {Name: "worker", Worker: true}} {
		added := cloud.AddService(spec)
		service := &model.Service{Meta: model.Meta{ID: model.ID(spec.Name), Name: spec.Name}, Cluster: "shop"}
		if !spec.Worker {
			id := model.ID(added.Group().ARN())
			service.Attachments = []model.Attachment{{Group: id}, {Group: id}}
			groups[id] = &model.TargetGroup{Meta: model.Meta{ID: id}, Balancers: []model.ID{model.ID(cloud.Balancer("shop").ARN())}}
		}
		services = append(services, service)
	}
	traffic, err := offlineClient(t, cloud.HTTPClient(), io.Discard).Traffic(t.Context(), services, groups)
	if err != nil || cloud.Count("") != 1 {
		t.Fatalf("%d calls, %v", cloud.Count(""), err)
	}
	const minute = metricPoints - 10
	web, api, worker := traffic["web"], traffic["api"], traffic["worker"]
	if *web.HealthyHosts[minute] != 3 || *web.Timeouts[minute] != 0 || *web.Requests[minute] == 0 {
		t.Errorf("web: %v healthy, %v timeouts, %v requests", *web.HealthyHosts[minute], *web.Timeouts[minute], *web.Requests[minute])
	}
	if whole, parts := *web.BalancerRequests[minute], *web.Requests[minute]+*api.Requests[minute]; parts > whole+1 {
		t.Errorf("the services have %v requests, and their balancer only %v", parts, whole)
	}
	if worker.Requests != nil || worker.CPUPercent[minute] == nil {
		t.Error("a worker has CPU, and no requests")
	}
}

type hostNoter struct{ host string }

func (n *hostNoter) RoundTrip(request *http.Request) (*http.Response, error) {
	n.host = request.URL.Host
	return cannedReply{http.StatusOK, `{"events":[{"timestamp":1,"message":"a\r\n\tb\n"}]}`}.RoundTrip(request)
}

func TestALogIsReadInItsOwnRegion(t *testing.T) {
	noter := &hostNoter{}
	page, err := offlineClient(t, &http.Client{Transport: noter}, io.Discard).Logs(t.Context(), LogStream{Region: "us-west-2", Group: "g", Name: "s"}, LogCursor{}, 1)
	if err != nil || !strings.Contains(noter.host, "us-west-2") || page.Events[0].Text != "a\n    b" {
		t.Errorf("%s gave %q, %v", noter.host, page.Events, err)
	}
}
