package awsclient

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ecsmap/ecsmap/internal/sim"
)

func offlineClient(t *testing.T, transport *http.Client, log io.Writer) *Client {
	t.Helper()
	client, err := New(t.Context(), Options{Offline: transport, Log: slog.New(slog.NewTextHandler(log, nil))})
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func TestALastingFaultEndsInOnePlainMessage(t *testing.T) {
	for _, test := range []struct {
		fault sim.Fault
		kind  Kind
		says  string
	}{
		{sim.AccessDenied, KindDenied, "may not call ecs:ListClusters"},
		{sim.ServerError, KindFailed, "failed on AWS's side"},
		{sim.Throttle, KindThrottled, "throttled"},
		{sim.ExpiredToken, KindCredentials, "expired"},
		{sim.Reset, KindFailed, "lost its connection"},
		{sim.Hang, KindFailed, "no answer in time"},
		{sim.CutShort, KindFailed, "cannot be read"},
	} {
		synctest.Test(t, func(t *testing.T) {
			cloud := sim.New().Intercept(func(sim.Call) sim.Fault { return test.fault })
			_, err := offlineClient(t, cloud.HTTPClient(), io.Discard).ClusterIDs(t.Context())
			if KindOf(err) != test.kind || !strings.Contains(err.Error(), test.says) || strings.Contains(err.Error(), "operation error") {
				t.Errorf("got %s %q, want %s with %q", KindOf(err), err, test.kind, test.says)
			}
		})
	}
}

func TestOptionalReadsGiveUpSooner(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cloud := sim.New().Intercept(func(sim.Call) sim.Fault { return sim.ServerError })
		client := offlineClient(t, cloud.HTTPClient(), io.Discard)
		_, _ = client.Subnets(t.Context())
		_, _ = client.ClusterIDs(t.Context())
		if optional, essential := cloud.Count("ec2:"), cloud.Count("ecs:"); optional != optionalAttempts || essential < 2*optional {
			t.Errorf("%d optional attempts, %d essential ones", optional, essential)
		}
	})
}

type cannedReply struct {
	status int
	body   string
}

func (c cannedReply) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: c.status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(c.body))}, nil
}

func TestRepliesThatMustNotBeQuoted(t *testing.T) {
	for name, reply := range map[string]cannedReply{
		"a signature complaint": {403, `{"__type":"InvalidSignatureException","message":"x-amz-security-token:` + sim.Secret + `"}`},
		"a broken reply":        {200, `{"clusterArns":[{"value":"` + sim.Secret},
	} {
		synctest.Test(t, func(t *testing.T) {
			var log bytes.Buffer
			_, err := offlineClient(t, &http.Client{Transport: reply}, &log).ClusterIDs(t.Context())
			if err == nil || strings.Contains(err.Error()+log.String(), sim.Secret) || !strings.Contains(log.String(), "action=ecs:ListClusters") {
				t.Errorf("%s: error %v, log %s", name, err, &log)
			}
		})
	}
}

func TestAnEndlessListIsAFailure(t *testing.T) {
	reply := cannedReply{200, `{"clusterArns":[],"nextToken":"again"}`}
	if _, err := offlineClient(t, &http.Client{Transport: reply}, io.Discard).ClusterIDs(t.Context()); KindOf(err) != KindFailed {
		t.Errorf("error is %v", err)
	}
}

func TestThePacerServesByPriorityAndForgetsTheCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pacer := newPacer(1, 1)
		_ = pacer.wait(t.Context(), Routine)
		var mu sync.Mutex
		var served []Priority
		var waiters sync.WaitGroup
		join := func(ctx context.Context, priority Priority) {
			waiters.Go(func() {
				if pacer.wait(ctx, priority) == nil {
					mu.Lock()
					defer mu.Unlock()
					served = append(served, priority)
				}
			})
			synctest.Wait()
		}
		leaving, leave := context.WithCancel(t.Context())
		join(t.Context(), Routine)
		join(leaving, Urgent)
		join(t.Context(), Soon)
		join(t.Context(), Urgent)
		leave()
		waiters.Wait()
		if want := []Priority{Urgent, Soon, Routine}; !slices.Equal(served, want) {
			t.Errorf("served %v, want %v", served, want)
		}
	})
}

func TestThePacerSlowsWhenThrottledAndRecovers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pacer := newPacer(40, 10)
		for range 30 {
			pacer.throttled()
			time.Sleep(time.Second)
		}
		if limit := pacer.limiter.Limit(); limit <= 0 || limit > 1 {
			t.Errorf("the rate under throttling is %v", limit)
		}
		for range 100 {
			pacer.succeeded()
		}
		if limit := pacer.limiter.Limit(); limit != 10 {
			t.Errorf("the rate after recovery is %v", limit)
		}
	})
}
