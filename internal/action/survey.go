package action

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/ecsmap/ecsmap/awsclient"
	"github.com/ecsmap/ecsmap/model"
)

const clustersAtOnce = 8

// survey searches the account for what no call answers directly: which services use a group, and
// which task has an address. It only says what is worth a fresh read, so a plan and its re-read
// share one. A search that fails returns what it found until then.
type survey struct {
	client   *awsclient.Client
	clusters memo[model.Part, []model.ID]
	services memo[model.Part, []*model.Service]
	tasks    memo[model.Part, []placedTask]
}

type placedTask struct {
	*model.Task
	cluster model.ID
}

func (s *survey) allServices(ctx context.Context) ([]*model.Service, error) {
	return s.services.get(model.PartServices, func() ([]*model.Service, error) {
		return inEachCluster(ctx, s, func(ctx context.Context, cluster model.ID) ([]*model.Service, error) {
			ids, err := s.client.ServiceIDs(ctx, cluster)
			if err != nil {
				return nil, err
			}
			return s.client.Services(ctx, cluster, ids)
		})
	})
}

func (s *survey) allTasks(ctx context.Context) ([]placedTask, error) {
	return s.tasks.get(model.PartTasks, func() ([]placedTask, error) {
		return inEachCluster(ctx, s, func(ctx context.Context, cluster model.ID) (placed []placedTask, err error) {
			tasks, err := s.client.Tasks(ctx, cluster, "")
			for _, task := range tasks {
				placed = append(placed, placedTask{task, cluster})
			}
			return placed, err
		})
	})
}

func inEachCluster[T any](ctx context.Context, s *survey, read func(context.Context, model.ID) ([]T, error)) ([]T, error) {
	ctx, cancel := briefly(ctx)
	defer cancel()
	clusters, err := s.clusters.get(model.PartClusters, func() ([]model.ID, error) { return s.client.ClusterIDs(ctx) })
	if err != nil {
		return nil, err
	}
	found := make([][]T, len(clusters))
	var reads errgroup.Group
	reads.SetLimit(clustersAtOnce)
	for i, cluster := range clusters {
		reads.Go(func() (err error) {
			found[i], err = read(ctx, cluster)
			return err
		})
	}
	err = reads.Wait()
	return slices.Concat(found...), err
}

// usersOf returns fresh reads of the services that use a group. The account is searched only while
// the plan knows of no service at all, so a group that is shared may have others.
func (p *planner) usersOf(ctx context.Context, group model.ID) []*model.Service {
	unrelated := func(service *model.Service) bool { return len(bindingsTo(service, group)) == 0 }
	var likely []*model.Service
	if p.engine.Known != nil {
		likely = p.engine.Known().UsersOf(group)
	}
	if len(likely) == 0 && (len(p.allServices) == 0 || p.survey.services != nil) {
		all, err := p.survey.allServices(ctx)
		if err != nil {
			p.unchecked("which services use "+group.Short(), err)
		}
		likely = slices.DeleteFunc(slices.Clone(all), unrelated)
	}
	for _, service := range likely {
		if _, err := p.service(ctx, refOf(service)); err != nil {
			p.unchecked("service "+service.Name, err)
		}
	}
	return slices.DeleteFunc(p.servicesRead(), unrelated)
}

// clusterBehind returns the cluster of a group's users, if they are all in one.
func (p *planner) clusterBehind(ctx context.Context, group model.ID) model.ID {
	users := p.usersOf(ctx, group)
	if len(users) == 0 || slices.ContainsFunc(users, func(s *model.Service) bool { return s.Cluster != users[0].Cluster }) {
		return ""
	}
	return users[0].Cluster
}

// taskAt finds the running task that has an IP address in a VPC, whatever its service.
func (p *planner) taskAt(ctx context.Context, vpc model.ID, ip string) *placedTask {
	tasks, err := p.survey.allTasks(ctx)
	if err != nil {
		p.unchecked("whether the addresses are those of ECS tasks", err)
	}
	for _, task := range tasks {
		if !task.Serving() || task.IPv4 != ip && task.IPv6 != ip {
			continue
		}
		// Another VPC may use the same range.
		if subnets, _ := p.subnets(ctx, vpc); slices.ContainsFunc(subnets, func(s *model.Subnet) bool { return s.ID == task.Subnet }) {
			return &task
		}
	}
	return nil
}
