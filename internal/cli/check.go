package cli

import (
	"github.com/spf13/cobra"

	"github.com/ecsmap/ecsmap/internal/report"
)

func checkCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "check",
		Short: "Print the findings, for scripts and CI",
		Long: `Print the explorer's findings as text, JSON or Markdown, each symptom folded under its cause.

Exit status: 0 nothing at or above --fail-on; 1 findings; 2 could not run; 3 no such findings, but
part of the topology could not be read.`,
		Example: `  ecsmap check --service shop/web
  ecsmap check --output json --fail-on warning
  terraform show -json plan.out | ecsmap check --from -`,
		GroupID: diagnoseGroup,
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.check(cmd) },
	}
}

func (a *app) check(cmd *cobra.Command) error {
	opened, err := a.open(cmd)
	if err != nil {
		return err
	}
	views, err := a.settle(cmd.Context(), opened)
	if err != nil {
		return err
	}
	return a.conclude(report.Of(views...))
}

// conclude prints a result in the chosen format and returns its verdict.
func (a *app) conclude(result report.Result) error {
	var err error
	switch a.flags.output {
	case jsonOutput:
		err = report.WriteJSON(a.Out, report.NewDocument(result))
	case markdownOutput:
		err = report.Markdown(a.Out, result)
	case textOutput:
		err = report.Text(a.Out, result, a.style())
	}
	if err != nil {
		return err
	}
	return a.verdict(result)
}

// verdict is the exit code that a result calls for, or nil.
func (a *app) verdict(result report.Result) error {
	switch {
	case a.flags.failOn != failNever && result.Reaches(a.flags.failOn):
		return exitFindings
	case result.Incomplete():
		return exitIncomplete
	}
	return nil
}
