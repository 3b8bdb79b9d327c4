package ui

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsmap/ecsmap/internal/session"
	"github.com/ecsmap/ecsmap/internal/sim"
	"github.com/ecsmap/ecsmap/internal/sim/simtest"
	"github.com/ecsmap/ecsmap/internal/snapshot"
	"github.com/ecsmap/ecsmap/model"
	"github.com/ecsmap/ecsmap/ui/internal/fixture"
)

// driver stands in for Bubble Tea's loop. It has no terminal, so it runs no program and sets no clipboard.
type driver struct {
	*app
	tb      testing.TB
	replies chan tea.Msg
}

// seal serves a cloud, and keeps the test from the user's files, programs and browser.
func seal(tb testing.TB, cloud *sim.Cloud, overrides ...string) *simtest.Server {
	server := simtest.Serve(tb, cloud).Setenv(overrides...)
	tb.Setenv("PATH", server.Home)
	tb.Setenv("SSH_CONNECTION", "test")
	tb.Chdir(server.Home)
	return server
}

func saved(tb testing.TB, taken *model.Snapshot) session.Options {
	path := filepath.Join(tb.TempDir(), "night.json")
	if err := snapshot.Write(path, taken); err != nil {
		tb.Fatal(err)
	}
	return session.Options{From: []string{path}}
}

func open(tb testing.TB, options session.Options) *session.Session {
	options.Interactive = true
	opened, err := session.Open(tb.Context(), options)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(opened.Close)
	return opened
}

func drive(tb testing.TB, opened *session.Session, width, height int) *driver {
	d := &driver{newApp(tb.Context(), Options{Session: opened}, extensions()), tb, make(chan tea.Msg)}
	d.start(d.Init())
	d.send(tea.WindowSizeMsg{Width: width, Height: height})
	return d
}

func (d *driver) start(cmd tea.Cmd) {
	if cmd == nil {
		return
	}
	go func() {
		select {
		case d.replies <- cmd():
		case <-d.ctx.Done():
		}
	}()
}

func (d *driver) send(msg tea.Msg) {
	switch msg := msg.(type) {
	case nil:
	case tea.BatchMsg:
		for _, cmd := range msg {
			d.start(cmd)
		}
	default:
		_, cmd := d.Update(msg)
		d.start(cmd)
		d.frame()
	}
}

func (d *driver) press(names ...string) {
	for _, name := range names {
		d.send(fixture.Key(name))
	}
}

// drain takes the replies that come within a moment of each other.
func (d *driver) drain(moment time.Duration) {
	for range 50 {
		select {
		case msg := <-d.replies:
			d.send(msg)
		case <-time.After(moment):
			return
		}
	}
}

func (d *driver) screen() string { return fixture.Screen(d.frame()) }

func (d *driver) wait(texts ...string) {
	d.tb.Helper()
	deadline := time.After(time.Minute)
	for _, want := range texts {
		for !strings.Contains(d.screen(), want) {
			select {
			case msg := <-d.replies:
				d.send(msg)
			case <-deadline:
				d.tb.Fatalf("%q never showed:\n%s", want, d.screen())
			}
		}
	}
}
