// Package termtest runs a program in a pseudo-terminal, presses keys and reads its screen.
package termtest

import (
	"bytes"
	"errors"
	"fmt"
	"image/color"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

// Patience is how long a wait lasts before it fails. It is long, for the sake of loaded machines.
const Patience = 40 * time.Second

// Options describe the terminal and what runs in it.
type Options struct {
	Args          []string
	Env           []string // added to, and overriding, a sealed environment
	Home          string   // HOME and the working directory
	Width, Height int      // 80×24 unless set
	Light         bool     // the terminal has a light background
	NoColour      bool
}

// Terminal is a running program and its screen.
type Terminal struct {
	command *exec.Cmd
	pty     *os.File
	exited  chan struct{} // closed once the program has ended and all its output is drawn

	mu       sync.Mutex
	emulator *vt.Emulator
	output   bytes.Buffer
	drawnAt  time.Time
}

// Launch starts a program.
func Launch(binary string, options Options) (*Terminal, error) {
	if options.Width == 0 {
		options.Width, options.Height = 80, 24
	}
	t := &Terminal{
		command:  exec.Command(binary, options.Args...),
		exited:   make(chan struct{}),
		emulator: vt.NewEmulator(options.Width, options.Height),
	}
	t.command.Env, t.command.Dir = options.environment(), options.Home
	background, foreground := color.RGBA{0x16, 0x18, 0x1d, 0xff}, color.RGBA{0xdc, 0xdf, 0xe4, 0xff}
	if options.Light {
		background, foreground = color.RGBA{0xff, 0xff, 0xff, 0xff}, color.RGBA{0x24, 0x29, 0x2f, 0xff}
	}
	t.emulator.SetDefaultBackgroundColor(background)
	t.emulator.SetDefaultForegroundColor(foreground)

	var err error
	if t.pty, err = pty.StartWithSize(t.command, windowSize(options.Width, options.Height)); err != nil {
		return nil, fmt.Errorf("starting %s: %w", binary, err)
	}
	go t.answer()
	go t.draw()
	return t, nil
}

// environment keeps the program away from the user's files and from any real AWS endpoint.
func (o Options) environment() []string {
	const nowhere = "http://127.0.0.1:1"
	env := []string{
		"TERM=xterm-256color", "LANG=C.UTF-8", "TZ=UTC", "PATH=" + os.Getenv("PATH"),
		"HOME=" + o.Home, "USERPROFILE=" + o.Home, "AWS_EC2_METADATA_DISABLED=true",
	}
	endpoint := nowhere
	for _, variable := range o.Env {
		if value, ok := strings.CutPrefix(variable, "AWS_ENDPOINT_URL="); ok {
			endpoint = value
		}
	}
	for _, service := range []string{"", "_STS", "_SSO", "_SSO_OIDC"} {
		env = append(env, "AWS_ENDPOINT_URL"+service+"="+endpoint)
	}
	env = append(env, o.Env...)
	if o.NoColour {
		env = append(env, "NO_COLOR=1")
	}
	return env
}

func windowSize(width, height int) *pty.Winsize {
	return &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}
}

// answer passes on the emulator's replies to queries, and goes on draining them once nobody listens.
func (t *Terminal) answer() {
	if _, err := io.Copy(t.pty, t.emulator); err != nil {
		_, _ = io.Copy(io.Discard, t.emulator)
	}
}

func (t *Terminal) draw() {
	defer close(t.exited)
	buffer := make([]byte, 64<<10)
	for {
		n, err := t.pty.Read(buffer)
		t.mu.Lock()
		t.output.Write(buffer[:n])
		_, _ = t.emulator.Write(buffer[:n])
		t.drawnAt = time.Now()
		t.mu.Unlock()
		if err != nil {
			_ = t.command.Wait() // the status is in ProcessState
			return
		}
	}
}

// Close kills the program if it still runs.
func (t *Terminal) Close() {
	_ = t.command.Process.Kill()
	select {
	case <-t.exited:
	case <-time.After(Patience):
	}
	_ = t.pty.Close()
	if replies, ok := t.emulator.InputPipe().(io.Closer); ok {
		_ = replies.Close()
	}
}

// Signal sends the program a signal.
func (t *Terminal) Signal(signal os.Signal) error { return t.command.Process.Signal(signal) }

// PID returns the program's process id.
func (t *Terminal) PID() int { return t.command.Process.Pid }

// Resize changes the size of the window.
func (t *Terminal) Resize(width, height int) error {
	t.mu.Lock()
	t.emulator.Resize(width, height)
	t.mu.Unlock()
	return pty.Setsize(t.pty, windowSize(width, height))
}

// Screen returns the text on the screen.
func (t *Terminal) Screen() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.emulator.String()
}

// Output returns every byte that the program has written, escape sequences included.
func (t *Terminal) Output() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.output.String()
}

// Restored reports whether the terminal is on its main screen, with the cursor showing.
func (t *Terminal) Restored() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return !t.emulator.IsAltScreen() && !t.emulator.CursorHidden()
}

// Await waits until the screen passes a test.
func (t *Terminal) Await(test func(screen string) bool) error {
	deadline := time.After(Patience)
	for !test(t.Screen()) {
		select {
		case <-t.exited:
			if test(t.Screen()) {
				return nil
			}
			return fmt.Errorf("the program has ended, leaving:\n%s", t.Screen())
		case <-deadline:
			return fmt.Errorf("after %s the screen shows:\n%s", Patience, t.Screen())
		case <-time.After(10 * time.Millisecond):
		}
	}
	return nil
}

// AwaitText waits until all the texts are on the screen at once.
func (t *Terminal) AwaitText(texts ...string) error {
	err := t.Await(func(screen string) bool {
		return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(screen, text) })
	})
	if err != nil {
		return fmt.Errorf("waiting for %q: %w", texts, err)
	}
	return nil
}

// AwaitQuiet waits until nothing has been drawn for a while, or at most for twenty times that.
func (t *Terminal) AwaitQuiet(quiet time.Duration) {
	for range 20 {
		time.Sleep(quiet)
		t.mu.Lock()
		since := time.Since(t.drawnAt)
		t.mu.Unlock()
		if since >= quiet {
			return
		}
	}
}

// AwaitExit waits for the program to end, and returns its exit code.
func (t *Terminal) AwaitExit() (int, error) {
	select {
	case <-t.exited:
		return t.command.ProcessState.ExitCode(), nil
	case <-time.After(Patience):
		return 0, errors.New("the program still runs, showing:\n" + t.Screen())
	}
}
