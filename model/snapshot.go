package model

import "time"

// SourceKind is what a snapshot was read from.
type SourceKind string

// The sources. A snapshot file keeps the kind of the source that it was taken from.
const (
	SourceLive           SourceKind = "live"
	SourceCLIOutput      SourceKind = "aws-cli"
	SourceTerraformPlan  SourceKind = "terraform-plan"
	SourceTerraformState SourceKind = "terraform-state"
	SourceCloudFormation SourceKind = "cloudformation"
)

// Source says where a snapshot comes from.
type Source struct {
	Kind    SourceKind `json:"kind"`
	Account string     `json:"account,omitzero"`
	Region  string     `json:"region,omitzero"`
	Profile string     `json:"profile,omitzero"`
	Files   []string   `json:"files,omitzero"`
}

// OpenWorld reports whether even a loaded list may lack members that are defined elsewhere.
func (s Source) OpenWorld() bool { return s.Kind != SourceLive }

// Declared reports whether the source is infrastructure code, which has no tasks, events or health.
func (s Source) Declared() bool { return s.Kind != SourceLive && s.Kind != SourceCLIOutput }

// Scope narrows what is read and reported to a cluster, a service, or both, each by name.
type Scope struct {
	Cluster string `json:"cluster,omitzero"`
	Service string `json:"service,omitzero"`
}

// Includes reports whether a service is in scope.
func (s Scope) Includes(service *Service) bool {
	return (s.Service == "" || s.Service == service.Name) && (s.Cluster == "" || s.Cluster == service.Cluster.Short())
}

// Snapshot is all that is known of one account and region, or one set of files, at one time.
type Snapshot struct {
	Source Source    `json:"source"`
	Scope  Scope     `json:"scope,omitzero"`
	At     time.Time `json:"at"`
	// Confirmed holds the keys of the [Suspect]s that a second read has borne out.
	Confirmed map[string]bool `json:"confirmed,omitzero"`

	Clusters        Table[*Cluster]          `json:"clusters,omitzero"`
	ServiceLists    Table[[]ID]              `json:"service_lists,omitzero"` // by cluster
	Services        Table[*Service]          `json:"services,omitzero"`
	Tasks           Table[[]*Task]           `json:"tasks,omitzero"` // by service, stopped ones too; standalone ones by cluster
	TaskDefinitions Table[*TaskDefinition]   `json:"task_definitions,omitzero"`
	Hosts           Table[[]*Host]           `json:"hosts,omitzero"`      // by cluster
	Releases        Table[[]Release]         `json:"releases,omitzero"`   // by service, newest first
	Scaling         Table[Scaling]           `json:"scaling,omitzero"`    // by Service.ScalingID
	Activities      Table[[]ScalingActivity] `json:"activities,omitzero"` // by service
	Traffic         Table[*Traffic]          `json:"traffic,omitzero"`    // by service
	Roles           Table[*Role]             `json:"roles,omitzero"`

	Balancers            Table[*Balancer]          `json:"balancers,omitzero"`
	BalancerAttributes   Table[BalancerAttributes] `json:"balancer_attributes,omitzero"`
	Listeners            Table[[]*Listener]        `json:"listeners,omitzero"` // by balancer
	Rules                Table[[]*Rule]            `json:"rules,omitzero"`     // by listener, in order of evaluation
	ListenerCertificates Table[[]ID]               `json:"listener_certificates,omitzero"`
	Certificates         Table[*Certificate]       `json:"certificates,omitzero"`
	Groups               Table[*TargetGroup]       `json:"groups,omitzero"`
	GroupAttributes      Table[GroupAttributes]    `json:"group_attributes,omitzero"`
	Targets              Table[[]Target]           `json:"targets,omitzero"` // by group

	VPCs           Table[*VPC]           `json:"vpcs,omitzero"`
	Subnets        Table[*Subnet]        `json:"subnets,omitzero"`
	SecurityGroups Table[*SecurityGroup] `json:"security_groups,omitzero"`
	ACLs           Table[*ACL]           `json:"acls,omitzero"`
	RouteTables    Table[*RouteTable]    `json:"route_tables,omitzero"`
	NATGateways    Table[*NATGateway]    `json:"nat_gateways,omitzero"`
	Endpoints      Table[*Endpoint]      `json:"endpoints,omitzero"`
	Instances      Table[*Instance]      `json:"instances,omitzero"`
}
