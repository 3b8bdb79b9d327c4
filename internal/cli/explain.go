package cli

import "github.com/spf13/cobra"

func explainCommands(*app, *cobra.Command) []*cobra.Command { return nil }
