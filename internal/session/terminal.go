package session

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"

	"github.com/ecsmap/ecsmap/awsclient"
)

// prompter is nil where there is nobody to ask.
func (s *Session) prompter() awsclient.Prompter {
	switch {
	case s.options.Interactive:
		return explorerPrompter{s}
	case isTerminal(s.options.Stdin) && isTerminal(s.options.Stderr):
		return &terminalPrompter{stdin: s.options.Stdin, stderr: s.options.Stderr}
	}
	return nil
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// terminalPrompter asks a command's user, one question at a time.
type terminalPrompter struct {
	mu     sync.Mutex
	stdin  io.Reader
	stderr io.Writer
}

func (t *terminalPrompter) MFACode(ctx context.Context, profile, device string, rejected bool) (string, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if rejected {
		fmt.Fprintln(t.stderr, "AWS rejected that code. Wait for the next one.")
	}
	fmt.Fprintf(t.stderr, "MFA code for %s (%s): ", profile, device)
	typed := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(t.stdin).ReadString('\n') // an unfinished line is no code
		typed <- strings.Join(strings.Fields(line), "")
	}()
	select {
	case code := <-typed:
		return code, nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (t *terminalPrompter) RunHelper(ctx context.Context, _ string, run helperFunc) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return run(ctx, t.stdin, t.stderr)
}
