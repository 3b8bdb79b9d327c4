package watch

import (
	"context"
	"time"

	"github.com/ecsmap/ecsmap/awsclient"
	"github.com/ecsmap/ecsmap/model"
)

// Two reads fill no table of their own.
const (
	partIdentity     model.Part = "identity"
	partNamedService model.Part = "named service" // by cluster: the service that the scope names
)

// A read has three steps. Only fetch runs outside the engine's goroutine, so only it must leave the engine alone.
type (
	prepare func(e *engine, ids []model.ID) fetch
	fetch   func(context.Context) (merge, error)
	merge   func(at time.Time)
)

// source says how a part of the snapshot is read.
type source struct {
	lane    lane
	maxAge  time.Duration // in the explorer, as far as the budget at rest allows
	listed  bool          // it is read only as a whole
	batch   int
	table   func(*model.Snapshot) table
	prepare prepare
}

const (
	often  = 15 * time.Second
	usual  = time.Minute
	seldom = 10 * time.Minute
	never  = time.Duration(1<<63 - 1)
)

type (
	snapshot = model.Snapshot
	client   = awsclient.Client
)

// sources is filled by init, since its functions refer back to it.
var sources map[model.Part]source

func init() {
	sources = map[model.Part]source{
		partIdentity:     {lane: otherLane, maxAge: never, listed: true, prepare: readIdentity},
		partNamedService: {lane: serviceLane, maxAge: never, prepare: readNamedService},

		model.PartClusters:     custom(otherLane, usual, 100, func(s *snapshot) *model.Table[*model.Cluster] { return &s.Clusters }, readClusters),
		model.PartServiceLists: custom(serviceLane, usual, 1, func(s *snapshot) *model.Table[[]model.ID] { return &s.ServiceLists }, readServiceList),
		model.PartServices:     custom(serviceLane, often, 10, func(s *snapshot) *model.Table[*model.Service] { return &s.Services }, readServices),
		model.PartTasks:        custom(taskLane, usual, 1, func(s *snapshot) *model.Table[[]*model.Task] { return &s.Tasks }, readTasks),
		model.PartRules:        custom(elbLane, usual, 1, func(s *snapshot) *model.Table[[]*model.Rule] { return &s.Rules }, readRules),
		model.PartScaling:      custom(otherLane, usual, 50, func(s *snapshot) *model.Table[model.Scaling] { return &s.Scaling }, readScaling),
		model.PartInstances:    custom(otherLane, usual, 200, func(s *snapshot) *model.Table[*model.Instance] { return &s.Instances }, readInstances),
		model.PartTraffic:      custom(otherLane, never, 40, func(s *snapshot) *model.Table[*model.Traffic] { return &s.Traffic }, readTraffic),

		model.PartTaskDefinitions:      oneByOne(definitionLane, never, func(s *snapshot) *model.Table[*model.TaskDefinition] { return &s.TaskDefinitions }, (*client).TaskDefinition),
		model.PartHosts:                oneByOne(taskLane, usual, func(s *snapshot) *model.Table[[]*model.Host] { return &s.Hosts }, (*client).Hosts),
		model.PartRoles:                oneByOne(otherLane, usual, func(s *snapshot) *model.Table[*model.Role] { return &s.Roles }, (*client).Role),
		model.PartCertificates:         oneByOne(otherLane, seldom, func(s *snapshot) *model.Table[*model.Certificate] { return &s.Certificates }, (*client).Certificate),
		model.PartTargets:              oneByOne(elbLane, 2*often, func(s *snapshot) *model.Table[[]model.Target] { return &s.Targets }, (*client).Targets),
		model.PartListeners:            oneByOne(elbLane, 2*usual, func(s *snapshot) *model.Table[[]*model.Listener] { return &s.Listeners }, (*client).Listeners),
		model.PartListenerCertificates: oneByOne(elbLane, seldom, func(s *snapshot) *model.Table[[]model.ID] { return &s.ListenerCertificates }, (*client).ListenerCertificates),
		model.PartBalancerAttributes:   oneByOne(elbLane, seldom, func(s *snapshot) *model.Table[model.BalancerAttributes] { return &s.BalancerAttributes }, (*client).BalancerAttributes),
		model.PartGroupAttributes:      oneByOne(elbLane, seldom, func(s *snapshot) *model.Table[model.GroupAttributes] { return &s.GroupAttributes }, (*client).GroupAttributes),

		model.PartReleases:   ofService(func(s *snapshot) *model.Table[[]model.Release] { return &s.Releases }, (*client).Releases),
		model.PartActivities: ofService(func(s *snapshot) *model.Table[[]model.ScalingActivity] { return &s.Activities }, (*client).Activities),

		model.PartBalancers:      listing(elbLane, func(s *snapshot) *model.Table[*model.Balancer] { return &s.Balancers }, (*client).Balancers),
		model.PartGroups:         listing(elbLane, func(s *snapshot) *model.Table[*model.TargetGroup] { return &s.Groups }, (*client).Groups),
		model.PartVPCs:           listing(otherLane, func(s *snapshot) *model.Table[*model.VPC] { return &s.VPCs }, (*client).VPCs),
		model.PartSubnets:        listing(otherLane, func(s *snapshot) *model.Table[*model.Subnet] { return &s.Subnets }, (*client).Subnets),
		model.PartSecurityGroups: listing(otherLane, func(s *snapshot) *model.Table[*model.SecurityGroup] { return &s.SecurityGroups }, (*client).SecurityGroups),
		model.PartACLs:           listing(otherLane, func(s *snapshot) *model.Table[*model.ACL] { return &s.ACLs }, (*client).ACLs),
		model.PartRouteTables:    listing(otherLane, func(s *snapshot) *model.Table[*model.RouteTable] { return &s.RouteTables }, (*client).RouteTables),
		model.PartNATGateways:    listing(otherLane, func(s *snapshot) *model.Table[*model.NATGateway] { return &s.NATGateways }, (*client).NATGateways),
		model.PartEndpoints:      listing(otherLane, func(s *snapshot) *model.Table[*model.Endpoint] { return &s.Endpoints }, (*client).Endpoints),
	}
}

func custom[T any](lane lane, maxAge time.Duration, batch int, in func(*snapshot) *model.Table[T], prepare prepare) source {
	return source{lane: lane, maxAge: maxAge, batch: batch, prepare: prepare, table: func(s *snapshot) table { return tableOf[T]{in(s)} }}
}

func oneByOne[T any](lane lane, maxAge time.Duration, in func(*snapshot) *model.Table[T], read func(*client, context.Context, model.ID) (T, error)) source {
	return custom(lane, maxAge, 1, in, func(e *engine, ids []model.ID) fetch {
		return func(ctx context.Context) (merge, error) {
			value, err := read(e.client, ctx, ids[0])
			return func(at time.Time) { store(e, in(e.draft), ids[0], value, at) }, err
		}
	})
}

// ofService reads a service's history, which is read again whenever the service changes.
func ofService[T any](in func(*snapshot) *model.Table[T], read func(*client, context.Context, *model.Service) (T, error)) source {
	return custom(otherLane, seldom, 1, in, func(e *engine, ids []model.ID) fetch {
		service := e.service(ids[0])
		return func(ctx context.Context) (merge, error) {
			value, err := read(e.client, ctx, service)
			return func(at time.Time) { store(e, in(e.draft), service.ID, value, at) }, err
		}
	})
}

func listing[T interface{ Key() model.ID }](lane lane, in func(*snapshot) *model.Table[T], list func(*client, context.Context) ([]T, error)) source {
	source := custom(lane, usual, 1, in, func(e *engine, _ []model.ID) fetch {
		return func(ctx context.Context) (merge, error) {
			values, err := list(e.client, ctx)
			return func(at time.Time) { storeListing(e, in(e.draft), byID(values), at) }, err
		}
	})
	source.listed = true
	return source
}
