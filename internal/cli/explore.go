package cli

import "github.com/spf13/cobra"

func (a *app) explore(cmd *cobra.Command, _ string) error { return a.check(cmd) }
