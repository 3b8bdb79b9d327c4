package sim

import (
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"
)

type bucket struct {
	name          string
	burst, refill float64
}

var (
	ecsClusterRead  = bucket{"ecs cluster read", 50, 20}
	ecsServiceRead  = bucket{"ecs service read", 100, 20}
	ecsResourceRead = bucket{"ecs cluster resource read", 100, 20}
	ecsDefinition   = bucket{"ecs task definition read", 50, 20}
	ecsDeployment   = bucket{"ecs service deployment", 50, 20}
	elbAccount      = bucket{"elb account", 40, 10}

	ecsBuckets = map[string]bucket{
		"ListClusters": ecsClusterRead, "DescribeClusters": ecsClusterRead,
		"ListServices": ecsServiceRead, "DescribeServices": ecsServiceRead,
		"ListTasks": ecsResourceRead, "DescribeTasks": ecsResourceRead,
		"ListContainerInstances": ecsResourceRead, "DescribeContainerInstances": ecsResourceRead,
		"DescribeTaskDefinition": ecsDefinition, "ListTaskDefinitions": ecsDefinition,
		"ListServiceDeployments": ecsDeployment, "DescribeServiceDeployments": ecsDeployment,
		"DescribeServiceRevisions": {"ecs service revision", 50, 20},
		"UpdateService":            {"ecs service modify", 50, 5},
	}
)

// bucketsOf returns the published token buckets that a request draws on.
func bucketsOf(req *request) []bucket {
	switch req.Service {
	case "ecs":
		if b, ok := ecsBuckets[req.Operation]; ok {
			return []bucket{b}
		}
	case "elasticloadbalancing":
		switch {
		case !req.Write: // the bucket for reads is the size of the account's, so never the tighter one
			return []bucket{elbAccount}
		case strings.HasSuffix(req.Operation, "Targets"):
			return []bucket{elbAccount, {"elb registration", 20, 4}}
		}
		return []bucket{elbAccount, {"elb mutating", 20, 3}}
	case "ec2":
		narrowed := strings.Contains(req.Body, ".1") || strings.Contains(req.Body, "MaxResults")
		switch {
		case req.Write:
			return nil
		case !narrowed && (req.Operation == "DescribeSecurityGroups" || req.Operation == "DescribeInstances"):
			return []bucket{{"ec2 unfiltered", 50, 10}}
		}
		return []bucket{{"ec2 non-mutating", 100, 20}}
	}
	return nil
}

type rateLimits struct {
	share    float64 // what other clients leave
	limiters map[bucket]*rate.Limiter
}

// LimitRates turns on AWS's published token buckets, full. Other clients take othersShare (from 0
// to below 1) of each bucket's size and refill.
func (c *Cloud) LimitRates(othersShare float64) *Cloud {
	defer c.enter()()
	c.faults.limits = &rateLimits{share: 1 - othersShare, limiters: map[bucket]*rate.Limiter{}}
	return c
}

// UnlimitRates turns the token buckets off again.
func (c *Cloud) UnlimitRates() *Cloud {
	defer c.enter()()
	c.faults.limits = nil
	return c
}

func (l *rateLimits) allow(req *request, now time.Time) bool {
	if l == nil {
		return true
	}
	limiters := mapped(bucketsOf(req), func(b bucket) *rate.Limiter {
		if l.limiters[b] == nil {
			l.limiters[b] = rate.NewLimiter(rate.Limit(b.refill*l.share), max(1, int(b.burst*l.share)))
		}
		return l.limiters[b]
	})
	if slices.ContainsFunc(limiters, func(r *rate.Limiter) bool { return r.TokensAt(now) < 1 }) {
		return false
	}
	for _, r := range limiters {
		r.AllowN(now, 1)
	}
	return true
}
