package cli

import (
	"github.com/spf13/cobra"

	"github.com/ecsmap/ecsmap/internal/session"
	"github.com/ecsmap/ecsmap/ui"
)

func (a *app) explore(cmd *cobra.Command, query string) error {
	opened, err := a.open(cmd, func(options *session.Options) { options.Interactive = true })
	if err != nil {
		return err
	}
	return ui.Run(cmd.Context(), ui.Options{Session: opened, Query: query})
}
