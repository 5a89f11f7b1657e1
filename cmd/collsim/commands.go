package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/collsim/collsim/internal/runner"
	"github.com/collsim/collsim/internal/scenario"
)

const scenarioHelp = "SCENARIO is a file, - for standard input, or a name from `collsim list`."

func newCheck() *cobra.Command {
	var input inputFlags
	var format formatFlag
	cmd := &cobra.Command{
		Use:   "check PATH...",
		Short: "Run every case, and compare each verdict with its expect",
		Long: `Run each scenario and then each of its cases, and compare the verdicts with expect.

A PATH is a file, a folder to search for YAML files, - for standard input, or a name from ` + "`collsim list`" + `.

Exit status: 0 all as expected, 1 a verdict differs, 2 bad input, 3 none differs but one is inconclusive.`,
		Example: `  collsim check scenarios/
  collsim check post-send-fence --set explore.seed=7`,
		Args: withUsage(cobra.MinimumNArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			jobs, err := prepareAll(cmd, args, input.sets)
			if err != nil {
				return err
			}
			ctx, done := watch(cmd, jobs...)
			results, err := runner.RunAll(ctx, jobs, input.jobs.count())
			done()
			if err != nil {
				return err
			}
			if err := format.printer(cmd).Check(results); err != nil {
				return err
			}
			switch tally := runner.Count(results); {
			case tally.Differ > 0:
				return exitFailed
			case tally.Inconclusive > 0:
				return exitInconclusive
			}
			return nil
		},
	}
	input.add(cmd)
	format.add(cmd)
	return cmd
}

// prepareAll loads every case of every file, so that bad input is reported whole and before any search.
func prepareAll(cmd *cobra.Command, paths, sets []string) ([]*runner.Job, error) {
	overrides, err := scenario.ParseChanges(sets)
	if err != nil {
		return nil, err
	}
	var jobs []*runner.Job
	var errs []error
	for _, path := range paths {
		sources, err := scenario.ReadAll(path, cmd.InOrStdin())
		errs = append(errs, err)
		for _, src := range sources {
			file, err := scenario.Parse(src, overrides)
			if err != nil {
				errs = append(errs, err)
				continue
			}
			more, err := runner.PrepareAll(file)
			jobs, errs = append(jobs, more...), append(errs, err)
		}
	}
	return jobs, errors.Join(errs...)
}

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
