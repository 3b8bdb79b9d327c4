package diagnose

import (
	"slices"

	"github.com/ecsmap/ecsmap/model"
)

// Rule ids are part of the product's interface.
const (
	taskNotRegistered        model.RuleID = "task-not-registered"
	targetStale              model.RuleID = "target-stale"
	targetForeign            model.RuleID = "target-foreign"
	targetUnhealthy          model.RuleID = "target-unhealthy"
	targetGroupMissing       model.RuleID = "target-group-missing"
	vpcMismatch              model.RuleID = "vpc-mismatch"
	targetTypeMismatch       model.RuleID = "target-type-mismatch"
	containerMappingMissing  model.RuleID = "container-mapping-missing"
	targetIDInvalid          model.RuleID = "target-id-invalid"
	zoneNotEnabled           model.RuleID = "zone-not-enabled"
	zoneDegraded             model.RuleID = "zone-degraded"
	errorsWithHealthyTargets model.RuleID = "errors-with-healthy-targets"

	targetGroupUnrouted model.RuleID = "target-group-unrouted"
	routeToEmptyGroup   model.RuleID = "route-to-empty-group"
	ruleShadowed        model.RuleID = "rule-shadowed"
	listenerBlocked     model.RuleID = "listener-blocked"
	certificateExpiring model.RuleID = "certificate-expiring"

	healthCheckCode      model.RuleID = "health-check-code"
	healthCheckPort      model.RuleID = "health-check-port"
	healthCheckRefused   model.RuleID = "health-check-refused"
	gracePeriodShort     model.RuleID = "grace-period-short"
	containerHealthCheck model.RuleID = "container-health-check"
	sgIngressBlocks      model.RuleID = "sg-ingress-blocks"
	sgEgressBlocks       model.RuleID = "sg-egress-blocks"
	naclBlocks           model.RuleID = "nacl-blocks"
	noOutboundPath       model.RuleID = "no-outbound-path"
	subnetFull           model.RuleID = "subnet-full"

	launchTypeMismatch model.RuleID = "launch-type-mismatch"
	noCapacity         model.RuleID = "no-capacity"
	imagePull          model.RuleID = "image-pull"
	imagePlatform      model.RuleID = "image-platform"
	taskPermissions    model.RuleID = "task-permissions"
	roleTrust          model.RuleID = "role-trust"
	volumeMount        model.RuleID = "volume-mount"
	outOfMemory        model.RuleID = "out-of-memory"
	crashLoop          model.RuleID = "crash-loop"
	belowDesired       model.RuleID = "below-desired"
	otherFailure       model.RuleID = "other-failure"

	deploymentDeadlock   model.RuleID = "deployment-deadlock"
	deploymentStalled    model.RuleID = "deployment-stalled"
	deploymentRolledBack model.RuleID = "deployment-rolled-back"
	scalingConflict      model.RuleID = "scaling-conflict"
	scaledToZero         model.RuleID = "scaled-to-zero"
	savedScaleLost       model.RuleID = "saved-scale-lost"
	familyShared         model.RuleID = "family-shared"
)

// Sets of causes that several rules share.
var (
	blockedPaths = []model.RuleID{sgIngressBlocks, sgEgressBlocks, naclBlocks}
	miswirings   = []model.RuleID{targetGroupMissing, targetTypeMismatch, containerMappingMissing, vpcMismatch}
	failedStarts = []model.RuleID{
		imagePull, imagePlatform, taskPermissions, roleTrust, volumeMount, noCapacity, launchTypeMismatch, noOutboundPath, subnetFull,
	}
	deaths = []model.RuleID{crashLoop, outOfMemory, containerHealthCheck}
	// lostTasks is every reason for a service to have fewer working tasks than it should.
	lostTasks = slices.Concat(failedStarts, deaths, []model.RuleID{targetUnhealthy, gracePeriodShort}, miswirings)
)
