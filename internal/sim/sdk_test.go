package sim_test

import (
	"errors"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ecs"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/smithy-go"
	"github.com/google/go-cmp/cmp"

	"github.com/ecsmap/ecsmap/internal/sim"
)

// config reaches a cloud in process, and never retries.
func config(c *sim.Cloud) aws.Config {
	return aws.Config{
		Region: c.RegionName(), HTTPClient: c.HTTPClient(), BaseEndpoint: new("http://127.0.0.1:1"),
		Credentials: credentials.NewStaticCredentialsProvider(c.AccessKey(), "secret", ""),
		Retryer:     func() aws.Retryer { return aws.NopRetryer{} },
	}
}

func ecsOf(c *sim.Cloud) *ecs.Client { return ecs.NewFromConfig(config(c)) }
func elbOf(c *sim.Cloud) *elb.Client { return elb.NewFromConfig(config(c)) }
func ec2Of(c *sim.Cloud) *ec2.Client { return ec2.NewFromConfig(config(c)) }

// withWeb returns a frozen cloud with the one sound service shop/web.
func withWeb() (*sim.Cloud, *sim.Service) {
	c := sim.New().Freeze()
	return c, c.AddService(sim.ServiceSpec{Name: "web"})
}

// must fails the test, by a panic that shows the line, on an error.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// code returns the AWS error code of a call, or "" if it succeeded.
func code[T any](_ T, err error) string {
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		return refusal.ErrorCode()
	}
	if err != nil {
		return err.Error()
	}
	return ""
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func each[T, U any](items []T, f func(T) U) []U {
	var out []U
	for _, item := range items {
		out = append(out, f(item))
	}
	return out
}

// states returns each target's reason, or its state where it has none.
func states(g *sim.Group) []string {
	return each(g.Targets(), func(t sim.TargetStatus) string {
		if t.Reason != "" {
			return t.Reason
		}
		return t.State
	})
}
