package session_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ecsmap/ecsmap/awsclient"
	"github.com/ecsmap/ecsmap/internal/session"
	"github.com/ecsmap/ecsmap/internal/sim"
	"github.com/ecsmap/ecsmap/internal/sim/simtest"
	"github.com/ecsmap/ecsmap/model"
)

// covered lists each account with its number of services, or the start of its error.
func covered(t *testing.T, s *session.Session) []string {
	var rows []string
	for _, account := range s.Accounts() {
		view := settled(t, account)
		outcome := fmt.Sprint(view.Total)
		if view.Err != nil {
			outcome, _, _ = strings.Cut(strings.ReplaceAll(view.Err.Error(), ":", ";"), ";")
		}
		rows = append(rows, strings.TrimSpace(account.Profile+" "+account.Region)+": "+outcome)
	}
	return rows
}

func expect(t *testing.T, s *session.Session, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, covered(t, s)); diff != "" {
		t.Error(diff)
	}
}

func TestASweepGoesOnPastBadAccounts(t *testing.T) {
	server := serve(t, "[default]\nregion = eu-west-1\n[profile broken]\nsso_session = gone\n")
	server.SignIn().Forbid(simtest.StagingAccount)
	expect(t, open(t, session.Options{Profiles: list("prod,[bd]*,staging,legacy,prod")}),
		"prod eu-west-1: 3",
		"broken: profile broken cannot be used",
		"staging eu-west-1: you are signed in, but do not have the role Developer in account "+simtest.StagingAccount,
		"legacy eu-west-1: profile legacy is not signed in")
}

func TestRegionPatternsSkipOptInRegionsThatNoProfileUses(t *testing.T) {
	serve(t, "[profile milan]\nregion = eu-south-1\n")
	expect(t, open(t, session.Options{Profiles: list("prod"), Regions: list("eu-[sw]*-1,af-*,eu-west-1")}),
		"prod eu-south-1: 0", "prod eu-west-1: 3", "prod af-south-1: 0")
}

func TestTwoProfilesForOneAccountAreReadOnce(t *testing.T) {
	server := serve(t, "")
	expect(t, open(t, session.Options{Profiles: list("keys")}), "keys eu-west-1: 3")
	once := server.Count("ecs:ListServices")
	server.ResetCalls()
	// Only STS can tell that "keys" is prod; "legacy" is signed out, and "mfa" would need a code.
	expect(t, open(t, session.Options{Profiles: list("keys,prod,legacy,chained,mfa,staging")}),
		"keys eu-west-1: 3", "chained eu-west-1: 1", "staging eu-west-1: 2")
	if got := server.Count("ecs:ListServices"); got != once {
		t.Errorf("prod's services were listed %d times, want %d", got, once)
	}
}

func TestARoleThatCannotReadGivesWayToOneThatCan(t *testing.T) {
	serve(t, "").Intercept(func(call sim.Call) sim.Fault {
		if call.AccessKey == "dummy" && call.Service != "sts" {
			return sim.AccessDenied
		}
		return sim.NoFault
	})
	s := open(t, session.Options{Profiles: list("keys,prod"), Interactive: true})
	await(t, s, func() bool { return len(s.Accounts()) == 1 && s.Accounts()[0].Watcher.View().Total == 3 })
	expect(t, s, "prod eu-west-1: 3")
}

func TestOneSignInWakesEveryProfileOfItsSession(t *testing.T) {
	serve(t, "").SignIn().RevokeTokens()
	s := open(t, session.Options{Profiles: list("prod,staging"), Interactive: true})
	await(t, s, func() bool { return s.Accounts()[0].SignedOut() && s.Accounts()[1].SignedOut() })
	if err := s.SignIn(t.Context(), "prod", func(awsclient.DeviceCode) {}); err != nil {
		t.Fatal(err)
	}
	await(t, s, func() bool { return !s.Accounts()[0].SignedOut() && !s.Accounts()[1].SignedOut() })
	expect(t, s, "prod eu-west-1: 3", "staging eu-west-1: 2")
}

func TestASwitchWhileSlowRepliesAreInFlight(t *testing.T) {
	server := serve(t, "")
	held, release := make(chan struct{}), make(chan struct{})
	hold := sync.OnceFunc(func() { close(held) })
	server.Intercept(func(call sim.Call) sim.Fault {
		if call.Account == simtest.ProdAccount && call.Operation == "DescribeServices" {
			hold()
			<-release
		}
		return sim.NoFault
	})
	s := open(t, session.Options{Profiles: list("prod"), Interactive: true})
	prod := s.Accounts()[0]
	<-held
	s.Switch("staging", "eu-west-1")
	expect(t, s, "staging eu-west-1: 2")
	close(release)

	view := settled(t, s.Accounts()[0])
	for _, service := range view.ServicesInScope() {
		if !strings.Contains(string(service.ID), simtest.StagingAccount) {
			t.Errorf("%s is on staging's screen", service.ID)
		}
	}
	if late := prod.Watcher.View().ServicesInScope(); len(late) > 0 {
		t.Errorf("the cancelled read gave %d services", len(late))
	}

	s.Switch("prod", "eu-west-1")
	expect(t, s, "prod eu-west-1: 3")
	s.Switch("staging", "eu-west-1")
	if back := s.Accounts()[0].Watcher.View(); len(back.ServicesInScope()) != 2 {
		t.Error("switching back lost the data")
	}
}

func TestThePickerStartsWhereThereIsNoDefault(t *testing.T) {
	server := serve(t, "[profile broken]\nsso_session = gone\n")
	server.WriteFile(".local/state/ecsmap/recent.json", `{"version":1,"profiles":["staging","gone","legacy"]}`)
	s := open(t, session.Options{Interactive: true, Regions: list("us-east-1"), Scope: model.Scope{Cluster: "shop"}})
	if len(s.Accounts()) != 0 {
		t.Fatal("an account was opened")
	}
	describe := func() (rows []string) {
		for _, c := range s.Choices()[:4] {
			rows = append(rows, fmt.Sprintf("%s %s in:%v current:%v ok:%v", c.Name, c.Region, c.SignedIn, c.Current, c.Err == nil))
		}
		return rows
	}
	if diff := cmp.Diff([]string{
		"staging us-east-1 in:true current:false ok:true", "legacy us-east-1 in:false current:false ok:true",
		"broken  in:false current:false ok:false", "chained us-east-1 in:true current:false ok:true",
	}, describe()); diff != "" {
		t.Error(diff)
	}
	s.Switch("prod", "us-east-1")
	if got := s.Accounts()[0].Watcher.View().Scope.Cluster; got != "shop" {
		t.Errorf("the first account's scope is %q", got)
	}
	s.SwitchRegion("eu-west-1")
	expect(t, s, "prod eu-west-1: 3")
	if got, want := describe()[0], "prod eu-west-1 in:true current:true ok:true"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAnMFAPromptWaitsWithItsProfile(t *testing.T) {
	serve(t, "").SignIn().RequireMFA(simtest.MFACode)
	s := open(t, session.Options{Profiles: list("mfa"), Regions: list("eu-west-1,us-east-1"), Interactive: true})
	await(t, s, func() bool { return s.Prompt() != nil })
	s.Switch("prod", "eu-west-1")
	if s.Prompt() != nil {
		t.Error("another profile's prompt is on show")
	}
	s.Switch("mfa", "eu-west-1")
	s.Prompt().Answer(simtest.MFACode)
	expect(t, s, "mfa eu-west-1: 2")
	s.SwitchRegion("us-east-1")
	expect(t, s, "mfa us-east-1: 0")
}
