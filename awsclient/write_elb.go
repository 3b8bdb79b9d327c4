package awsclient

import (
	"context"
	"slices"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/ecsmap/ecsmap/model"
)

var (
	opRegisterTargets   = writing(elbService, "RegisterTargets")
	opDeregisterTargets = writing(elbService, "DeregisterTargets")
	opModifyTargetGroup = writing(elbService, "ModifyTargetGroup")
	opModifyRule        = writing(elbService, "ModifyRule")
	opModifyListener    = writing(elbService, "ModifyListener")
)

func (c *Client) registerTargets(ctx context.Context, op model.RegisterTargets) error {
	return write(ctx, c, opRegisterTargets, c.elb().RegisterTargets,
		&elb.RegisterTargetsInput{TargetGroupArn: given(op.Group), Targets: mapped(op.Targets, targetDescription)})
}

func (c *Client) deregisterTargets(ctx context.Context, op model.DeregisterTargets) error {
	return write(ctx, c, opDeregisterTargets, c.elb().DeregisterTargets,
		&elb.DeregisterTargetsInput{TargetGroupArn: given(op.Group), Targets: mapped(op.Targets, targetDescription)})
}

func targetDescription(target model.Registration) types.TargetDescription {
	description := types.TargetDescription{Id: given(target.ID), AvailabilityZone: given(target.Zone)}
	if target.Port != 0 {
		description.Port = new(int32(target.Port))
	}
	return description
}

// setHealthCheck sends only what differs.
func (c *Client) setHealthCheck(ctx context.Context, op model.SetHealthCheck) error {
	input := &elb.ModifyTargetGroupInput{TargetGroupArn: given(op.Group)}
	if op.To.Path != op.From.Path {
		input.HealthCheckPath = &op.To.Path
	}
	switch op.To.Port {
	case op.From.Port:
	case 0:
		input.HealthCheckPort = new("traffic-port")
	default:
		input.HealthCheckPort = new(strconv.Itoa(op.To.Port))
	}
	switch {
	case op.To.Matcher == op.From.Matcher:
	case op.To.GRPC:
		input.Matcher = &types.Matcher{GrpcCode: &op.To.Matcher}
	default:
		input.Matcher = &types.Matcher{HttpCode: &op.To.Matcher}
	}
	return write(ctx, c, opModifyTargetGroup, c.elb().ModifyTargetGroup, input)
}

// setWeights has to send all of a rule's actions, so it reads them first: authentication and
// stickiness must survive.
func (c *Client) setWeights(ctx context.Context, op model.SetWeights) error {
	var actions []types.Action
	input := &elb.DescribeRulesInput{ListenerArn: given(op.Listener), PageSize: aws.Int32(elbPage)}
	err := eachPage(ctx, c, opDescribeRules, c.elb().DescribeRules, input, &input.Marker, func(page *elb.DescribeRulesOutput) *string {
		for _, rule := range page.Rules {
			if idOf(rule.RuleArn) == op.Rule || op.Rule == "" && aws.ToBool(rule.IsDefault) {
				actions = rule.Actions
			}
		}
		return page.NextMarker
	})
	if err != nil {
		return err
	}
	now := actionOf(actions).Forwards // in no promised order
	if len(now) != len(op.From) || slices.ContainsFunc(now, func(f model.Forward) bool { return !slices.Contains(op.From, f) }) {
		return &Error{Kind: KindRejected, Action: opModifyRule.action(), Message: "the rule has just been changed by someone else"}
	}
	actions = reweighted(actions, op.To)
	if op.Rule == "" {
		return write(ctx, c, opModifyListener, c.elb().ModifyListener, &elb.ModifyListenerInput{ListenerArn: given(op.Listener), DefaultActions: actions})
	}
	return write(ctx, c, opModifyRule, c.elb().ModifyRule, &elb.ModifyRuleInput{RuleArn: given(op.Rule), Actions: actions})
}

func reweighted(actions []types.Action, forwards []model.Forward) []types.Action {
	for i := range actions {
		action := &actions[i]
		if oidc := action.AuthenticateOidcConfig; oidc != nil {
			oidc.ClientSecret, oidc.UseExistingClientSecret = nil, new(true)
		}
		if action.Type != types.ActionTypeEnumForward {
			continue
		}
		if action.ForwardConfig == nil {
			action.ForwardConfig = &types.ForwardActionConfig{}
		}
		action.TargetGroupArn = nil
		action.ForwardConfig.TargetGroups = mapped(forwards, func(forward model.Forward) types.TargetGroupTuple {
			return types.TargetGroupTuple{TargetGroupArn: given(forward.Group), Weight: new(int32(forward.Weight))}
		})
	}
	return actions
}
