package action

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/ecsmap/ecsmap/model"
)

type arn struct{ service, region, account, resource string }

func parseARN(text string) (arn, bool) {
	fields := strings.SplitN(text, ":", 6)
	if len(fields) < 6 || fields[0] != "arn" {
		return arn{}, false
	}
	return arn{service: fields[2], region: fields[3], account: fields[4], resource: fields[5]}, true
}

func (a arn) is(service, kind string) bool {
	return a.service == service && strings.HasPrefix(a.resource, kind+"/")
}

// cluster returns the cluster that a long service or task ARN names. A short one names none.
func (a arn) cluster() model.ID {
	if path := strings.Split(a.resource, "/"); len(path) == 3 {
		return model.ID(path[1])
	}
	return ""
}

// local refuses the ARN of another account or region. A name is always local.
func (p *planner) local(id model.ID) error {
	switch a, ok := parseARN(string(id)); {
	case ok && a.region != p.Region:
		return fmt.Errorf("%s is in region %s, and this session is in %s", id, a.region, p.Region)
	case ok && a.account != p.Account:
		return fmt.Errorf("%s is in account %s, and this session is in %s", id, a.account, p.Account)
	}
	return nil
}

var ecsName = regexp.MustCompile(`^[\w-]{1,255}$`)

// ParseService reads CLUSTER/SERVICE or an ARN. A lone name is a service where a default cluster
// is given; otherwise it is a cluster, and Service is left empty.
func ParseService(text, defaultCluster string) (model.ServiceRef, error) {
	a, _ := parseARN(text)
	cluster, service, paired := strings.Cut(text, "/")
	switch {
	case model.Clean(text) != text:
	case a.is("ecs", "cluster"):
		return model.ServiceRef{Cluster: model.ID(text)}, nil
	case a.is("ecs", "service") && a.cluster() != "":
		return model.ServiceRef{Cluster: a.cluster(), Service: model.ID(text)}, nil
	case a.is("ecs", "service") && defaultCluster != "":
		return model.ServiceRef{Cluster: model.ID(defaultCluster), Service: model.ID(text)}, nil
	case a.is("ecs", "service"):
		return model.ServiceRef{}, fmt.Errorf("%s does not name its cluster: write CLUSTER/%s", text, model.ID(text).Short())
	case paired && ecsName.MatchString(cluster) && ecsName.MatchString(service):
		return model.ServiceRef{Cluster: model.ID(cluster), Service: model.ID(service)}, nil
	case ecsName.MatchString(text) && defaultCluster != "":
		return model.ServiceRef{Cluster: model.ID(defaultCluster), Service: model.ID(text)}, nil
	case ecsName.MatchString(text):
		return model.ServiceRef{Cluster: model.ID(text)}, nil
	}
	return model.ServiceRef{}, fmt.Errorf("%q is not CLUSTER/SERVICE or a service's ARN", text)
}

// ParseTask reads a task's ARN, CLUSTER/ID, or an id in the default cluster.
func ParseTask(text string, defaultCluster model.ID) StopTask {
	if cluster, id, _ := strings.Cut(text, "/"); namePair.MatchString(text) {
		return StopTask{Cluster: model.ID(cluster), Task: model.ID(id)}
	}
	return StopTask{Cluster: defaultCluster, Task: model.ID(text)}
}

func refOf(service *model.Service) model.ServiceRef {
	return model.ServiceRef{Cluster: service.Cluster, Service: service.ID}
}

// named reads the service that a request names, by ARNs or by names.
func (p *planner) named(ctx context.Context, ref model.ServiceRef) (*model.Service, error) {
	if ref.Service == "" {
		return nil, fmt.Errorf("%s names no service: write CLUSTER/SERVICE", ref.Cluster.Short())
	}
	for _, id := range []model.ID{ref.Cluster, ref.Service} {
		if err := p.local(id); err != nil {
			return nil, err
		}
	}
	return p.service(ctx, ref)
}

// namedGroup reads the target group that a request names, by ARN or by name.
func (p *planner) namedGroup(ctx context.Context, id model.ID) (*model.TargetGroup, error) {
	if err := p.local(id); err != nil {
		return nil, err
	}
	return p.group(ctx, id)
}
