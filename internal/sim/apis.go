package sim

import "github.com/ecsmap/ecsmap/internal/sim/wire"

// apis lists everything that is modelled, by IAM prefix.
var apis = map[string]api{
	"ecs": {protocol: wire.CamelJSON, operations: map[string]handler{
		"ListClusters":               op((*Cloud).listClusters),
		"DescribeClusters":           op((*Cloud).describeClusters),
		"ListContainerInstances":     op((*Cloud).listContainerInstances),
		"DescribeContainerInstances": op((*Cloud).describeContainerInstances),
		"ListServices":               op((*Cloud).listServices),
		"DescribeServices":           op((*Cloud).describeServices),
		"ListTasks":                  op((*Cloud).listTasks),
		"DescribeTasks":              op((*Cloud).describeTasks),
		"ListTaskDefinitions":        op((*Cloud).listTaskDefinitions),
		"DescribeTaskDefinition":     op((*Cloud).describeTaskDefinition),
		"RegisterTaskDefinition":     opWithRequest((*Cloud).registerTaskDefinition),
		"ListServiceDeployments":     op((*Cloud).listServiceDeployments),
		"DescribeServiceDeployments": op((*Cloud).describeServiceDeployments),
		"DescribeServiceRevisions":   op((*Cloud).describeServiceRevisions),
		"StopServiceDeployment":      op((*Cloud).stopServiceDeployment),
		"UpdateService":              op((*Cloud).updateService),
		"StopTask":                   op((*Cloud).stopTask),
		"ExecuteCommand":             op((*Cloud).executeCommand),
		"TagResource":                op((*Cloud).tagResource),
		"UntagResource":              op((*Cloud).untagResource),
		"ListTagsForResource":        op((*Cloud).listTagsForResource),
	}},
	"elasticloadbalancing": {protocol: wire.Query, operations: map[string]handler{
		"DescribeLoadBalancers":          op((*Cloud).describeLoadBalancers),
		"DescribeLoadBalancerAttributes": op((*Cloud).describeLoadBalancerAttributes),
		"DescribeListeners":              op((*Cloud).describeListeners),
		"DescribeListenerCertificates":   op((*Cloud).describeListenerCertificates),
		"DescribeRules":                  op((*Cloud).describeRules),
		"DescribeTargetGroups":           op((*Cloud).describeTargetGroups),
		"DescribeTargetGroupAttributes":  op((*Cloud).describeTargetGroupAttributes),
		"DescribeTargetHealth":           op((*Cloud).describeTargetHealth),
		"RegisterTargets":                op((*Cloud).registerTargets),
		"DeregisterTargets":              op((*Cloud).deregisterTargets),
		"ModifyRule":                     op((*Cloud).modifyRule),
		"ModifyListener":                 op((*Cloud).modifyListener),
		"ModifyTargetGroup":              op((*Cloud).modifyTargetGroup),
	}},
	"ec2": {protocol: wire.EC2Query, operations: map[string]handler{
		"DescribeVpcs":           op((*Cloud).describeVPCs),
		"DescribeSubnets":        op((*Cloud).describeSubnets),
		"DescribeSecurityGroups": op((*Cloud).describeSecurityGroups),
		"DescribeNetworkAcls":    op((*Cloud).describeNetworkACLs),
		"DescribeRouteTables":    op((*Cloud).describeRouteTables),
		"DescribeNatGateways":    op((*Cloud).describeNATGateways),
		"DescribeVpcEndpoints":   op((*Cloud).describeVPCEndpoints),
		"DescribeInstances":      op((*Cloud).describeInstances),

		"AuthorizeSecurityGroupIngress": editRules(inbound, authorize),
		"AuthorizeSecurityGroupEgress":  editRules(outbound, authorize),
		"RevokeSecurityGroupIngress":    editRules(inbound, revoke),
		"RevokeSecurityGroupEgress":     editRules(outbound, revoke),
	}},
	"application-autoscaling": {protocol: wire.PascalJSON, operations: map[string]handler{
		"DescribeScalableTargets":   op((*Cloud).describeScalableTargets),
		"RegisterScalableTarget":    op((*Cloud).registerScalableTarget),
		"DescribeScalingActivities": op((*Cloud).describeScalingActivities),
	}},
	"acm": {protocol: wire.PascalJSON, operations: map[string]handler{
		"DescribeCertificate": op((*Cloud).describeCertificate),
	}},
	"iam": {protocol: wire.Query, global: true, operations: map[string]handler{
		"GetRole": op((*Cloud).getRole),
	}},
	"sts": {protocol: wire.Query, global: true, signsIn: true, operations: map[string]handler{
		"GetCallerIdentity": opWithRequest((*Cloud).getCallerIdentity),
		"AssumeRole":        opWithRequest((*Cloud).assumeRole),
	}},
	"sso": {protocol: wire.RestJSON, global: true, signsIn: true, operations: map[string]handler{
		"GetRoleCredentials": opWithRequest((*Cloud).getRoleCredentials),
	}},
	"sso-oauth": {protocol: wire.RestJSON, global: true, signsIn: true, operations: map[string]handler{
		"RegisterClient":           op((*Cloud).registerClient),
		"StartDeviceAuthorization": op((*Cloud).startDeviceAuthorization),
		"CreateToken":              op((*Cloud).createToken),
	}},
	"logs": {protocol: wire.CamelJSON, operations: map[string]handler{
		"GetLogEvents":    op((*Cloud).getLogEvents),
		"FilterLogEvents": op((*Cloud).filterLogEvents),
	}},
	"cloudwatch": {protocol: wire.CBOR, operations: map[string]handler{
		"GetMetricData": op((*Cloud).getMetricData),
	}},
}
