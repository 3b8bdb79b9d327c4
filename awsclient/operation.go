package awsclient

import (
	"slices"
	"strings"
)

// service is an AWS service, by its prefix in IAM.
type service string

const (
	ecsService     service = "ecs"
	elbService     service = "elasticloadbalancing"
	ec2Service     service = "ec2"
	scalingService service = "application-autoscaling"
	acmService     service = "acm"
	iamService     service = "iam"
	stsService     service = "sts"
	logsService    service = "logs"
	metricsService service = "cloudwatch"
)

// operation is an AWS API operation that ecsmap calls.
type operation struct {
	service service
	name    string
	writes  bool
	// essential marks the reads of the topology proper, which are worth a long wait.
	essential bool
}

// operations is every declared operation, from which the IAM policy is made.
var operations []operation

func declare(op operation) operation {
	operations = append(operations, op)
	return op
}

// reading declares an optional read, which gives up soon.
func reading(service service, name string) operation {
	return declare(operation{service: service, name: name})
}

func readingTopology(service service, name string) operation {
	return declare(operation{service: service, name: name, essential: true})
}

// writing declares an operation that a read-only client refuses.
func writing(service service, name string) operation {
	return declare(operation{service: service, name: name, writes: true})
}

func (op operation) action() string { return string(op.service) + ":" + op.name }

// bucket is the rate limit that the operation counts against.
func (op operation) bucket() bucket {
	switch op.service {
	case elbService:
		return elbBucket
	case ec2Service:
		return ec2Bucket
	case ecsService:
		return op.ecsBucket()
	case scalingService:
		return scalingBucket
	}
	return otherBucket
}

func (op operation) ecsBucket() bucket {
	switch {
	case op.writes:
		return ecsWriteBucket
	case strings.HasSuffix(op.name, "Clusters"):
		return clusterBucket
	case strings.HasSuffix(op.name, "Services"):
		return serviceBucket
	case strings.HasSuffix(op.name, "Tasks"), strings.HasSuffix(op.name, "ContainerInstances"):
		return taskBucket
	case strings.Contains(op.name, "TaskDefinition"):
		return definitionBucket
	}
	return deploymentBucket
}

// IAMActions lists, in order, the IAM actions of the reads that a client makes, and of its writes.
func IAMActions() (reads, writes []string) {
	for _, op := range operations {
		switch {
		case op.service == stsService: // needs no permission
		case op.writes:
			writes = append(writes, op.action())
		default:
			reads = append(reads, op.action())
		}
	}
	slices.Sort(reads)
	slices.Sort(writes)
	return slices.Compact(reads), slices.Compact(writes)
}
