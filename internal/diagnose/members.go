package diagnose

import (
	"slices"

	"github.com/ecsmap/ecsmap/internal/topology"
	"github.com/ecsmap/ecsmap/model"
)

// members joins a pool's targets to the tasks of its service.
type members struct {
	own      []topology.Member // each has a target and a task
	unlisted []topology.Member // tasks with an address and no target
	others   []*model.Target
	adrift   bool         // AWS gives no address for some running task
	missing  []model.Need // what keeps the join from being complete
}

func (d *diagnosis) membersOf(p *pool) *members {
	return p.members.get(func() *members {
		m := &members{missing: d.unmet(needOf(model.PartTargets, p.id))}
		if d.Groups.Get(p.id).State == model.Absent {
			return &members{}
		}
		targets := d.Targets.Get(p.id).Value
		byAddress := make(map[model.Address]*model.Task, len(targets))
		if p.service != nil && !d.Source.Declared() {
			d.joinTasks(p, m, byAddress)
		}
		for i := range targets {
			target := &targets[i]
			if task := byAddress[target.Address]; task != nil {
				m.own = append(m.own, topology.Member{Address: target.Address, Target: target, Holder: topology.Holder{Task: task, Service: p.service.Service}})
			} else {
				m.others = append(m.others, target)
			}
		}
		for _, member := range m.own {
			delete(byAddress, member.Address)
		}
		m.unlisted = slices.DeleteFunc(m.unlisted, func(member topology.Member) bool { return byAddress[member.Address] != member.Task })
		return m
	})
}

// joinTasks finds every address at which a live task of the pool's service may be registered.
func (d *diagnosis) joinTasks(p *pool, m *members, byAddress map[model.Address]*model.Task) {
	m.missing = append(m.missing, d.unmet(needOf(model.PartGroups, p.id), needOf(model.PartTasks, p.service.ID))...)
	claim := func(address model.Address, task *model.Task) {
		if held := byAddress[address]; held == nil || held.DesiredStatus == model.TaskStopped {
			byAddress[address] = task
		}
	}
	for _, task := range d.Tasks.Get(p.service.ID).Value {
		if !task.Live() {
			continue
		}
		for _, binding := range p.bindings {
			address, known := d.AddressOf(task, binding)
			if !known {
				m.missing = append(m.missing, d.unlocated(p.service.Service, task)...)
				m.adrift = m.adrift || task.Serving() && !d.hasAddress(task)
				continue
			}
			claim(address, task)
			if binding.Covers(task) {
				m.unlisted = append(m.unlisted, topology.Member{Address: address, Holder: topology.Holder{Task: task, Service: p.service.Service}})
			}
		}
	}
	// A task of an earlier revision may be registered on a port that only its own definition maps.
	for _, target := range d.Targets.Get(p.id).Value {
		if byAddress[target.Address] != nil {
			continue
		}
		if holder, ok := d.HolderOf(target.Address); ok && holder.Service == p.service.Service {
			m.missing = append(m.missing, d.unmet(needOf(model.PartTaskDefinitions, holder.Task.TaskDefinition))...)
			if d.mapsPort(holder.Task, target.Address.Port) {
				claim(target.Address, holder.Task)
			}
		}
	}
}

func (d *diagnosis) hasAddress(task *model.Task) bool {
	if task.IPv4 != "" || task.IPv6 != "" {
		return true
	}
	host := d.Host(task.Host)
	return host != nil && host.Instance != "" && slices.ContainsFunc(d.portsOf(task), func(ports model.PortRange) bool { return ports.From != 0 })
}

// unlocated lists the reads that a task on a container instance needs to have an address.
func (d *diagnosis) unlocated(s *model.Service, task *model.Task) []model.Need {
	if task.Host == "" || task.IPv4 != "" || task.IPv6 != "" {
		return nil
	}
	return d.unmet(needOf(model.PartHosts, s.Cluster), needOf(model.PartTaskDefinitions, task.TaskDefinition))
}

// mapsPort reports whether a task takes connections on a port of its interface or of its host.
func (d *diagnosis) mapsPort(task *model.Task, port int) bool {
	return slices.ContainsFunc(d.portsOf(task), func(ports model.PortRange) bool { return ports.From <= port && port <= ports.To })
}

func (d *diagnosis) portsOf(task *model.Task) []model.PortRange {
	var ports []model.PortRange
	for _, container := range task.Containers {
		for _, binding := range container.Bindings {
			ports = append(ports, model.PortRange{From: binding.HostPort, To: binding.HostPort})
		}
	}
	if definition, ok := d.TaskDefinitions.Get(task.TaskDefinition).Get(); ok {
		ports = append(ports, fixedPorts(definition)...)
	}
	return ports
}

// fixedPorts are the ports that every task of a definition takes connections on.
func fixedPorts(definition *model.TaskDefinition) []model.PortRange {
	var ports []model.PortRange
	for _, container := range definition.Containers {
		for _, mapping := range container.Ports {
			if definition.NetworkMode != model.NetworkBridge {
				ports = append(ports, containerPorts(mapping))
			} else if mapping.HostPort != 0 {
				ports = append(ports, model.PortRange{From: mapping.HostPort, To: mapping.HostPort})
			}
		}
	}
	return ports
}

func containerPorts(mapping model.PortMapping) model.PortRange {
	return model.PortRange{From: mapping.ContainerPort, To: max(mapping.ContainerPort, mapping.LastPort)}
}

func (m *members) healthy() []topology.Member {
	return filter(m.own, func(member topology.Member) bool { return member.Target.State == model.TargetHealthy })
}
