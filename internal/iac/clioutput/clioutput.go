// Package clioutput reads the saved output of the AWS CLI's describe commands.
package clioutput

import (
	"cmp"
	"fmt"

	"github.com/ecsmap/ecsmap/internal/iac/build"
	"github.com/ecsmap/ecsmap/internal/iac/tree"
	"github.com/ecsmap/ecsmap/model"
)

// collection is a list in the CLI's output, and the field that identifies its members.
type collection struct {
	of build.Type
	id string
}

var collections = map[string]collection{
	"clusters":           {model.KindCluster, "clusterArn"},
	"services":           {model.KindService, "serviceArn"},
	"service":            {model.KindService, "serviceArn"},
	"tasks":              {model.KindTask, "taskArn"},
	"taskDefinition":     {model.KindTaskDefinition, "taskDefinitionArn"},
	"containerInstances": {build.Host, "containerInstanceArn"},
	"ScalableTargets":    {build.ScalableTarget, "ResourceId"},
	"Role":               {model.KindRole, "Arn"},
	"Roles":              {model.KindRole, "Arn"},
	"LoadBalancers":      {model.KindBalancer, "LoadBalancerArn"},
	"Listeners":          {model.KindListener, "ListenerArn"},
	"Rules":              {model.KindRule, "RuleArn"},
	"TargetGroups":       {model.KindTargetGroup, "TargetGroupArn"},
	"SecurityGroups":     {model.KindSecurityGroup, "GroupId"},
	"Vpcs":               {model.KindVPC, "VpcId"},
	"Subnets":            {model.KindSubnet, "SubnetId"},
	"RouteTables":        {model.KindRouteTable, "RouteTableId"},
	"NetworkAcls":        {model.KindACL, "NetworkAclId"},
	"NatGateways":        {model.KindNATGateway, "NatGatewayId"},
	"VpcEndpoints":       {model.KindEndpoint, "VpcEndpointId"},
	"Instances":          {model.KindInstance, "InstanceId"},
}

// Read lists the resources in one command's output, and reports whether it is output that ecsmap reads.
// The serial tells the documents of one run apart.
func Read(document *tree.Node, file string, serial int) (resources []build.Resource, recognised bool) {
	origin := model.Origin{File: file}
	for key, value := range document.Members() {
		switch known, ok := collections[key]; {
		case key == "TargetHealthDescriptions":
			id := model.ID(fmt.Sprint(key, serial))
			resources, recognised = append(resources, build.Resource{Type: build.TargetHealth, ID: id, Origin: origin, Properties: value}), true
		case key == "Reservations":
			for _, reservation := range value.Each() {
				instances, _ := Read(reservation, file, serial)
				resources = append(resources, instances...)
			}
			recognised = true
		case ok:
			found, identified := members(known, value, origin)
			resources, recognised = append(resources, found...), recognised || identified
		}
	}
	if !recognised {
		return queried(document, origin)
	}
	return resources, true
}

func members(known collection, list *tree.Node, origin model.Origin) (resources []build.Resource, identified bool) {
	for _, member := range list.Each() {
		id := member.Field(known.id).String()
		if id == "" {
			return nil, false
		}
		// A deleted service or cluster can still be described for a while.
		if gone := member.Field("status").Raw() == "INACTIVE"; !gone || known.of == model.KindTaskDefinition {
			resources = append(resources, build.Resource{Type: known.of, ID: model.ID(id), Origin: origin, Properties: member})
		}
	}
	return resources, true
}

// queried reads whole services or task definitions that --query has taken out of their wrapper.
func queried(document *tree.Node, origin model.Origin) ([]build.Resource, bool) {
	switch first := cmp.Or(document.At(0), document); {
	case first.Field("desiredCount") != nil && first.Field("deployments") != nil:
		return members(collections["services"], document, origin)
	case first.Field("containerDefinitions") != nil:
		return members(collections["taskDefinition"], document, origin)
	}
	return nil, false
}
