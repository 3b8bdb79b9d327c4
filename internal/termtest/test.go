package termtest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

// Build compiles ecsmap into a directory, and returns the binary's path.
func Build(dir string) (string, error) {
	binary := filepath.Join(dir, "ecsmap")
	// Without debug information, the AWS SDK links in half the time.
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", binary, "github.com/ecsmap/ecsmap")
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building ecsmap: %w\n%s", err, output)
	}
	return binary, nil
}

var (
	buildDir  string
	buildOnce = sync.OnceValues(func() (string, error) {
		var err error
		if buildDir, err = os.MkdirTemp("", "ecsmap-termtest"); err != nil {
			return "", err
		}
		return Build(buildDir)
	})
)

// Main runs a package's tests, and then removes the binary that they shared.
func Main(m *testing.M) {
	m.Run()
	_ = os.RemoveAll(buildDir)
}

// Binary returns the path of ecsmap, which is built once for a test run.
func Binary(t testing.TB) string {
	t.Helper()
	binary, err := buildOnce()
	if err != nil {
		t.Fatal(err)
	}
	return binary
}

// Run is a Terminal whose failures fail a test.
type Run struct {
	*Terminal
	Home string
	t    testing.TB
}

// Start runs ecsmap until the end of the test, in a temporary home unless one is given.
func Start(t testing.TB, options Options) *Run {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("no pseudo-terminals on Windows")
	}
	if options.Home == "" {
		options.Home = t.TempDir()
	}
	terminal, err := Launch(Binary(t), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(terminal.Close)
	return &Run{terminal, options.Home, t}
}

func (r *Run) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// Press presses keys by name, such as "j", "enter" or "ctrl+p".
func (r *Run) Press(keys ...string) {
	r.t.Helper()
	r.must(r.SendKeys(keys...))
}

// Type types text.
func (r *Run) Type(text string) {
	r.t.Helper()
	r.must(r.SendText(text))
}

// Paste pastes text.
func (r *Run) Paste(text string) {
	r.t.Helper()
	r.must(r.SendPaste(text))
}

// Wait waits until all the texts are on the screen at once.
func (r *Run) Wait(texts ...string) {
	r.t.Helper()
	r.must(r.AwaitText(texts...))
}

// WaitGone waits until a text is not on the screen.
func (r *Run) WaitGone(text string) {
	r.t.Helper()
	if err := r.Await(func(screen string) bool { return !strings.Contains(screen, text) }); err != nil {
		r.t.Fatalf("waiting for %q to go: %v", text, err)
	}
}

// WaitExit waits for the program to end, and returns its exit code.
func (r *Run) WaitExit() int {
	r.t.Helper()
	code, err := r.AwaitExit()
	r.must(err)
	return code
}
