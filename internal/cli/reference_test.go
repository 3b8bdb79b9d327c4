package cli

import (
	"flag"
	"os"
	"testing"
)

var update = flag.Bool("update", false, "rewrite docs/commands.md")

func TestTheCommandReferenceIsCurrent(t *testing.T) {
	const path, command = "../../docs/commands.md", "go test ./internal/cli -run Reference -update"
	want := "# Commands\n\n<!-- Generated from the commands by `" + command + "`. -->\n\n" + Reference(2)
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s is out of date (%v); run `%s`", path, err, command)
	}
}
