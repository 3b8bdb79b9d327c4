package e2e

import (
	"encoding/base64"
	"regexp"
	"strings"
	"testing"

	"github.com/ecsmap/ecsmap/internal/sim"
	"github.com/ecsmap/ecsmap/internal/sim/simtest"
	"github.com/ecsmap/ecsmap/internal/termtest"
)

// leave closes the screen that shows a text, and waits so that the next key is not read as part of an escape sequence.
func leave(r *termtest.Run, text string) {
	r.Press("esc")
	r.WaitGone(text)
}

var clipboardWrite = regexp.MustCompile(`\x1b\]52;c;([\w+/=]*)`)

func clipboardOf(r *termtest.Run) string {
	writes := clipboardWrite.FindAllStringSubmatch(r.Output(), -1)
	if len(writes) == 0 {
		return ""
	}
	content, _ := base64.StdEncoding.DecodeString(writes[len(writes)-1][1])
	return string(content)
}

func waitForClipboard(t *testing.T, r *termtest.Run, text string) {
	t.Helper()
	if err := r.Await(func(string) bool { return strings.Contains(clipboardOf(r), text) }); err != nil {
		t.Fatalf("the clipboard lacks %q: %q", text, clipboardOf(r))
	}
}

func TestTraceMapAndHandOver(t *testing.T) {
	t.Parallel()
	r := termtest.Start(t, termtest.Options{Args: []string{"--demo", "https://shop.example.com/checkout"}})
	r.Wait("Trace · GET https://shop.example.com/checkout", "The client gets 504", "sg-ingress-blocks")
	r.Press("enter")
	r.Wait("shop › checkout", "sg-ingress-blocks")

	r.Press("m")
	r.Wait("Map · service checkout", "HTTPS :443", "✖ checkout 0/4")
	leave(r, "Map ·")

	r.Press("c")
	waitForClipboard(t, r, ":service/shop/checkout")
	r.Press("C")
	waitForClipboard(t, r, "aws ec2 authorize-security-group-ingress")
	r.Press("Y")
	waitForClipboard(t, r, "### ✖ error: `sg-ingress-blocks` in shop/checkout")
	r.Press("o")
	waitForClipboard(t, r, "https://eu-west-1.console.aws.amazon.com/ecs/v2/clusters/shop/services/checkout/")
}

func TestLogsFollowPauseAndSearch(t *testing.T) {
	t.Parallel()
	cloud := sim.New()
	web := cloud.AddService(sim.ServiceSpec{Name: "web", Tasks: 1})
	r := termtest.Start(t, termtest.Options{Args: []string{"web"}, Env: simtest.Serve(t, cloud).Env()})
	r.Wait("shop › web", "checked 1/1")
	r.Press("L")
	r.Wait("Logs · web", "following", " lines")

	web.Log(`{"level":"error","msg":"needle \u001b]0;owned\u0007found","order":7}`, "\x1b[2J\x1b]0;owned\x07plain")
	r.Wait("ERROR needle", "order=7", "plain")
	r.Press("g")
	r.Wait("paused")
	r.WaitGone("needle")
	r.Press("/")
	r.Type("NEEDLE")
	r.Press("enter", "f")
	r.Wait("ERROR needle", "1 line")
	if strings.Contains(r.Output(), "\x1b]0;owned") {
		t.Error("a log line drove the terminal")
	}
}
