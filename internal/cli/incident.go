package cli

import "github.com/spf13/cobra"

func incidentCommands(a *app) []*cobra.Command {
	return []*cobra.Command{traceCommand(a), snapshotCommand(a), diffCommand(a)}
}
