package cli

import "github.com/spf13/cobra"

func incidentCommands(*app) []*cobra.Command { return nil }
