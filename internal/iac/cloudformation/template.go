// Package cloudformation reads CloudFormation templates, evaluating as much as is settled before a deployment.
package cloudformation

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ecsmap/ecsmap/internal/iac/build"
	"github.com/ecsmap/ecsmap/internal/iac/tree"
	"github.com/ecsmap/ecsmap/model"
)

// Template is a parsed template.
type Template struct {
	Document *tree.Node
	File     string
	// Prefix keeps its logical ids apart from those of other templates.
	Prefix string
}

// Recognise reports whether a document is a template.
func Recognise(document *tree.Node) bool {
	return document.Field("Resources").Is(tree.Map) || document.Field("AWSTemplateFormatVersion") != nil
}

var types = map[string]build.Type{
	"AWS::ECS::Cluster":                                model.KindCluster,
	"AWS::ECS::ClusterCapacityProviderAssociations":    build.ClusterProviders,
	"AWS::ECS::Service":                                model.KindService,
	"AWS::ECS::TaskDefinition":                         model.KindTaskDefinition,
	"AWS::ApplicationAutoScaling::ScalableTarget":      build.ScalableTarget,
	"AWS::IAM::Role":                                   model.KindRole,
	"AWS::ElasticLoadBalancingV2::LoadBalancer":        model.KindBalancer,
	"AWS::ElasticLoadBalancingV2::Listener":            model.KindListener,
	"AWS::ElasticLoadBalancingV2::ListenerRule":        model.KindRule,
	"AWS::ElasticLoadBalancingV2::ListenerCertificate": build.ListenerCertificate,
	"AWS::ElasticLoadBalancingV2::TargetGroup":         model.KindTargetGroup,
	"AWS::EC2::SecurityGroup":                          model.KindSecurityGroup,
	"AWS::EC2::SecurityGroupIngress":                   build.IngressRule,
	"AWS::EC2::SecurityGroupEgress":                    build.EgressRule,
	"AWS::EC2::VPC":                                    model.KindVPC,
	"AWS::EC2::Subnet":                                 model.KindSubnet,
	"AWS::EC2::InternetGateway":                        build.InternetGateway,
	"AWS::EC2::NatGateway":                             model.KindNATGateway,
	"AWS::EC2::RouteTable":                             model.KindRouteTable,
	"AWS::EC2::Route":                                  build.Route,
	"AWS::EC2::SubnetRouteTableAssociation":            build.RouteAssociation,
	"AWS::EC2::NetworkAcl":                             model.KindACL,
	"AWS::EC2::NetworkAclEntry":                        build.ACLEntry,
	"AWS::EC2::SubnetNetworkAclAssociation":            build.ACLAssociation,
	"AWS::EC2::VPCEndpoint":                            model.KindEndpoint,
	"AWS::EC2::Instance":                               model.KindInstance,
	"AWS::AutoScaling::AutoScalingGroup":               build.Fleet,
	"AWS::EC2::SpotFleet":                              build.Fleet,
	"AWS::EC2::EC2Fleet":                               build.Fleet,
	"AWS::Lambda::Function":                            model.KindFunction,
	"AWS::Lambda::Alias":                               model.KindFunction,
	"AWS::Serverless::Function":                        model.KindFunction,
}

// Read evaluates templates together, so that one's exports settle another's imports.
// The parameters apply to every template that declares them, and may set pseudo parameters such as AWS::Region.
func Read(templates []Template, parameters map[string]string) ([]build.Resource, error) {
	shared := &deployment{given: parameters, exports: map[string]export{}, joinedFrom: map[[2]string][]*tree.Node{}}
	var stacks []*stack
	for _, template := range templates {
		stacks = append(stacks, newStack(template, shared))
	}
	if err := checkParameters(stacks, parameters); err != nil {
		return nil, err
	}
	for _, s := range stacks {
		s.publishExports()
	}
	var resources []build.Resource
	for _, s := range stacks {
		resources = append(resources, s.read()...)
		if shared.err != nil {
			return nil, shared.err
		}
	}
	return resources, nil
}

func checkParameters(stacks []*stack, given map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		used := strings.HasPrefix(name, "AWS::")
		var others []string
		for _, s := range stacks {
			used = used || s.parameters[name] != nil
			others = slices.AppendSeq(others, maps.Keys(s.parameters))
			if _, err := strconv.ParseFloat(given[name], 64); err != nil && s.parameters[name].Field("Type").Raw() == "Number" {
				return fmt.Errorf("%s: --parameter %s must be a number", s.File, model.Clean(name))
			}
			allowed := s.parameters[name].Field("AllowedValues").Strings()
			if len(allowed) > 0 && !isList(s.parameters[name]) && !s.parameters[name].Field("NoEcho").True() && !slices.Contains(allowed, given[name]) {
				return fmt.Errorf("%s: --parameter %s must be one of %s", s.File, model.Clean(name), strings.Join(allowed, ", "))
			}
		}
		if slices.Sort(others); !used && len(others) == 0 {
			return fmt.Errorf("--parameter %s: the template has no parameters", model.Clean(name))
		} else if !used {
			return fmt.Errorf("--parameter %s: no template has it; there are %s", model.Clean(name), model.Clean(strings.Join(slices.Compact(others), ", ")))
		}
	}
	return nil
}

func (s *stack) publishExports() {
	for _, output := range s.Document.Field("Outputs").Members() {
		name := s.evaluate(output.Field("Export").Field("Name"))
		if created, settled := s.created(output); name.Raw() != "" && created && settled {
			s.exports[name.Text] = export{s, output.Field("Value")}
		}
	}
}

func (s *stack) read() []build.Resource {
	var resources []build.Resource
	for name, declaration := range s.Document.Field("Resources").Members() {
		origin := model.Origin{File: s.File, Line: int(declaration.Line), Address: model.Clean(name)}
		if strings.HasPrefix(name, "Fn::") {
			// A loop or an included file may declare any rule or route.
			for _, kind := range []build.Type{build.IngressRule, build.EgressRule, build.Route, build.ACLEntry} {
				resources = append(resources, build.Resource{Type: kind, ID: s.id(name + string(kind)), Origin: origin, Properties: tree.NewUnknown(name)})
			}
			continue
		}
		kind := types[declaration.Field("Type").Raw()]
		if kind == "" {
			continue
		}
		if created, settled := s.created(declaration); created || !settled {
			resources = append(resources, build.Resource{
				Type:        kind,
				ID:          s.id(name),
				Origin:      origin,
				Properties:  s.evaluate(declaration.Field("Properties")),
				Conditional: !settled,
			})
		}
	}
	return resources
}

func (s *stack) created(declaration *tree.Node) (created, settled bool) {
	name := declaration.Field("Condition")
	if name == nil {
		return true, true
	}
	verdict := s.condition(name.Raw())
	return verdict.True(), verdict.Is(tree.Scalar)
}
