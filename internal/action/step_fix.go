package action

import (
	"context"
	"fmt"
	"strconv"

	"github.com/ecsmap/ecsmap/model"
)

// settled is the effect of a write that has none beyond its value.
func settled(ctx context.Context, r *reader, s step) (sighting, error) {
	reading, err := s.probe(ctx, r)
	change := s.change()
	return sighting{text: fmt.Sprintf("%s %s: %s", change.Subject, change.Setting, reading.now), done: reading.position == after}, err
}

type setGrace model.SetGrace

func (s setGrace) inverse() model.Operation {
	s.From, s.To = s.To, s.From
	return model.SetGrace(s)
}

func seconds(n int) string { return strconv.Itoa(n) + " s" }

func (s setGrace) change() Change {
	return Change{Subject: s.String(), Setting: "grace period", Before: seconds(s.From), After: seconds(s.To)}
}

func (s setGrace) command() []string {
	return updateService(s.ServiceRef, "--health-check-grace-period-seconds", strconv.Itoa(s.To))
}

func (s setGrace) probe(ctx context.Context, r *reader) (reading, error) {
	service, err := r.service(ctx, s.ServiceRef)
	if err != nil {
		return reading{}, err
	}
	return locate(service.GraceSeconds == s.From, service.GraceSeconds == s.To, seconds(service.GraceSeconds)), nil
}

func (s setGrace) assess(ctx context.Context, p *planner) error {
	service, err := p.concernService(ctx, s.ServiceRef)
	if err == nil {
		p.say(LabelCapacity, "%s; no task is replaced", p.capacityOf(ctx, service))
		p.codeReverts(service.ID, service.Tags)
	}
	return err
}

func (s setGrace) effect(ctx context.Context, r *reader) (sighting, error) {
	service, err := r.service(ctx, s.ServiceRef)
	if err != nil || s.To < s.From || service.GraceSeconds != s.To {
		return settled(ctx, r, s)
	}
	return serving(ctx, r, service)
}

type setHealthCheck model.SetHealthCheck

func (s setHealthCheck) inverse() model.Operation {
	s.From, s.To = s.To, s.From
	return model.SetHealthCheck(s)
}

func checkPort(check model.HealthCheck) string {
	if check.Port == 0 {
		return "traffic-port"
	}
	return strconv.Itoa(check.Port)
}

func describeCheck(check model.HealthCheck) string {
	if check.Path == "" {
		return fmt.Sprintf("%s on %s", check.Protocol, checkPort(check))
	}
	return fmt.Sprintf("%s on %s expecting %s", check.Path, checkPort(check), check.Matcher)
}

func (s setHealthCheck) change() Change {
	return Change{Subject: s.Group.Short(), Setting: "health check", Before: describeCheck(s.From), After: describeCheck(s.To)}
}

func (s setHealthCheck) command() []string {
	words := []string{"elbv2", "modify-target-group", "--target-group-arn", string(s.Group)}
	if s.To.Path != s.From.Path {
		words = append(words, "--health-check-path", s.To.Path)
	}
	if s.To.Port != s.From.Port {
		words = append(words, "--health-check-port", checkPort(s.To))
	}
	if key := "HttpCode"; s.To.Matcher != s.From.Matcher {
		if s.To.GRPC {
			key = "GrpcCode"
		}
		words = append(words, "--matcher", fmt.Sprintf("{%q:%q}", key, s.To.Matcher))
	}
	return words
}

func (s setHealthCheck) probe(ctx context.Context, r *reader) (reading, error) {
	group, err := r.group(ctx, s.Group)
	if err != nil {
		return reading{}, err
	}
	now := describeCheck(group.Check)
	return locate(now == describeCheck(s.From), now == describeCheck(s.To), now), nil
}

func (s setHealthCheck) assess(ctx context.Context, p *planner) error {
	p.concern(s.Group, model.PartGroups, model.PartTargets)
	p.codeReverts(s.Group, nil)
	if p.Undoes != "" {
		p.say(LabelWarning, "if targets failed the old check, they will fail it again, and ECS will replace their tasks")
		_, err := p.concernGroup(ctx, s.Group)
		return err
	}
	return p.expectRecovery(ctx, s.Group)
}

func (s setHealthCheck) effect(ctx context.Context, r *reader) (sighting, error) {
	return settled(ctx, r, s)
}
