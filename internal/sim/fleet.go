package sim

import (
	"cmp"
	"fmt"
)

// FleetOptions sizes a large, sound account.
type FleetOptions struct {
	Services  int
	TasksEach int // 4 by default
	Clusters  int // 1 by default
}

const servicesPerBalancer = 40

// Fleet returns a sound account for benchmarks. Service i is "svc-0042", in cluster i modulo
// Clusters ("cluster-02"), behind the path /svc-0042/* of balancer i/40 ("fleet-01").
func Fleet(o FleetOptions) *Cloud { return New().AddFleet(o) }

// AddFleet adds the services of [Fleet] to an account.
func (c *Cloud) AddFleet(o FleetOptions) *Cloud {
	defer c.enter()()
	var listener *Listener
	for i := range o.Services {
		if i%servicesPerBalancer == 0 {
			listener = c.addBalancer(BalancerSpec{Name: fmt.Sprintf("fleet-%02d", i/servicesPerBalancer)}).listen(443)
		}
		c.addService(ServiceSpec{
			Cluster: fmt.Sprintf("cluster-%02d", i%max(o.Clusters, 1)), Name: fmt.Sprintf("svc-%04d", i),
			Tasks: cmp.Or(o.TasksEach, 4), Listener: listener,
		})
	}
	return c
}
