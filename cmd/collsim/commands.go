package main

import (
	"github.com/spf13/cobra"

	"github.com/collsim/collsim/internal/scenario"
)

const scenarioHelp = "SCENARIO is a file, - for standard input, or a name from `collsim list`."

func newShow() *cobra.Command {
	var input inputFlags
	var format formatFlag
	cmd := &cobra.Command{
		Use:     "show SCENARIO",
		Short:   "Print the effective settings and each wave's instructions",
		Long:    "Print a scenario's settings, with every auto resolved, and the instructions that are searched.\n\n" + scenarioHelp,
		Example: "  collsim show allreduce --set ranks=2",
		Args:    withUsage(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			_, job, err := input.prepare(cmd, args[0])
			if err != nil {
				return err
			}
			listing, err := job.Listing()
			if err != nil {
				return err
			}
			return format.printer(cmd).Show(listing)
		},
	}
	input.add(cmd)
	input.addCase(cmd)
	format.add(cmd)
	return cmd
}

func newList() *cobra.Command {
	var format formatFlag
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the built-in topologies, scenarios, policies and assumptions",
		Args:  withUsage(cobra.ExactArgs(0)),
		RunE: func(cmd *cobra.Command, _ []string) error {
			catalog, err := scenario.NewCatalog()
			if err != nil {
				return err
			}
			return format.printer(cmd).List(catalog)
		},
	}
	format.add(cmd)
	return cmd
}
