package cli

import "github.com/spf13/cobra"

func accountCommands(*app, *cobra.Command) []*cobra.Command { return nil }
