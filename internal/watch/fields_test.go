package watch_test

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/ecsmap/ecsmap/internal/watch"
)

// fieldNames is a transport that notes the name of every field in the replies that pass through it.
type fieldNames struct {
	http.RoundTripper
	mu   sync.Mutex
	seen map[string]bool
}

var jsonKeyOrXMLTag = regexp.MustCompile(`"(\w+)":|<(\w+)>`)

func (f *fieldNames) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := f.RoundTripper.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, match := range jsonKeyOrXMLTag.FindAllStringSubmatch(string(body), -1) {
		f.seen[match[1]+match[2]] = true
	}
	copied := *response
	copied.Body = io.NopCloser(bytes.NewReader(body))
	return &copied, err
}

func TestEachFieldLeftOutInTurnRaisesNoAlarm(t *testing.T) {
	if testing.Short() {
		t.Skip("sweeps an account once for every field")
	}
	names := &fieldNames{seen: map[string]bool{}}
	synctest.Test(t, func(t *testing.T) {
		names.RoundTripper = varied().HTTPClient().Transport
		settle(t, startThrough(t, &http.Client{Transport: names}, watch.Options{}))
	})
	if len(names.seen) < 150 {
		t.Fatalf("only %d fields were seen", len(names.seen))
	}
	// Leaving these out says something: a weight of 1, and bridge mode.
	delete(names.seen, "Weight")
	delete(names.seen, "networkMode")
	for _, field := range slices.Sorted(maps.Keys(names.seen)) {
		bubble(t, field, func(t *testing.T) { expectAlarms(t, check(t, varied().DropFields(0, 1, field))) })
	}
}
