package action

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ecsmap/ecsmap/model"
)

// assessDeployment is for every write that makes ECS replace a service's tasks.
func (p *planner) assessDeployment(ctx context.Context, ref model.ServiceRef) (*model.Service, error) {
	service, err := p.concernService(ctx, ref)
	if err != nil {
		return nil, err
	}
	p.concern(service.ID, model.PartReleases)
	capacity, policy := p.capacityOf(ctx, service), service.Policy
	floor := (service.Desired*policy.MinimumPercent + 99) / 100
	ceiling := service.Desired * policy.MaximumPercent / 100
	switch {
	case service.Running == 0 || policy.MaximumPercent == 0:
		p.say(LabelCapacity, "%s", capacity)
	case policy.Strategy != model.StrategyRolling:
		p.say(LabelCapacity, "%s; they serve until traffic moves to the new ones", capacity)
	case floor == 0:
		p.say(LabelCapacity, "%s; with a minimum healthy percent of 0, ECS may stop them all before new ones start", capacity)
		p.requireTyping(service.Name)
	default:
		p.say(LabelCapacity, "%s; ECS keeps at least %d while it replaces them", capacity, min(floor, service.Running))
		if floor >= service.Desired && ceiling <= service.Desired {
			p.say(LabelWarning, "its minimum and maximum percent leave no room to stop or start a task, so the deployment will stall")
		}
	}
	return service, nil
}

type setRevision model.SetRevision

func (s setRevision) inverse() model.Operation {
	s.From, s.To = s.To, s.From
	return model.SetRevision(s)
}

func (s setRevision) change() Change {
	return Change{Subject: s.String(), Setting: "task definition", Before: s.From.Short(), After: s.To.Short()}
}

func (s setRevision) command() []string {
	if !s.To.Resolved() {
		return updateService(s.ServiceRef, "--task-definition", "ARN-OF-THE-COPY")
	}
	return updateService(s.ServiceRef, "--task-definition", s.To.Short())
}

func (s setRevision) probe(ctx context.Context, r *reader) (reading, error) {
	service, err := r.service(ctx, s.ServiceRef)
	if err != nil {
		return reading{}, err
	}
	return locate(service.TaskDefinition == s.From, service.TaskDefinition == s.To, service.TaskDefinition.Short()), nil
}

func (s setRevision) assess(ctx context.Context, p *planner) error {
	service, err := p.assessDeployment(ctx, s.ServiceRef)
	if err == nil {
		p.say(LabelReversal, "the next deployment from your pipeline")
		p.codeReverts(service.ID, service.Tags)
	}
	return err
}

func (s setRevision) effect(ctx context.Context, r *reader) (sighting, error) {
	if !s.To.Resolved() { // the run adds a check of its own, once the copy has an id
		return sighting{done: true}, nil
	}
	service, err := r.service(ctx, s.ServiceRef)
	if err != nil {
		return sighting{}, err
	}
	if service.TaskDefinition == s.To {
		seen, err := deployed(ctx, r, service)
		seen.unmoved = !seen.done && primaryOf(service).TaskDefinition == s.From
		return seen, err
	}
	if i := slices.IndexFunc(service.Deployments, func(d model.Deployment) bool { return d.TaskDefinition == s.To && d.Rollout == model.RolloutFailed }); i >= 0 {
		return deploymentFailed(service, service.Deployments[i]), nil
	}
	return sighting{text: fmt.Sprintf("%s is on %s, not %s", s, service.TaskDefinition.Short(), s.To.Short()), unmoved: true, hopeless: service.TaskDefinition != s.From}, nil
}

type copyRevision model.CopyRevision

func (s copyRevision) change() Change {
	return Change{Subject: s.Source.Short(), Setting: "task definition", Before: "inactive", After: "copied as a new revision"}
}

func (s copyRevision) command() []string {
	family, number := revisionOf(s.Source)
	return []string{"ecs", "register-task-definition", "--cli-input-json", fmt.Sprintf("file://copy-of-%s-%d.json", family, number)}
}

// probe cannot tell a copy of ours from a revision that someone else registered.
func (copyRevision) probe(context.Context, *reader) (reading, error) { return reading{}, nil }

func (s copyRevision) assess(_ context.Context, p *planner) error {
	family, _ := revisionOf(s.Source)
	p.say(LabelNote, "the copy becomes the latest revision of %s, and an undo leaves it registered", family)
	return nil
}

type redeploy model.Redeploy

func (s redeploy) change() Change {
	return Change{Subject: s.String(), Setting: "tasks", Before: "running", After: "all replaced"}
}

func (s redeploy) command() []string { return updateService(s.ServiceRef, "--force-new-deployment") }

func (s redeploy) probe(ctx context.Context, r *reader) (reading, error) {
	service, err := r.service(ctx, s.ServiceRef)
	if err != nil {
		return reading{}, err
	}
	id := primaryOf(service).ID
	return locate(id == s.Replaces, id != s.Replaces, id), nil
}

func (s redeploy) assess(ctx context.Context, p *planner) error {
	service, err := p.assessDeployment(ctx, s.ServiceRef)
	if err != nil {
		return err
	}
	p.say(LabelNote, "the revision stays %s; its image tags and secrets are fetched again", service.TaskDefinition.Short())
	if len(service.Deployments) > 1 {
		p.say(LabelWarning, "a deployment is already under way, and this one takes its place")
	}
	return nil
}

func (s redeploy) effect(ctx context.Context, r *reader) (sighting, error) {
	service, err := r.service(ctx, s.ServiceRef)
	if err != nil {
		return sighting{}, err
	}
	if primaryOf(service).ID != s.Replaces {
		return deployed(ctx, r, service)
	}
	if i := slices.IndexFunc(service.Deployments, func(d model.Deployment) bool {
		return d.Rollout == model.RolloutFailed && d.CreatedAt.After(primaryOf(service).CreatedAt)
	}); i >= 0 {
		return deploymentFailed(service, service.Deployments[i]), nil
	}
	return sighting{text: s.String() + " is on its old deployment", unmoved: true}, nil
}

type abortRelease model.AbortRelease

func (s abortRelease) change() Change {
	return Change{Subject: s.String(), Setting: "deployment of " + s.From.Short(), Before: "in progress", After: "stopped and rolled back"}
}

func (s abortRelease) command() []string {
	return []string{"ecs", "stop-service-deployment", "--service-deployment-arn", string(s.Release), "--stop-type", "ROLLBACK"}
}

func (s abortRelease) read(ctx context.Context, r *reader) (*model.Service, model.Release, error) {
	service, err := r.service(ctx, s.ServiceRef)
	if err != nil {
		return nil, model.Release{}, err
	}
	releases, err := r.releases(ctx, service)
	if i := slices.IndexFunc(releases, func(r model.Release) bool { return r.ID == s.Release }); i >= 0 {
		return service, releases[i], err
	}
	return service, model.Release{}, err
}

func (s abortRelease) probe(ctx context.Context, r *reader) (reading, error) {
	_, release, err := s.read(ctx, r)
	status := release.Status
	return locate(status == model.ReleaseInProgress || status == model.ReleasePending, strings.HasPrefix(string(status), "ROLLBACK"), string(status)), err
}

func (s abortRelease) assess(ctx context.Context, p *planner) error {
	service, err := p.concernService(ctx, s.ServiceRef)
	if err != nil {
		return err
	}
	p.concern(service.ID, model.PartReleases)
	p.say(LabelCapacity, "%s; the old deployment's tasks stay", p.capacityOf(ctx, service))
	p.say(LabelReversal, "the next deployment from your pipeline")
	p.codeReverts(service.ID, service.Tags)
	return nil
}

func (s abortRelease) effect(ctx context.Context, r *reader) (sighting, error) {
	service, release, err := s.read(ctx, r)
	if err != nil {
		return sighting{}, err
	}
	switch release.Status {
	case model.ReleaseRolledBack:
		return serving(ctx, r, service)
	case model.ReleaseRollbackFailed, model.ReleaseStopped, model.ReleaseSuccessful:
		return sighting{text: fmt.Sprintf("the deployment to %s ended as %s: %s", s, release.Status, release.Reason), hopeless: true}, nil
	}
	return sighting{text: s.String() + ": rolling back"}, nil
}
