package main

import (
	"errors"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/collsim/collsim/internal/atomicfile"
	"github.com/collsim/collsim/internal/report"
	"github.com/collsim/collsim/internal/runner"
)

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
