package sim

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/ecsmap/ecsmap/internal/sim/wire"
)

const invalidParameter = "InvalidParameterException"

var ecsPaging = paging{least: 1, usual: 100, most: 100, code: invalidParameter}

type pageInput struct {
	MaxResults *int
	NextToken  string
}

type failure struct{ ARN, Reason string }

// batch describes each named thing. find returns false for one that is missing.
func batch[T any](what string, names []string, limit int, find func(name string) (T, bool)) ([]T, []failure, error) {
	switch {
	case len(names) == 0:
		return nil, nil, wire.Errorf(invalidParameter, "%s cannot be empty.", what)
	case len(names) > limit:
		return nil, nil, wire.Errorf(invalidParameter, "%s can have at most %d items.", what, limit)
	}
	found, failures := make([]T, 0, len(names)), []failure{}
	for _, name := range names {
		if item, ok := find(name); ok {
			found = append(found, item)
		} else {
			failures = append(failures, failure{name, "MISSING"})
		}
	}
	return found, failures, nil
}

func (c *Cloud) findCluster(name string) (*Cluster, error) {
	k := c.clusters.named[cmp.Or(name, "default")]
	if k == nil || k.deleted {
		return nil, wire.Errorf("ClusterNotFoundException", "Cluster not found.")
	}
	return k, nil
}

type listClustersOutput struct {
	ClusterARNs []string
	NextToken   string
}

func (c *Cloud) listClusters(in pageInput) (listClustersOutput, error) {
	clusters, next, err := page(c, ecsPaging, c.clusters.all, in.MaxResults, in.NextToken)
	clusters = filtered(clusters, func(k *Cluster) bool { return !k.deleted })
	return listClustersOutput{mapped(clusters, func(k *Cluster) string { return k.arn }), next}, err
}

type clusterDescription struct {
	ClusterARN, ClusterName, Status   string
	RegisteredContainerInstancesCount int
	RunningTasksCount                 int
	PendingTasksCount                 int
	ActiveServicesCount               int
	CapacityProviders                 []string
	Tags                              []tag
}

type describeClustersOutput struct {
	Clusters []clusterDescription
	Failures []failure
}

func (c *Cloud) describeClusters(in struct{ Clusters, Include []string }) (describeClustersOutput, error) {
	if len(in.Clusters) == 0 {
		in.Clusters = []string{"default"}
	}
	found, failures, err := batch("clusters", in.Clusters, 100, func(name string) (clusterDescription, bool) {
		k, err := c.findCluster(name)
		if err != nil {
			return clusterDescription{}, false
		}
		d := clusterDescription{
			ClusterARN: k.arn, ClusterName: k.name, Status: "ACTIVE", RegisteredContainerInstancesCount: len(k.instances.all),
			CapacityProviders: []string{"FARGATE", "FARGATE_SPOT"}, Tags: k.tags.listIf(in.Include),
		}
		for _, s := range k.activeServices() {
			d.ActiveServicesCount++
			d.RunningTasksCount += count(s.tasks, (*task).isRunning)
			d.PendingTasksCount += count(s.tasks, (*task).isPending)
		}
		return d, true
	})
	return describeClustersOutput{found, failures}, err
}

func (k *Cluster) activeServices() []*Service {
	return filtered(k.services.all, func(s *Service) bool { return !s.deleted })
}

type clusterPageInput struct {
	pageInput
	Cluster string
}

type listContainerInstancesOutput struct {
	ContainerInstanceARNs []string
	NextToken             string
}

func (c *Cloud) listContainerInstances(in clusterPageInput) (listContainerInstancesOutput, error) {
	k, err := c.findCluster(in.Cluster)
	if err != nil {
		return listContainerInstancesOutput{}, err
	}
	instances, next, err := page(c, ecsPaging, k.instances.all, in.MaxResults, in.NextToken)
	return listContainerInstancesOutput{mapped(instances, func(i *Instance) string { return i.containerARN }), next}, err
}

type containerInstance struct {
	ContainerInstanceARN, EC2InstanceID, Status string
	AgentConnected                              bool
	RunningTasksCount, PendingTasksCount        int
	RegisteredAt                                time.Time
	RegisteredResources, RemainingResources     []resource
	Attributes                                  []nameValue
}

type resource struct {
	Name, Type     string
	IntegerValue   int
	StringSetValue []string
}

type describeContainerInstancesInput struct {
	Cluster            string
	ContainerInstances []string
}

type describeContainerInstancesOutput struct {
	ContainerInstances []containerInstance
	Failures           []failure
}

func (c *Cloud) describeContainerInstances(in describeContainerInstancesInput) (describeContainerInstancesOutput, error) {
	k, err := c.findCluster(in.Cluster)
	if err != nil {
		return describeContainerInstancesOutput{}, err
	}
	found, failures, err := batch("containerInstances", in.ContainerInstances, 100, func(name string) (*Instance, bool) {
		i, ok := k.instances.named[name]
		return i, ok
	})
	return describeContainerInstancesOutput{mapped(found, (*Instance).describeForECS), failures}, err
}

func (i *Instance) describeForECS() containerInstance {
	resources := func(cpu, memory int, ports []string) []resource {
		return []resource{{"CPU", "INTEGER", cpu, nil}, {"MEMORY", "INTEGER", memory, nil}, {"PORTS", "STRINGSET", 0, ports}}
	}
	reserved := []string{"22", "2375", "2376", "51678", "51679"}
	taken := slices.Clone(reserved)
	for _, t := range i.tasks {
		if port := t.definition().fixedHostPort(); port != 0 {
			taken = append(taken, strconv.Itoa(port))
		}
	}
	cpu, memory := i.remaining()
	return containerInstance{
		ContainerInstanceARN: i.containerARN, EC2InstanceID: i.id, Status: "ACTIVE", AgentConnected: i.state == "running",
		RunningTasksCount: count(i.tasks, (*task).isRunning), PendingTasksCount: count(i.tasks, (*task).isPending),
		RegisteredAt:        i.launchedAt,
		RegisteredResources: resources(instanceCPU, instanceMemory, reserved), RemainingResources: resources(cpu, memory, taken),
		Attributes: []nameValue{
			{"ecs.availability-zone", i.subnet.zone}, {"ecs.subnet-id", i.subnet.id}, {"ecs.vpc-id", i.c.net.vpcID},
			{"ecs.instance-type", "m6i.xlarge"}, {"ecs.cpu-architecture", "x86_64"}, {"ecs.os-type", "linux"},
		},
	}
}
