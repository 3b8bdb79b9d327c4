package session

import (
	"context"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// lingering starts a helper that, out of sight, ends only after a minute, and returns the prompt
// that it raises. Its outcome says where it ran to the end.
func lingering(t *testing.T) (*Session, *Prompt, <-chan string) {
	s := &Session{ctx: t.Context(), changed: make(chan struct{}), selected: &selection{accounts: []*Account{{Profile: "vault"}}}}
	outcome := make(chan string, 1)
	go func() {
		where := ""
		err := explorerPrompter{s}.RunHelper(t.Context(), "vault", func(ctx context.Context, stdin io.Reader, _ io.Writer) error {
			if stdin != nil {
				where = "on the terminal"
				return nil
			}
			select {
			case <-time.After(time.Minute):
				where = "out of sight"
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		})
		if err != nil {
			where = err.Error()
		}
		outcome <- where
	}()
	if synctest.Wait(); s.Prompt() != nil {
		t.Fatal("the user was asked at once")
	}
	time.Sleep(helperPatience)
	synctest.Wait()
	prompt := s.Prompt()
	if prompt == nil || prompt.Failure != nil || prompt.Device != "" {
		t.Fatalf("got the prompt %+v", prompt)
	}
	return s, prompt, outcome
}

func TestAHelperThatLingersIsOfferedTheTerminal(t *testing.T) {
	for name, c := range map[string]struct {
		answer func(*Prompt)
		want   string
	}{
		"accepted":  {func(p *Prompt) { p.LendTerminal(strings.NewReader(""), io.Discard) }, "on the terminal"},
		"dismissed": {(*Prompt).Dismiss, "out of sight"},
		"ignored":   {func(*Prompt) {}, "out of sight"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s, prompt, outcome := lingering(t)
				c.answer(prompt)
				if got := <-outcome; got != c.want || s.Prompt() != nil {
					t.Errorf("it ran %s, want %s; the prompt is %+v", got, c.want, s.Prompt())
				}
			})
		})
	}
}
