package awsclient

import (
	"context"
	"math/rand/v2"
	"time"
)

// patience bounds how long a call is tried. Time spent queueing for the rate limit does not count.
type patience struct {
	attempt, writeAttempt        time.Duration
	essential, optional          time.Duration
	firstBackoff, longestBackoff time.Duration
}

var usualPatience = patience{
	attempt: 8 * time.Second, writeAttempt: 20 * time.Second,
	essential: 20 * time.Second, optional: 4 * time.Second,
	firstBackoff: 50 * time.Millisecond, longestBackoff: 2 * time.Second,
}

const (
	optionalAttempts = 4
	// Throttling says nothing against the request, so it is borne several times longer.
	throttlePatienceFactor = 4
)

// call is the one way to an SDK operation: it refuses writes when read-only, signs in, waits its
// turn, and repeats what is safe to repeat. Its error is an *Error, or the context's.
func call[In, Out, Option any](
	ctx context.Context, c *Client, op operation,
	send func(context.Context, *In, ...Option) (*Out, error), input *In,
) (*Out, error) {
	if op.writes {
		if err := c.permitWrite(ctx, op); err != nil {
			return nil, err
		}
	}
	var output *Out
	err := c.persist(ctx, op, func(ctx context.Context) (err error) {
		output, err = send(ctx, input)
		return err
	})
	return output, err
}

// effort is what has been spent on a call so far.
type effort struct {
	attempts, failures, refusals int
	spent                        time.Duration
	lastSent                     time.Time
}

func (c *Client) persist(ctx context.Context, op operation, send func(context.Context) error) error {
	var effort effort
	for {
		if err := c.takeTurn(ctx, op); err != nil {
			return err
		}
		began := time.Now()
		failure := c.attempt(ctx, op, send)
		if failure == nil {
			return nil
		}
		if op.writes && failure.Kind == KindFailed {
			failure.Kind = KindOutcomeUnknown
			failure.Message += ", so it may or may not have been applied"
			return failure
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		pause := c.backoff(effort.attempts)
		effort.attempts++
		effort.lastSent = began
		effort.spent += time.Since(began) + pause
		if !c.worthRepeating(op, failure, &effort) {
			return failure
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (c *Client) takeTurn(ctx context.Context, op operation) error {
	err := c.signIn(ctx)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		return err
	}
	priority := priorityOf(ctx)
	if op.writes {
		priority = Urgent
	}
	return c.pacers[op.bucket()].wait(ctx, priority)
}

func (c *Client) attempt(ctx context.Context, op operation, send func(context.Context) error) *Error {
	timeout := c.patience.attempt
	if op.writes {
		timeout = c.patience.writeAttempt
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	began := time.Now()
	err := send(ctx)
	log := c.options.Log.With("action", op.action(), "region", c.Region(), "took", time.Since(began).Round(time.Microsecond))
	if err == nil {
		c.reached[op.bucket()].Store(true)
		c.pacers[op.bucket()].succeeded()
		log.Info("call")
		return nil
	}
	failure := c.explain(op, err)
	if failure.Kind == KindThrottled {
		c.pacers[op.bucket()].throttled()
	}
	log.Warn("call", "outcome", failure.Kind, "code", failure.Code)
	return failure
}

// worthRepeating sees a write only when it is certain not to have been applied.
func (c *Client) worthRepeating(op operation, failure *Error, effort *effort) bool {
	limit := c.patience.optional
	if op.essential {
		limit = c.patience.essential
	}
	switch failure.Kind {
	case KindThrottled:
		return effort.spent < limit*throttlePatienceFactor
	case KindCredentials:
		// They may have been revoked before their stated expiry, and new ones be there for the asking.
		if effort.refusals++; effort.refusals == 1 {
			c.forgetCredentials(effort.lastSent, failure)
		}
		return effort.refusals == 1
	case KindFailed, KindUnreachable:
		effort.failures++
		if !op.essential || !c.reached[op.bucket()].Load() && failure.Kind == KindUnreachable {
			return effort.failures < optionalAttempts && effort.spent < c.patience.optional
		}
		return effort.spent < limit
	}
	return false
}

func (c *Client) backoff(attempts int) time.Duration {
	ceiling := min(c.patience.firstBackoff<<min(attempts, 10), c.patience.longestBackoff)
	return ceiling/2 + rand.N(ceiling/2+1)
}
