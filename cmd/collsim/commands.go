package main

import (
	"errors"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/collsim/collsim/internal/atomicfile"
	"github.com/collsim/collsim/internal/report"
	"github.com/collsim/collsim/internal/runner"
	"github.com/collsim/collsim/internal/scenario"
)

const scenarioHelp = "SCENARIO is a file, - for standard input, or a name from `collsim list`."

func newRun() *cobra.Command {
	var input inputFlags
	var format formatFlag
	var savePath, tracePath string
	cmd := &cobra.Command{
		Use:   "run SCENARIO",
		Short: "Give one verdict and one latency estimate",
		Long: "Search a scenario's schedules for a failure, and time it.\n\n" + scenarioHelp + `

Exit status: 0 pass or unchecked, 1 wrong-data, hang or stall, 2 bad input, 3 inconclusive.`,
		Example: `  collsim run allreduce --set topology=mi300x --set collective.protocol=ll
  collsim run one-wave-fence --case "fix: release and acquire"
  collsim run my.yaml --format json --save bug.json`,
		Args: withUsage(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			file, job, err := input.prepare(cmd, args[0])
			if err != nil {
				return err
			}
			saving := cmd.Flags().Changed("save")
			if saving {
				if err := checkOutput(savePath, file); err != nil {
					return err
				}
			}
			tracing := cmd.Flags().Changed("trace")
			if tracing {
				if err := checkOutput(tracePath, file); err != nil {
					return err
				}
				if saving && filepath.Clean(savePath) == filepath.Clean(tracePath) {
					return usageError(cmd, errors.New("--save and --trace name the same file"))
				}
			}
			job.Explain = true
			ctx, done := watch(cmd, job)
			result, err := job.Run(ctx, input.jobs.count())
			done()
			if err != nil {
				return err
			}
			// A closed pipe ends the process, so the files go first; a failure to write one does not cost the report.
			var saveErr, traceErr error
			if saving {
				saveErr = save(cmd, savePath, file, input.sets, result)
			}
			if tracing {
				traceErr = writeTrace(cmd, tracePath, job, result)
			}
			if err := errors.Join(saveErr, traceErr, format.printer(cmd).Run(result)); err != nil {
				return err
			}
			return exitFor(result.Verdict)
		},
	}
	input.add(cmd)
	input.addCase(cmd)
	format.add(cmd)
	cmd.Flags().StringVar(&savePath, "save", "", "write the failing schedule to `FILE`, for collsim replay")
	cmd.Flags().StringVar(&tracePath, "trace", "", "write the timed run to `FILE`, as a timeline for Perfetto")
	return cmd
}

// writeTrace writes the timeline of a run, or says that there is none.
func writeTrace(cmd *cobra.Command, path string, job *runner.Job, r *runner.Result) error {
	if r.Latency == nil {
		note(cmd, "the timed run does not finish, so %s was not written", path)
		return nil
	}
	timeline, err := job.Timeline()
	if err != nil {
		return err
	}
	data, err := report.Trace(timeline)
	if err != nil {
		return err
	}
	if err := atomicfile.Write(path, data); err != nil {
		return err
	}
	if timeline.Note != "" {
		note(cmd, "the timeline in %s has %s", path, timeline.Note)
	}
	return nil
}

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
