package awsclient

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var (
	declaration = regexp.MustCompile(`(op\w+)\s*= (?:reading|readingTopology|writing)\(\w+, "(\w+)"\)`)
	// An SDK operation is a method of one of the client's accessors, such as c.ecs().ListTasks.
	sdkMethod = regexp.MustCompile(`(?:(op\w+), )?c\.([a-z]\w*)\(\)\.([A-Z]\w+)`)

	serviceOfAccessor = map[string]service{
		"ecs": ecsService, "elb": elbService, "ec2": ec2Service, "scaling": scalingService, "acm": acmService,
		"iam": iamService, "sts": stsService, "ssm": ssmService, "logs": logsService, "metrics": metricsService,
	}
)

func packageSource(t *testing.T) string {
	t.Helper()
	files, _ := filepath.Glob("*.go")
	var source strings.Builder
	for _, file := range files {
		if content, err := os.ReadFile(file); err != nil {
			t.Fatal(err)
		} else if !strings.HasSuffix(file, "_test.go") {
			source.Write(content)
		}
	}
	return source.String()
}

// The linter keeps the SDK inside this package, so its source holds every call that ecsmap makes.
func TestTheIAMActionsAreExactlyTheOperationsCalled(t *testing.T) {
	source := packageSource(t)
	declared := map[string]string{}
	for _, match := range declaration.FindAllStringSubmatch(source, -1) {
		declared[match[1]] = match[2]
	}
	called := map[string]bool{}
	for _, match := range sdkMethod.FindAllStringSubmatch(source, -1) {
		op, service, method := match[1], serviceOfAccessor[match[2]], match[3]
		if service == "" {
			t.Errorf("%s: this test does not know the accessor's service", match[0])
		}
		if op != "" && declared[op] != method {
			t.Errorf("%s is sent as %s", method, op)
		}
		if op == "" && !strings.HasPrefix(method, "Get") { // a read may be wrapped, to call another region
			t.Errorf("%s does not go through call", match[0])
		}
		if service != stsService {
			called[string(service)+":"+method] = true
		}
	}
	reads, writes := IAMActions()
	if diff := cmp.Diff(slices.Sorted(maps.Keys(called)), slices.Sorted(slices.Values(slices.Concat(reads, writes)))); diff != "" {
		t.Errorf("-called +policy:\n%s", diff)
	}
}

func TestOnlyLookingCountsAsReading(t *testing.T) {
	looks := regexp.MustCompile(`^(List|Describe|Get|Filter)[A-Z]`)
	for _, op := range operations {
		if op.writes == looks.MatchString(op.name) {
			t.Errorf("%s is declared with writes = %t", op.action(), op.writes)
		}
	}
}
