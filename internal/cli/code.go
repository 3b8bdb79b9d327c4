package cli

import "github.com/spf13/cobra"

func codeCommands(*app) []*cobra.Command { return nil }
