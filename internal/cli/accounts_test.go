package cli

import (
	"github.com/ecsmap/ecsmap/internal/sim"
	"github.com/ecsmap/ecsmap/internal/sim/simtest"
)

func init() {
	scenes["staging"] = func(cloud *sim.Cloud) {
		cloud.In(simtest.StagingAccount, "eu-west-1").AddService(sim.ServiceSpec{Name: "web"})
	}
	scenes["sign-in-denied"] = func(cloud *sim.Cloud) { cloud.SignIn().Script(sim.Denied) }
}
