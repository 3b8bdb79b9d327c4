package cli

import "github.com/spf13/cobra"

func actionCommands(*app) []*cobra.Command { return nil }
