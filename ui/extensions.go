package ui

import (
	"github.com/ecsmap/ecsmap/ui/internal/accounts"
	"github.com/ecsmap/ecsmap/ui/internal/actions"
	"github.com/ecsmap/ecsmap/ui/internal/incident"
	"github.com/ecsmap/ecsmap/ui/internal/screen"
)

// extensions lists the features that are built on the explorer, in the order of their keys in the footer.
func extensions() []screen.Extension {
	return []screen.Extension{
		// Actions.
		actions.Extension(),

		// The rest of an incident.
		incident.Extension(),

		// Profiles, regions and sign-in.
		accounts.Extension(),
	}
}
