package awsclient

import (
	"context"

	scaling "github.com/aws/aws-sdk-go-v2/service/applicationautoscaling"
	"github.com/aws/aws-sdk-go-v2/service/applicationautoscaling/types"

	"github.com/ecsmap/ecsmap/model"
)

var opRegisterScalableTarget = writing(scalingService, "RegisterScalableTarget")

func (c *Client) setScaling(ctx context.Context, op model.SetScaling) error {
	return write(ctx, c, opRegisterScalableTarget, c.scaling().RegisterScalableTarget, &scaling.RegisterScalableTargetInput{
		ServiceNamespace:  types.ServiceNamespaceEcs,
		ScalableDimension: types.ScalableDimensionECSServiceDesiredCount,
		ResourceId:        new("service/" + op.String()),
		MinCapacity:       new(int32(op.To.Min)),
		MaxCapacity:       new(int32(op.To.Max)),
		SuspendedState: &types.SuspendedState{
			DynamicScalingInSuspended:  &op.To.SuspendedIn,
			DynamicScalingOutSuspended: &op.To.SuspendedOut,
			ScheduledScalingSuspended:  &op.To.SuspendedScheduled,
		},
	})
}
