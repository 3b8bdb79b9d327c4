package action

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/ecsmap/ecsmap/model"
)

type setAttachments model.SetAttachments

func (s setAttachments) inverse() model.Operation {
	s.From, s.To = s.To, s.From
	return model.SetAttachments(s)
}

func describeAttachments(attachments []model.Attachment) string {
	var names []string
	for _, a := range attachments {
		names = append(names, fmt.Sprintf("%s%s (%s:%d)", a.Group.Short(), a.ClassicBalancer, a.Container, a.Port))
	}
	if len(names) == 0 {
		return "none"
	}
	return strings.Join(names, ", ")
}

func (s setAttachments) change() Change {
	return Change{Subject: s.String(), Setting: "target groups", Before: describeAttachments(s.From), After: describeAttachments(s.To)}
}

func (s setAttachments) command() []string {
	type balancer struct {
		Group     model.ID `json:"targetGroupArn,omitzero"`
		Classic   string   `json:"loadBalancerName,omitzero"`
		Container string   `json:"containerName"`
		Port      int      `json:"containerPort"`
	}
	balancers := []balancer{}
	for _, a := range s.To {
		balancers = append(balancers, balancer{a.Group, a.ClassicBalancer, a.Container, a.Port})
	}
	list, _ := json.Marshal(balancers) // strings and numbers always marshal
	return updateService(s.ServiceRef, "--load-balancers", string(list))
}

func (s setAttachments) probe(ctx context.Context, r *reader) (reading, error) {
	service, err := r.service(ctx, s.ServiceRef)
	if err != nil {
		return reading{}, err
	}
	return locate(sameSet(service.Attachments, s.From), sameSet(service.Attachments, s.To), describeAttachments(service.Attachments)), nil
}

func sameSet[T comparable](a, b []T) bool {
	return len(a) == len(b) && !slices.ContainsFunc(a, func(item T) bool { return !slices.Contains(b, item) })
}

func (s setAttachments) assess(ctx context.Context, p *planner) error {
	service, err := p.assessDeployment(ctx, s.ServiceRef)
	if err != nil {
		return err
	}
	p.say(LabelNote, "this starts a deployment, which replaces every task")
	for _, attachment := range slices.Concat(s.From, s.To) {
		if attachment.Group != "" {
			p.concern(attachment.Group, model.PartTargets)
		}
		if !slices.Contains(s.To, attachment) {
			p.say(LabelWarning, "%s loses every task of %s", attachment.Group.Short(), s)
			p.requireTyping(service.Name)
		}
	}
	p.codeReverts(service.ID, service.Tags)
	return nil
}

func (s setAttachments) effect(ctx context.Context, r *reader) (sighting, error) {
	service, err := r.service(ctx, s.ServiceRef)
	if err != nil {
		return sighting{}, err
	}
	if !sameSet(service.Attachments, s.To) {
		return sighting{text: fmt.Sprintf("%s has target groups %s", s, describeAttachments(service.Attachments))}, nil
	}
	return deployed(ctx, r, service)
}
