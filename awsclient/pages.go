package awsclient

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"golang.org/x/sync/errgroup"
)

// eachPage reads a list to its end. token points at the input's paging field, and take consumes a
// page and returns the next token. Short and empty pages do not end a list; only a missing token does.
func eachPage[In, Out, Option any](
	ctx context.Context, c *Client, op operation,
	send func(context.Context, *In, ...Option) (*Out, error), input *In,
	token **string, take func(*Out) *string,
) error {
	seen := map[string]bool{}
	for {
		page, err := call(ctx, c, op, send, input)
		if err != nil {
			return err
		}
		next := aws.ToString(take(page))
		if next == "" {
			return nil
		}
		if seen[next] {
			return &Error{Kind: KindFailed, Action: op.action(), Message: op.action() + " returned the same page twice"}
		}
		seen[next] = true
		*token = &next
	}
}

// inBatches describes items in concurrent batches of at most size, and joins the results in order.
func inBatches[In, Out any](ctx context.Context, items []In, size int, describe func(context.Context, []In) ([]Out, error)) ([]Out, error) {
	batches := slices.Collect(slices.Chunk(items, size))
	results := make([][]Out, len(batches))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for i, batch := range batches {
		group.Go(func() (err error) {
			results[i], err = describe(ctx, batch)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return slices.Concat(results...), nil
}
