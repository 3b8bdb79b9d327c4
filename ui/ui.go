// Package ui is the terminal explorer.
package ui

import (
	"context"
	"errors"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsmap/ecsmap/internal/session"
	"github.com/ecsmap/ecsmap/ui/internal/screen"
)

// Options say what the explorer shows.
type Options struct {
	Session *session.Session
	// Query is a name, ARN, IP, instance id or URL to land on, instead of the worst problem.
	Query string
}

// Run shows the explorer until the user quits or the context ends. The terminal is restored
// whatever happens, a panic included.
func Run(ctx context.Context, options Options) error { return run(ctx, options, extensions()) }

func run(ctx context.Context, options Options, extensions []screen.Extension) error {
	running, stop := context.WithCancel(ctx)
	defer stop()
	const framesPerSecond = 120 // the most; nothing is drawn while nothing changes
	a := newApp(running, options, extensions)
	defer a.closeAll()
	_, err := tea.NewProgram(a, tea.WithContext(ctx), tea.WithFPS(framesPerSecond)).Run()
	if !errors.Is(err, tea.ErrProgramPanic) && (errors.Is(err, tea.ErrInterrupted) || ctx.Err() != nil) {
		return nil
	}
	return err
}
