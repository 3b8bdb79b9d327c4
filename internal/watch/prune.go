package watch

import (
	"time"

	"github.com/ecsmap/ecsmap/model"
)

// forget drops an id from some parts of the draft, so that it is neither shown nor refreshed.
func (e *engine) forget(id model.ID, parts ...model.Part) {
	for _, part := range parts {
		need := model.Need{Part: part, ID: id}
		sources[part].table(e.draft).forget(id)
		delete(e.tried, need)
		delete(e.asked, need)
	}
	e.changed, e.replan = true, true
}

// gone reports whether a need is about a service or cluster that is not, or no longer, listed.
func (e *engine) gone(need model.Need) bool {
	switch need.Part {
	case model.PartServices, model.PartTasks, model.PartReleases, model.PartActivities, model.PartTraffic, model.PartServiceLists:
		_, isService := e.clusterOf[need.ID]
		_, isCluster := e.draft.Clusters.Items[need.ID]
		return need.ID != "" && !isService && !isCluster
	}
	return false
}

// prune forgets what nothing refers to any more, so that a day of deployments does not pile up.
func (e *engine) prune() {
	if !e.swept || time.Since(e.prunedAt) < usual {
		return
	}
	e.prunedAt = time.Now()
	used := referenced(e.draft)
	for need, tried := range e.tried {
		switch need.Part {
		case model.PartClusters, model.PartServiceLists, model.PartServices, model.PartScaling, partNamedService:
			continue // their listings prune these
		case model.PartTaskDefinitions:
			if time.Since(tried) < seldom { // it may be open in a comparison
				continue
			}
		}
		if need.ID != "" && !used[need.ID] && e.reading[need] == nil {
			e.forget(need.ID, need.Part)
		}
	}
}

// referenced returns every id that can be reached from the listings.
func referenced(s *model.Snapshot) map[model.ID]bool {
	used := map[model.ID]bool{}
	use := func(ids ...model.ID) {
		for _, id := range ids {
			used[id] = true
		}
	}
	use(sortedIDs(s.Clusters)...)
	use(sortedIDs(s.Groups)...)
	for id, service := range s.Services.Items {
		use(id)
		if service.Value != nil {
			use(referencedByService(s, service.Value)...)
		}
	}
	for id := range s.Balancers.Items {
		use(id)
		for _, listener := range s.Listeners.Items[id].Value {
			use(listener.ID, listener.Certificate)
			use(s.ListenerCertificates.Items[listener.ID].Value...)
		}
	}
	for _, definition := range s.TaskDefinitions.Values() {
		use(definition.ExecutionRole, definition.TaskRole)
	}
	for _, hosts := range s.Hosts.Items {
		for _, host := range hosts.Value {
			use(host.Instance)
		}
	}
	for _, targets := range s.Targets.Items {
		for _, target := range targets.Value {
			use(model.ID(target.Address.ID))
		}
	}
	return used
}

func referencedByService(s *model.Snapshot, service *model.Service) []model.ID {
	var ids []model.ID
	add := func(workload model.Workload) {
		ids = append(ids, workload.TaskDefinition)
		for _, attachment := range workload.Attachments {
			ids = append(ids, attachment.Group, attachment.AlternateGroup)
		}
	}
	add(service.Workload)
	for _, deployment := range service.Deployments {
		add(deployment.Workload)
	}
	for _, task := range s.Tasks.Items[service.ID].Value {
		ids = append(ids, task.TaskDefinition)
	}
	for _, release := range s.Releases.Items[service.ID].Value {
		ids = append(ids, release.TaskDefinition)
	}
	return ids
}
