package diagnose

import (
	"cmp"
	"slices"

	"github.com/ecsmap/ecsmap/internal/reach"
	"github.com/ecsmap/ecsmap/internal/topology"
	"github.com/ecsmap/ecsmap/internal/wording"
	"github.com/ecsmap/ecsmap/model"
)

var zoneRules = []Rule{{
	ID: zoneNotEnabled, Severity: model.SeverityError,
	Title:  "Tasks run in a zone that the balancer is not in",
	Fires:  "a task's zone is not one of the balancer's; a warning where only a subnet of the service is in such a zone",
	Quiet:  "balancer and tasks use different subnets of the same zones",
	Advice: "Such a target is `unused`: it gets no requests, whatever the cross-zone setting.",
	causes: []model.RuleID{vpcMismatch}, pool: checkZonesEnabled,
}, {
	ID: zoneDegraded, Severity: model.SeverityWarning, Live: true,
	Title: "One zone is in trouble",
	Fires: "several services' targets fail in one zone and pass in others, with no closer cause; a zonal shift is active; " +
		"the balancer is impaired; or cross-zone balancing is off and an enabled zone has no healthy target",
	Quiet:  "only one service fails there, or cross-zone balancing covers the empty zone",
	Advice: "Look at the AWS Health Dashboard, and at what the zone has of its own: subnets, ACLs, a NAT gateway, a database replica.",
	causes: blockedPaths, late: true, pool: checkZoneHealth,
}}

// zonesOf returns the zones that a balancer is in, and whether all are known.
func (c *check) zonesOf(balancer *model.Balancer) ([]string, bool) {
	var zones []string
	for _, zone := range balancer.Zones {
		name := zone.Name
		if name == "" {
			if subnet, ok := c.subnet(zone.Subnet); ok {
				name = subnet.Zone
			}
		}
		zones = append(zones, name)
	}
	slices.Sort(zones)
	return zones, len(zones) > 0 && zones[0] != ""
}

func checkZonesEnabled(c *check, p *pool) {
	for _, balancer := range c.balancers(p) {
		zones, known := c.zonesOf(balancer)
		if !known {
			continue
		}
		idle, subnets := c.outsideZones(p, zones), c.subnetsOutside(p, balancer, zones)
		if len(idle)+len(subnets) == 0 {
			continue
		}
		var outside []string
		for _, member := range idle {
			outside = append(outside, cmp.Or(zoneOf(member), "another zone"))
		}
		for _, subnet := range subnets {
			outside = append(outside, subnet.Zone)
		}
		f := c.fault(resource(model.KindBalancer, balancer.Meta), model.HopTarget, "Targets in %s get no requests: balancer %s is not in that zone.", list(outside), balancer.Label())
		f.Place.Balancer = balancer.ID
		f.share(balancer.ID, list(outside))
		f.note("needs", "%s", list(outside))
		f.note("has", "%s", list(zones))
		if len(subnets) > 0 {
			f.note("subnets", "%s", listOf(subnets, func(subnet *model.Subnet) string { return reach.Name(subnet.Meta) }))
		}
		for _, member := range idle {
			f.Place.Targets = append(f.Place.Targets, member.Address)
		}
		if f.Place.Targets = sortAddresses(f.Place.Targets); len(idle) > 0 {
			f.note("unused", "%s", list(f.Place.Targets))
		} else {
			f.Summary = "A task that starts in " + list(outside) + " will get no requests: balancer " + balancer.Label() + " is not in that zone."
			f.warn()
		}
		f.fix("Give %s a subnet in %s, or keep the targets out of that zone.", balancer.Label(), list(outside))
		args := []string{"elbv2", "set-subnets", "--load-balancer-arn", string(balancer.ID), "--subnets"}
		for _, zone := range balancer.Zones {
			args = append(args, string(zone.Subnet))
		}
		f.Command = c.aws(append(args, "SUBNET_IN_THAT_ZONE")...)
	}
}

func zoneOf(member topology.Member) string {
	if member.Task != nil && member.Task.Zone != "" {
		return member.Task.Zone
	}
	if member.Target == nil || member.Target.Zone == anyZone {
		return ""
	}
	return member.Target.Zone
}

// outsideZones returns the pool's targets and tasks in other zones, unless they are seen to be checked.
func (c *check) outsideZones(p *pool, zones []string) []topology.Member {
	if c.Source.Declared() {
		return nil
	}
	m := c.membersOf(p)
	if !c.has(m.missing...) {
		return nil
	}
	members := append(c.placedMembers(p), filter(m.unlisted, func(member topology.Member) bool { return p.awaits(member.Task) })...)
	return filter(members, func(member topology.Member) bool {
		if target := member.Target; target != nil {
			if target.State == model.TargetHealthy || target.State.Leaving() || target.Zone == anyZone {
				return false
			}
			if wording.Health(target).Outcome == wording.ZoneDisabled {
				return true
			}
		}
		zone := zoneOf(member)
		return zone != "" && !slices.Contains(zones, zone) && (member.Task == nil || member.Task.Serving())
	})
}

// placedMembers are the targets that a pool answers for: its service's, or all if it has none.
func (d *diagnosis) placedMembers(p *pool) []topology.Member {
	m := d.membersOf(p)
	if p.service != nil {
		return slices.Clip(m.own)
	}
	members := make([]topology.Member, len(m.others))
	for i, target := range m.others {
		members[i] = topology.Member{Address: target.Address, Target: target}
	}
	return members
}

func (c *check) subnetsOutside(p *pool, balancer *model.Balancer, zones []string) []*model.Subnet {
	var outside []*model.Subnet
	for _, binding := range p.bindings {
		if network := binding.Workload().Network; network != nil && p.service.wantsTasks() {
			for _, id := range network.Subnets {
				subnet, ok := c.subnet(id)
				if ok && subnet.Zone != "" && !slices.Contains(zones, subnet.Zone) && (subnet.VPC == balancer.VPC || !balancer.VPC.Resolved()) {
					outside = append(outside, subnet)
				}
			}
		}
	}
	return outside
}

func checkZoneHealth(c *check, p *pool) {
	if !c.has(c.membersOf(p).missing...) {
		return
	}
	c.checkZoneOutage(p)
	c.checkShift(p)
	for _, balancer := range c.balancers(p) {
		if balancer.State == model.BalancerImpaired || balancer.State == model.BalancerFailed {
			f := c.fault(resource(model.KindBalancer, balancer.Meta), model.HopListener, "AWS reports balancer %s as %s.", balancer.Label(), balancer.State)
			f.key, f.causes, f.Place.Group = string(balancer.ID), nil, ""
			if balancer.State == model.BalancerFailed {
				f.Severity = model.SeverityError
			}
			f.share(balancer.ID)
			f.note("state", "%s", balancer.State)
			f.note("reason", "%s", cmp.Or(balancer.StateReason, "none given"))
			f.fix("Check that each of its subnets has at least 8 free addresses for it to scale into, and look at the AWS Health Dashboard.")
		}
		c.checkCrossZone(p, balancer)
	}
}

// failingZone returns the one zone in which all of a pool's targets fail, while others pass.
func (d *diagnosis) failingZone(p *pool) string {
	failures := d.failuresOf(p)
	if p.service == nil || len(failures.targets) == 0 {
		return ""
	}
	zone, healthy := zoneOf(failures.targets[0]), d.membersOf(p).healthy()
	if len(healthy) == 0 || slices.ContainsFunc(failures.targets, func(member topology.Member) bool { return zoneOf(member) != zone }) ||
		slices.ContainsFunc(healthy, func(member topology.Member) bool { return zoneOf(member) == zone }) {
		return ""
	}
	return zone
}

func (c *check) checkZoneOutage(p *pool) {
	zone := c.failingZone(p)
	if zone == "" || !c.unexplained(p) {
		return
	}
	if c.scoped() {
		c.skip(model.NotLoaded, "services outside the scope were not read")
	}
	hurt := c.failingZones.get(func() map[string][]string {
		zones := map[string][]string{}
		for _, other := range c.pools {
			if zone := c.failingZone(other); zone != "" && c.unexplained(other) && !slices.Contains(zones[zone], other.service.path()) {
				zones[zone] = append(zones[zone], other.service.path())
			}
		}
		return zones
	})[zone]
	if len(hurt) < 2 {
		return
	}
	f := c.zoneFault(zone, "Targets of several services fail in %s and pass in other zones.", zone)
	f.Inferred = true
	f.note("services", "%s", list(hurt))
	f.note("gets", "%s", listOf(c.failuresOf(p).checks, func(check wording.Check) string { return check.Text }))
	c.noteHarm(f, p)
	f.fix("Look at the AWS Health Dashboard and at the subnets of %s. A zonal shift moves requests away meanwhile.", zone)
}

func (c *check) unexplained(p *pool) bool {
	return c.pathOpen(p) && !c.found(p.owner(), healthCheckCode, healthCheckPort)
}

func (c *check) zoneFault(zone, format string, args ...any) *finding {
	f := c.fault(resource(model.KindZone, model.Meta{ID: model.ID(zone)}), model.HopTarget, format, args...)
	f.key += zone
	f.share(zone, format)
	return f
}

func (c *check) checkShift(p *pool) {
	shifted := filter(c.placedMembers(p), func(member topology.Member) bool { return member.Target.ZonalShift })
	if len(shifted) == 0 {
		return
	}
	zones := listOf(shifted, func(member topology.Member) string { return cmp.Or(zoneOf(member), "a zone") })
	f := c.zoneFault(zones, "A zonal shift keeps requests away from %s.", zones)
	f.causes = nil
	f.note("shifted", "%s", listOf(shifted, func(member topology.Member) string { return member.Address.String() }))
	f.fix("Make sure that the other zones can carry the load, and cancel the shift once the zone is well.")
	f.Command = c.aws("arc-zonal-shift", "list-zonal-shifts", "--status", "ACTIVE")
}

// checkCrossZone looks for a node of the balancer that has no target of its own and may use no other.
func (c *check) checkCrossZone(p *pool, balancer *model.Balancer) {
	zones, _ := c.zonesOf(balancer)
	bare, total := c.bareZones(p, zones)
	if len(bare) == 0 || len(bare) == len(zones) || !slices.ContainsFunc(c.RoutesTo(p.id), weighted) {
		return
	}
	// It is rare to turn cross-zone off on an application balancer, and a small service always leaves a zone bare.
	application := balancer.Type == model.ApplicationBalancer
	if application && !c.GroupAttributes.Get(p.id).Known() && (total < len(zones) || p.service != nil && p.service.rollingOut()) {
		return
	}
	attributes, ok := read(c, c.GroupAttributes, model.PartGroupAttributes, p.id)
	crossZone := attributes.CrossZone
	if crossZone == nil && !application {
		if own, loaded := read(c, c.BalancerAttributes, model.PartBalancerAttributes, balancer.ID); loaded {
			crossZone = &own.CrossZone
		}
	}
	if !ok || crossZone == nil || *crossZone {
		return
	}
	f := c.zoneFault(list(bare), "Target group %s has no healthy target in %s, and cross-zone balancing is off.", c.groupName(p.id), list(bare))
	f.Problem = ""
	f.note("needs", "a healthy target in each of %s", list(zones))
	f.note("has", "none in %s", list(bare))
	f.note("so", "clients that reach the balancer's address there may fail")
	f.fix("Turn cross-zone balancing on, or run a target in every zone of %s.", balancer.Label())
	f.Command = c.aws("elbv2", "modify-target-group-attributes", "--target-group-arn", string(p.id), "--attributes", "Key=load_balancing.cross_zone.enabled,Value=true")
}

// bareZones returns the zones with no target that is healthy or about to be, and how many targets the group has.
func (c *check) bareZones(p *pool, zones []string) (bare []string, total int) {
	bare = slices.Clone(zones)
	targets := filter(c.Targets.Get(p.id).Value, takesRequests)
	for i := range targets {
		zone := targets[i].Zone
		if zone == "" {
			holder, _ := c.HolderOf(targets[i].Address)
			zone = zoneOf(topology.Member{Holder: holder})
		}
		if instance, ok := c.Instances.Get(model.ID(targets[i].Address.ID)).Get(); ok {
			zone = instance.Zone
		}
		if zone == "" || zone == anyZone {
			return nil, 0
		}
		if !unhealthy(&targets[i]) {
			bare = slices.DeleteFunc(bare, func(name string) bool { return name == zone })
		}
	}
	return bare, len(targets)
}
