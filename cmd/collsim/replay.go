package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/collsim/collsim/internal/atomicfile"
	"github.com/collsim/collsim/internal/check/verify"
	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/input/scenario"
	"github.com/collsim/collsim/internal/job/runner"
	"github.com/collsim/collsim/internal/job/saved"
	"github.com/collsim/collsim/internal/report"
)

func newReplay() *cobra.Command {
	var format formatFlag
	var jobs jobsFlag
	var htmlPath string
	cmd := &cobra.Command{
		Use:   "replay FILE",
		Short: "Run a saved failing schedule again",
		Long: "Take the steps that `collsim run --save` wrote, and tell the failure again.\n\n" +
			`FILE holds the scenario and every file that it read; - is standard input.
If the steps no longer fit this collsim's rules, they guide a new search. If that finds no failure,
the story is shown as it was saved.

Exit status: 0 the failure is gone, 1 wrong-data, hang, stall or race, 2 the file is bad, 3 inconclusive.`,
		Example: `  collsim run allreduce --case "cheap fence" --save bug.json
  collsim replay bug.json`,
		Args: withUsage(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			schedule, err := saved.Read(args[0], cmd.InOrStdin())
			if err != nil {
				return err
			}
			html := cmd.Flags().Changed("html")
			if html {
				if err := checkOutputAgainst(htmlPath, args); err != nil {
					return err
				}
			}
			ctx, done := watch(cmd)
			result, err := schedule.Replay(ctx, args[0], jobs.count())
			if done(); err != nil {
				return err
			}
			if html { // a closed pipe ends the process, so the file goes first
				err = writePage(htmlPath, report.ReplayHTML, result)
			}
			if err := errors.Join(err, format.printer(cmd).Replay(result)); err != nil {
				return err
			}
			return exitFor(result.Verdict)
		},
	}
	format.add(cmd)
	jobs.add(cmd)
	cmd.Flags().StringVar(&htmlPath, "html", "", "also write the report to `FILE`, as one page that works offline")
	return cmd
}

// checkOutput refuses a path that cannot be written, or that is one of the scenario's own files.
func checkOutput(path string, file *scenario.File) error {
	inputs := []string{file.Source.Name}
	for _, a := range file.Attachments() {
		inputs = append(inputs, a.Name)
	}
	return checkOutputAgainst(path, inputs)
}

func checkOutputAgainst(path string, inputs []string) error {
	if out, err := os.Stat(path); err == nil && out.Mode().IsRegular() {
		for _, input := range inputs {
			if in, err := os.Stat(input); err == nil && os.SameFile(in, out) {
				return diag.Errorf(diag.Pos{File: path}, "writing here would replace the run's own input").WithHint("choose another name")
			}
		}
	}
	return atomicfile.Check(path)
}

// save writes a run's failing schedule, or says that there is none.
func save(cmd *cobra.Command, path string, file *scenario.File, sets []string, r *runner.Result) error {
	if !r.Verdict.Failed() {
		note(cmd, "no failure to save (the verdict is %s), so %s was not written", r.Verdict, path)
		return nil
	}
	data, err := saved.New(file, sets, r).Encode()
	if err != nil {
		return err
	}
	if err := atomicfile.Write(path, data); err != nil {
		return err
	}
	what := "the failing schedule"
	if r.Verdict == verify.Race {
		what = "the scenario with its race"
	}
	note(cmd, "saved %s in %s, for `collsim replay`", what, path)
	return nil
}
