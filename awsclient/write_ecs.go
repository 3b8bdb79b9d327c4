package awsclient

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/ecs"
	"github.com/aws/aws-sdk-go-v2/service/ecs/types"

	"github.com/ecsmap/ecsmap/model"
)

var (
	opUpdateService         = writing(ecsService, "UpdateService")
	opStopServiceDeployment = writing(ecsService, "StopServiceDeployment")
	opStopTask              = writing(ecsService, "StopTask")
	opTagResource           = writing(ecsService, "TagResource")
	opUntagResource         = writing(ecsService, "UntagResource")
)

// updateService sends only the fields that are set. Lists must stay nil: an empty one clears.
func (c *Client) updateService(ctx context.Context, ref model.ServiceRef, input ecs.UpdateServiceInput) error {
	input.Cluster, input.Service = given(ref.Cluster), given(ref.Service)
	return write(ctx, c, opUpdateService, c.ecs().UpdateService, &input)
}

func (c *Client) setCount(ctx context.Context, op model.SetCount) error {
	return c.updateService(ctx, op.ServiceRef, ecs.UpdateServiceInput{DesiredCount: new(int32(op.To))})
}

func (c *Client) setGrace(ctx context.Context, op model.SetGrace) error {
	return c.updateService(ctx, op.ServiceRef, ecs.UpdateServiceInput{HealthCheckGracePeriodSeconds: new(int32(op.To))})
}

func (c *Client) setRevision(ctx context.Context, op model.SetRevision) error {
	return c.updateService(ctx, op.ServiceRef, ecs.UpdateServiceInput{TaskDefinition: new(string(op.To))})
}

func (c *Client) redeploy(ctx context.Context, op model.Redeploy) error {
	return c.updateService(ctx, op.ServiceRef, ecs.UpdateServiceInput{ForceNewDeployment: true})
}

func (c *Client) setAttachments(ctx context.Context, op model.SetAttachments) error {
	balancers := []types.LoadBalancer{} // here an empty list is meant
	for _, attachment := range op.To {
		balancer := types.LoadBalancer{
			TargetGroupArn: given(attachment.Group), LoadBalancerName: given(attachment.ClassicBalancer),
			ContainerName: given(attachment.Container), ContainerPort: new(int32(attachment.Port)),
		}
		if attachment.AlternateGroup+attachment.ProductionRoute+attachment.TestRoute+attachment.Role != "" {
			balancer.AdvancedConfiguration = &types.AdvancedConfiguration{
				AlternateTargetGroupArn: given(attachment.AlternateGroup), ProductionListenerRule: given(attachment.ProductionRoute),
				TestListenerRule: given(attachment.TestRoute), RoleArn: given(attachment.Role),
			}
		}
		balancers = append(balancers, balancer)
	}
	return c.updateService(ctx, op.ServiceRef, ecs.UpdateServiceInput{LoadBalancers: balancers})
}

func (c *Client) abortRelease(ctx context.Context, op model.AbortRelease) error {
	return write(ctx, c, opStopServiceDeployment, c.ecs().StopServiceDeployment,
		&ecs.StopServiceDeploymentInput{ServiceDeploymentArn: given(op.Release), StopType: types.StopServiceDeploymentStopTypeRollback})
}

func (c *Client) stopTask(ctx context.Context, op model.StopTask) error {
	return write(ctx, c, opStopTask, c.ecs().StopTask,
		&ecs.StopTaskInput{Cluster: given(op.Cluster), Task: given(op.Task), Reason: new("Task stopped by user, through ecsmap")})
}

func (c *Client) setTag(ctx context.Context, op model.SetTag) error {
	if op.To == "" {
		return write(ctx, c, opUntagResource, c.ecs().UntagResource, &ecs.UntagResourceInput{ResourceArn: given(op.Service), TagKeys: []string{op.Key}})
	}
	return write(ctx, c, opTagResource, c.ecs().TagResource,
		&ecs.TagResourceInput{ResourceArn: given(op.Service), Tags: []types.Tag{{Key: &op.Key, Value: &op.To}}})
}

// Task reads one task by ARN or id.
func (c *Client) Task(ctx context.Context, cluster, id model.ID) (*model.Task, error) {
	output, err := call(ctx, c, opDescribeTasks, c.ecs().DescribeTasks, &ecs.DescribeTasksInput{Cluster: given(cluster), Tasks: []string{string(id)}})
	if err == nil {
		err = unexplained(opDescribeTasks, output.Failures)
	}
	if err != nil {
		return nil, err
	}
	if len(output.Tasks) == 0 {
		return nil, &Error{Kind: KindNotFound, Action: opDescribeTasks.action(), Message: "there is no task " + model.Clean(id.Short()+" in cluster "+cluster.Short())}
	}
	return taskOf(output.Tasks[0]), nil
}
