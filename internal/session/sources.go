package session

import (
	"errors"
	"time"

	"github.com/ecsmap/ecsmap/awsclient"
	"github.com/ecsmap/ecsmap/internal/config"
	"github.com/ecsmap/ecsmap/internal/declared"
	"github.com/ecsmap/ecsmap/internal/sim"
	"github.com/ecsmap/ecsmap/internal/topology"
	"github.com/ecsmap/ecsmap/internal/watch"
	"github.com/ecsmap/ecsmap/model"
)

// configure reads the settings. The demo looks the same everywhere, so it skips the config file.
func (s *Session) configure() (err error) {
	var rules []model.RuleID
	if !s.options.Demo {
		if s.config, err = config.Load(config.Path(), rules); err != nil {
			return err
		}
	}
	if err := s.config.Ignore(s.options.Ignore, rules); err != nil {
		return err
	}
	if len(s.options.IAC) > 0 {
		err = errors.New("--iac is not built yet")
	}
	return err
}

func (s *Session) diagnoser(code *declared.Code) func(*topology.Index, time.Time) *model.Report {
	return func(*topology.Index, time.Time) *model.Report { return &model.Report{} }
}

// watch returns a watcher that reads nothing until it is resumed.
func (s *Session) watch(client *awsclient.Client, scope model.Scope) *watch.Watcher {
	return watch.Start(s.ctx, client, watch.Options{
		Scope: scope, Diagnose: s.diagnoser(s.code), Refresh: s.options.Interactive, Metrics: s.options.Metrics, Paused: true,
	})
}

func (s *Session) openDemo() error {
	client, err := awsclient.New(s.ctx, awsclient.Options{Offline: sim.Demo().HTTPClient(), ReadOnly: s.options.ReadOnly, Log: s.options.Log})
	if err != nil {
		return err
	}
	s.showFixed(s.adopt(&Account{Region: client.Region(), Client: client, Watcher: s.watch(client, s.options.Scope), Demo: true}))
	return nil
}

func (s *Session) openFiles() error {
	return errors.New("--from is not built yet")
}

func (s *Session) showFixed(accounts ...*Account) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.show(accounts)
	s.start(accounts)
}
